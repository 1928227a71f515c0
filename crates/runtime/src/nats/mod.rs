//! NATS as the bus. It only carries hosts' connections and team updates, and what is lost on it
//! is mended as on any connection.
//!
//! A relay or a simulation is a [`BusClient`], which finds the hub and carries many hosts to it.
//! Team updates go by [`Teams`], and never need the hub.

mod address;
mod client;
mod connection;
pub mod messages;
mod mux;
mod parts;
mod search;
mod teams;

pub use address::{Bus, BusError, Tls};
pub use client::BusClient;
pub use connection::{Connection, Inbox};
pub use search::Finding;
pub use teams::Teams;

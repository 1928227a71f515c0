//! NATS as the bus. It only carries lines and team updates: what is lost on it is mended as on any line.
//!
//! A relay or a simulation is a [`Member`], which finds the hub and carries many lines to it.
//! Team updates go by [`Teams`], and never need the hub.

mod address;
mod connection;
mod desk;
mod member;
pub mod messages;
mod parts;
mod search;
mod teams;

pub use address::{Bus, BusError, Tls};
pub use connection::{Connection, Inbox};
pub use member::{Finding, Member};
pub use teams::Teams;

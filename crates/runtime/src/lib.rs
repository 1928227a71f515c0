//! Tutela's robot side: the actors, the bus and the agent's link.
//!
//! A [`link`] follows the hub's log and passes the news to a [`Host`]. Whoever drives the host's
//! robots, an [`agent`] or a world, does so through its [`Floor`].

pub mod agent;
pub mod bus;
mod diary;
mod floor;
mod host;
pub mod link;
pub mod nats;
mod robot;
pub mod store;

pub use floor::{Decided, Floor, Turn};
pub use host::{Host, Pace};

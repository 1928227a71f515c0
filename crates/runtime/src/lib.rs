//! Tutela's robot side: the actors, the bus and the agent's link.
//!
//! A [`link`] follows the hub's log and passes what it hears to a [`Host`]. Whoever drives the
//! host's robots, an [`agent`] or a world, does so through its [`HostHandle`].

pub mod agent;
pub mod bus;
mod clock;
mod host;
pub mod link;
pub mod nats;
pub mod panics;
pub mod store;

pub use clock::Clock;
pub use host::{Decided, Host, HostGuard, HostHandle};

//! Tutela's robot side: the actors, the bus and the agent's link.
//!
//! A [`link`] follows the hub's log and passes the news to a [`Host`]. Whoever drives the host's
//! robots, an [`agent`] or a world, does so through its [`HostHandle`].

pub mod agent;
pub mod bus;
mod clock;
mod handle;
mod host;
pub mod link;
pub mod nats;
pub mod panics;
mod practice_store;
mod robot;
pub mod store;
mod team_file;

pub use clock::Clock;
pub use handle::{Decided, HostGuard, HostHandle};
pub use host::Host;

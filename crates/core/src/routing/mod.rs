//! Where messages go: team updates between hosts, and which hub on a bus to follow.

pub mod hubs;
mod peer;
mod relay_router;
mod team_router;

pub use peer::{ConnectionId, Peer};
pub use relay_router::RelayRouter;
pub(crate) use team_router::{Network, TeamRouter};

//! A host's teams: who is in them, what its robots hear, and what they tell other hosts.

mod hearing;
mod local;
mod members;
mod membership;
mod outbox;
mod remote;
mod team;

pub(super) use hearing::Hearing;
pub(super) use local::Teams;
pub use membership::TeamChange;
pub(super) use outbox::{TeamOutbox, into_messages};
pub(super) use team::TeamId;

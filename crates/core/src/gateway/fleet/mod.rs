//! The robots and their hosts: who is there, in which team, and how they are doing.

mod autonomy;
mod departures;
mod hosts;
mod name_claims;
mod outcomes;
mod registry;
mod state;
mod strangers;

pub use autonomy::Point;
pub use hosts::Unreached;
pub use outcomes::OutcomeCount;
pub use registry::{Presence, Registration, RegistryChange};
pub(super) use state::Fleet;

//! Shadow mode: what robots' own programs chose, and how the policy compares.
//!
//! Hosts report the choices and not a score, so that the hub can put them to each new policy.

mod comparison;
mod sample;

pub use comparison::{Comparison, Disagreement, ShadowScore};
pub use sample::{ShadowSample, Sighting};

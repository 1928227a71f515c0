//! What a fleet's trials have come to: over time, and robot by robot.
//!
//! Each trial is counted once, as it is recorded. What is kept grows with the robots, and not with
//! their trials.

mod curve;
mod figures;
mod fleet;
mod role;
mod trial_result;

pub use curve::CurvePoint;
pub use figures::Figures;
pub use fleet::FleetResults;
pub use role::{RankedRobot, RoleResults, TrialCounts};
pub use trial_result::{Goals, TrialResult};

//! The robots of one host: what they know, hear, ask and tell the hub.
//!
//! [`HostState`] ties the parts together. Each part owns its state, and changes no other.

mod counts;
mod questions;
mod reach;
mod reports;
mod resumes;
mod robots;
mod state;
mod task_change;
mod teams;
mod usage;

pub use questions::MOST_KEPT;
pub use reach::Reach;
pub use state::HostState;
pub use teams::TeamChange;

pub use crate::robot_id::RobotId;

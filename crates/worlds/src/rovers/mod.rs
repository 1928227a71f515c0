//! Rovers with lidars drive to flags, among drums and each other. Lengths are in metres, and angles
//! go anticlockwise.

mod drive;
mod lidar;
mod simulation;
mod site;
mod teacher;
mod yard;

use drive::Drive;
pub use simulation::Yards;
use teacher::Teacher;
pub use yard::Yard;

/// The task file.
pub const TASK: &str = include_str!("task.toml");

const ROVERS: usize = 4;
const STEP_MS: u32 = 200;
const ROVER_RADIUS_M: f64 = 0.18;

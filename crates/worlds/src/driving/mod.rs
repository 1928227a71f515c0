//! A fast car weaves through slower traffic, after Chernova and Veloso, "Interactive Policy
//! Learning through Confidence-Based Autonomy". Lengths are in metres.

mod features;
mod road;
mod simulation;
mod teacher;
mod traffic;
mod world;

pub use features::Features;
pub use road::{Lane, Steer};
pub use simulation::{Road, Roads};
pub use teacher::advise;
pub use traffic::Car;
pub use world::{Driving, Scene, Tally};

/// The task file.
pub const TASK: &str = include_str!("task.toml");
/// The task's only role.
pub const ROLE: &str = "driver";

/// The length of a time step.
pub const STEP_MS: u32 = 100;
/// How far the robot sees, ahead and behind.
pub const SIGHT_M: f64 = 25.0;

const STEP_S: f64 = STEP_MS as f64 / 1000.0;
const SPEED_MPH: f64 = 60.0;
const METRES_PER_SECOND_PER_MPH: f64 = 0.44704;

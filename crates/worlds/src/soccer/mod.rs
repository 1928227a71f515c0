//! A legged robot learns to score, after Gu and Hu, "Teaching Robots to Coordinate their
//! Behaviours". Lengths are in metres and angles in radians, anticlockwise.

mod ball;
mod behaviour;
mod body;
mod features;
mod noise;
pub mod pitch;
mod play;
mod pose;
mod senses;
mod simulation;
mod teacher;
mod world;

pub use behaviour::Behaviour;
pub use features::Features;
pub use play::Play;
pub use pose::Pose;
pub use simulation::{Pitch, Strikers};
pub use teacher::Teacher;
pub use world::{Frame, Soccer, Step};

/// The task file.
pub const TASK: &str = include_str!("task.toml");
/// The task's only role.
pub const ROLE: &str = "striker";
/// The ball's name in tracking frames.
pub const BALL: &str = "ball";
/// The event of a tracking frame in which the ball crossed the goal line.
pub const GOAL: &str = "goal";

/// The robot decides at 10 Hz.
pub const STEP_MS: u32 = 100;
/// The overhead camera tracks at 30 Hz.
pub const FRAMES_PER_STEP: usize = 3;

const STEP_S: f64 = STEP_MS as f64 / 1000.0;
const FRAME_S: f64 = STEP_S / FRAMES_PER_STEP as f64;

//! Tutela's built-in simulations, each with its task and scripted teacher, and the traits by which
//! anyone can add another.

pub mod ball_sorting;
pub mod driving;
pub mod rovers;
pub mod soccer;
mod world;

pub use world::{Counts, Member, Phase, Simulation, World, WorldError};

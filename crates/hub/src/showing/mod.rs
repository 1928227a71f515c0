//! The hub's side of showing: guides, demonstrations, and the lessons that hosts hand in.

pub mod demonstrations;
mod drives;
mod examples;
mod permits;

pub use drives::{Drives, GuideOrder};
pub use examples::ExampleTaker;

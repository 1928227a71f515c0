//! A robot's decision: Confident Execution, from Chernova and Veloso's "Teaching Multi-Robot
//! Coordination using Demonstration of Communication and State Sharing".
//!
//! A [`Decider`] reads a [`View`] and gives a [`Step`], which its host carries out.

mod checks;
mod decider;
mod failures;
mod history;
mod noise;
mod shown;
mod step;
mod view;

pub use decider::Decider;
pub use history::History;
pub use shown::Shown;
pub use step::{Observation, Outcome, Step};
pub use view::View;

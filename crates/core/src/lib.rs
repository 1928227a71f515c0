//! Tutela's rules: tasks, lessons, a robot's decision and the question queue.
//!
//! Nothing here does I/O, reads a clock or draws from a global generator. Time and randomness are
//! arguments, so the same code runs in the actors and, on a virtual clock, in tests.

mod action;
mod answer;
pub mod decide;
pub mod gateway;
pub mod host;
mod lesson;
pub mod limits;
pub mod log;
mod mode;
pub mod name;
mod offset;
pub mod outcomes;
pub mod policy;
pub mod practice;
pub mod ranking;
mod reading;
pub mod recovery;
mod robot_id;
pub mod routing;
pub mod rules;
pub mod salience;
pub mod shadow;
pub mod share;
pub mod showing;
mod state;
mod state_index;
pub mod task;
mod time;
pub mod wire;

pub use action::{ActionId, ActionSet};
pub use answer::Answer;
pub use decide::{Decider, Observation, Outcome, Shown, Step};
pub use lesson::{Lesson, PolicyKey, Situation, Taught};
pub use log::{EntryId, Revision};
pub use mode::Mode;
pub use name::Name;
pub use reading::{Numbers, Reading, Readings};
pub use state::{State, Value};
pub use time::Moment;

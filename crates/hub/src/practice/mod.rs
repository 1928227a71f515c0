//! The hub's side of `q` roles: the monitor, guides, and the trials that it records.

pub mod guides;
mod listing;
pub mod monitor;
mod pools;
mod recorder;
mod relearner;
pub mod results;
mod trial_file;
mod trials;
pub mod writes;

pub use pools::Pools;
pub use recorder::Recorder;
pub use relearner::Relearner;
pub use trial_file::{Recorded, TrialFile};
pub use trials::Trials;

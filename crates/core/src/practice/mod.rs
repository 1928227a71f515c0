//! Teach, then practise: the `q` learner, from Gu and Hu's "Teaching Robots to Coordinate their
//! Behaviours".
//!
//! A guided trial is an entry of the log, like a lesson, and teaches every table of its policy.
//! Practice is each robot's own: its host keeps the table, and the monitor records it. In a
//! pooled role, the hub also works out one table from all of them, which robots choose from.

mod active_trial;
mod advice;
mod experience;
mod fleet_snapshot;
mod fleet_table;
mod host_pools;
mod host_practice;
mod lineage;
mod monitor;
mod outbox;
mod pooled_table;
mod practice_log;
mod relearning;
mod request;
pub mod results;
mod robot;
mod stage;
mod table;
mod trajectory;
mod trial;
mod undos;

pub(crate) use active_trial::ActiveTrial;
pub use active_trial::TrialView;
pub use advice::{Advice, AdviceSource, AdvisedTable, START_TRIALS};
pub use experience::Experience;
pub use fleet_snapshot::{FleetSnapshot, PoolVersion};
pub use fleet_table::FleetTable;
pub(crate) use host_practice::HostPractice;
pub use lineage::{Lineage, Start};
pub use monitor::*;
pub use outbox::StoreOp;
pub use practice_log::{Guided, PracticeChange, PracticeLog};
pub(crate) use robot::RobotContext;
pub use robot::{ActiveGuide, Tracker};
pub use stage::Stage;
pub use table::{QSnapshot, QTable, Row};
pub use trajectory::{CompactPose, Point, Trajectory};
pub use trial::{End, Ending, Feedback, MAX_TRIAL_BYTES, Trial, TrialResult};
pub use undos::TrialRef;

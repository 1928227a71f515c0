//! What hosts and hub say to each other.
//!
//! States and actions travel as positions, beside the `task_version` that they are positions in. A
//! receiver with another task version ignores them, and checks them even if it has the same.

mod messages;
mod monitor;
mod queries;
mod report;
mod robot_search;
mod showing;
mod teams;
mod usage;
mod version;

pub use messages::{Down, HEARTBEAT_MS, Missing, Up};
pub use monitor::{FromMonitor, Guide, Progress, ToMonitor};
pub use queries::{Query, Reply};
pub use report::{
    Asked, Check, CloseCall, DecisionSource, Head, Leaver, Picture, Report, RobotView, Run, Status,
    Tally, TimelineEntry,
};
pub use robot_search::RobotSearch;
pub use showing::{Drive, Example, ExampleBatch, HostTime, MOST_EXAMPLES, ShowingProgress};
pub use teams::{
    Gone, MOST_MISSING_ASKED, MOST_TEAMS_ASKED, TeamList, TeamLists, TeamQuery, TeamUpdate,
    TeamUpdates,
};
pub use usage::{MOST_USES, Use};
pub use version::{Mismatch, PROTOCOL};

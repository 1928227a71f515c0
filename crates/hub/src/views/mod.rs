//! What the API shows: the gateway's positions, by name.

mod advice;
mod dispute;
mod doubts;
mod history;
mod lesson_search;
mod lessons;
mod policy;
mod pool;
mod question;
mod results;
mod robot;
mod rules;
mod shadow;
mod showing;
mod snapshot;
mod status;
mod trial;

pub(crate) use dispute::Disputes;
pub use doubts::{DoubtfulLesson, Doubts, LessonUsage};
pub use history::{EventKind, HistoryEvent, HistoryPage};
pub(crate) use lessons::{Imports, Lessons};
pub use lessons::{LessonList, LessonQuery, Order};
pub(crate) use policy::{Explanation, PolicyPicture, PolicyRequest};
pub(crate) use pool::PoolView;
pub(crate) use question::{Held, Question};
pub(crate) use results::{ResultsQuery, ResultsView};
pub(crate) use robot::{Robot, RobotDetail};
pub use rules::{ListedRule, Reach, RuleListing, RulePreview, RuleReceipt, Suggestions};
pub use shadow::{DisagreementGroup, DisagreementState, Disagreements};
pub use showing::{ShowingList, ShowingRow};
pub(crate) use snapshot::Snapshot;
pub use status::{Robots, RoleStatus, Status};
pub(crate) use trial::{TableView, TrajectoryView, TrialStanding};
pub use trial::{TrialList, TrialQuery, TrialView};

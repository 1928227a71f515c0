//! The lesson log: the only truth, and what follows from it.

mod announcement;
mod batch;
mod catch_up;
mod entry;
mod fetcher;
mod follower;
mod import;
mod learned;
mod lessons;
mod log_state;
mod pauses;
mod plan;
mod stretches;
mod withdrawn;

pub(crate) use announcement::Announcement;
pub use batch::{Batch, KnownLoss};
pub use entry::{Change, Entry, EntryId, Revision};
pub use fetcher::{FetchStep, Fetcher};
pub use follower::{Followed, Follower};
pub use import::Import;
pub use learned::Learned;
pub use lessons::Standing;
pub use log_state::{LogError, LogState};
pub use pauses::{Pauses, Since};
pub use plan::{Plan, Refusal};
pub use withdrawn::Withdrawn;

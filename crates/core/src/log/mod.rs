//! The lesson log: the only truth, and what follows from it.

mod announcement;
mod batch;
mod catch_up;
mod close_calls;
mod confirmations;
mod entry;
mod entry_id;
mod fetch_cache;
mod follower;
mod foreign_pauses;
mod import;
mod learned;
mod lessons;
mod log_state;
mod pauses;
mod plan;
mod relay_fetcher;
mod settlement;
mod withdrawn;

pub(crate) use announcement::Announcement;
pub use batch::{Batch, KnownLoss};
pub use close_calls::CloseCalls;
pub use confirmations::{Confirmation, Confirmed};
pub use entry::{Change, Entry};
pub use entry_id::{EntryId, Revision};
pub use follower::{Followed, Follower};
pub use foreign_pauses::{ForeignPauses, Scope};
pub use import::Import;
pub use learned::Learned;
pub use lessons::Standing;
pub use log_state::{LogError, LogState};
pub use pauses::{PauseStart, Pauses};
pub use plan::{Plan, Refusal};
pub use relay_fetcher::{FetchStep, Fetcher};
pub use settlement::{Choice, Revocation, Settlement};
pub use withdrawn::Withdrawn;

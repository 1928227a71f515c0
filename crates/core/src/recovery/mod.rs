//! What happens when a hub's log lacks entries that a host holds.
//!
//! The host keeps its log, and offers the entries that are missing. The owner takes them back or
//! discards them. Either choice is written into the hub's log as a [`Settlement`], and only then
//! does the host move to that log.
//!
//! [`Settlement`]: crate::log::Settlement

mod divergence;
mod entry_counts;
mod gaps;
mod log_index;
mod log_store;
mod messages;
mod replica;
mod take_back;
mod transfer;

pub use entry_counts::EntryCounts;
pub(crate) use gaps::Gaps;
pub use gaps::{Gap, Source};
pub(crate) use log_index::LogIndex;
pub use log_store::{LogStore, MemoryLog};
pub use messages::{FromHost, FromHub, Offer};
pub use replica::{Received, Replica};
pub use take_back::Draft;
pub(crate) use transfer::Transfer;
pub use transfer::{Fetched, RecoveryError};

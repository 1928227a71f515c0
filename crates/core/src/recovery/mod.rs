//! What happens when a hub's log lacks entries that a host holds.
//!
//! The host keeps its log, and offers the entries that are missing. The owner takes them back or
//! discards them. Either choice is written into the hub's log as a [`Settlement`], and only then
//! does the host move to that log.

mod counts;
mod foreign_pauses;
mod index;
mod log_store;
mod messages;
mod offers;
mod replica;
mod search;
mod settlement;
mod take_back;
mod transfer;

pub use counts::Counts;
pub use foreign_pauses::{ForeignPauses, Scope};
pub(crate) use index::Index;
pub use log_store::{LogStore, MemoryLog};
pub use messages::{FromHost, FromHub, Offer};
pub(crate) use offers::Offers;
pub use offers::{Gap, Source};
pub use replica::{Received, Replica};
pub use settlement::{Choice, Revocation, Settlement};
pub use take_back::Draft;
pub(crate) use transfer::Transfer;
pub use transfer::{Fetched, RecoveryError};

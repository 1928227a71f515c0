//! The files of a hub's or an agent's data folder: their formats, and the checks against damage.
//!
//! `docs/formats.md` describes them, and how to change one.

mod agent;
mod background;
mod checksum;
mod database;
mod disk;
pub mod entries;
mod error;
mod file;
pub mod formats;
mod lazy;
mod reading;
mod salvage;
mod schema;
pub mod trials;
mod types;
mod witness;

pub use agent::LogCopy;
pub(crate) use agent::{AgentStores, open_teams};
pub use background::{BackgroundWriter, RowChange};
pub use checksum::put;
pub use database::Database;
pub use error::StoreError;
pub use file::StoreFile;
pub(crate) use lazy::LazyDatabase;
pub use schema::Format;
pub use types::{Storable, from_blob, from_json, to_blob, to_json};

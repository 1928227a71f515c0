//! The shapes in which things are stored, apart from those of the wire and the API.
//!
//! Every conversion names every field and variant, so a change to one of core's types does not
//! compile until it is decided here how to store it. The names in these types are the format.

mod entry;
mod entry_id;
mod lesson;
mod pauses;
mod recovery;
mod rule;
mod showing;
mod storable;
mod table;
mod table_edits;
mod trajectory;
mod trial;

pub use storable::{Storable, from_blob, from_json, to_blob, to_json};
pub(super) use storable::{compress, decompress};
pub(super) use table_edits::TableEdits;

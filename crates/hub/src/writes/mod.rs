//! The kinds of write, one to a file. Those of `q` roles are in [`practice`](crate::practice).

pub mod close_calls;
pub mod event;
pub mod import;
pub mod lesson;
pub mod pause;
pub mod recovery;
pub mod rule;
pub mod undo;

pub use close_calls::SetCloseCalls;
pub use event::EventUndone;
pub use import::Imported;
pub use recovery::Recovered;
pub use undo::{Undo, Undone};

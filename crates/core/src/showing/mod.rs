//! Teaching by showing: a teacher drives a robot, or lets it learn from what its own program does.
//!
//! The host keeps each such step as an [`Example`](crate::wire::Example), and hands in those that
//! teach something. The hub makes lessons of them if a teacher has allowed that. They have the id
//! of their [`Showing`] as their `import`, and so are undone together.

mod drives;
mod examples;
mod plan;
mod showings;

pub(crate) use drives::Drives;
pub use drives::{Driven, HOLD_MS};
pub(crate) use examples::Examples;
pub use plan::plan_lessons;
pub use showings::{Showing, ShowingKind, ShowingRecord, Showings};

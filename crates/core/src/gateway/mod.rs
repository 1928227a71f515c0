//! The hub's logic: it serves the log, queues questions, watches the fleet and carries team updates.
//!
//! A [`Gateway`] takes messages, stored entries and ticks, and gives [`Output`]s. Its methods are
//! in `state` (what can be read), `inbox` (what hosts and teachers tell it) and `writes` (what goes
//! through the log). Every other module is a part that owns its state.

mod attachments;
mod connections;
mod disputes;
mod done;
mod fleet;
mod history;
mod inbox;
mod log_cache;
mod log_end;
mod missing_entries;
mod output;
mod questions;
mod robot_queries;
mod shadow;
mod state;
mod writes;

pub use attachments::{Attachment, Attachments, PictureId};
pub use disputes::{Dispute, Side};
pub use done::Done;
pub use fleet::{OutcomeCount, Point, Presence, Registration, RegistryChange, Unreached};
pub use history::{Counts, Event, History};
pub use log_end::LogEnd;
pub use output::{Found, Output};
pub use questions::{
    ANSWERS_PER_KEPT, ANSWERS_PER_OLDEST, Answers, CloseCallStatus, Doubt, Doubtful, HOLD_MS,
    POOL_SIZE, Question, QuestionId, Review, Reviewed, Tab,
};
pub use state::{Gateway, Rising, RoleSummary};

//! What teachers are asked: robots' questions, second looks at lessons, and checks of what robots decided alone.

mod answered;
mod check_filter;
mod checks;
mod close_calls;
mod held_lately;
mod holds;
mod lesson_effects;
mod merged;
mod novelty;
mod open;
mod order;
mod question;
mod queue;
mod second_looks;
mod seen;

pub use answered::Answers;
pub use checks::POOL_SIZE;
pub use close_calls::CloseCallStatus;
pub use holds::{HOLD_MS, Tab};
pub(super) use novelty::QUIET_MS;
pub(super) use open::OpenQuestions;
pub use order::{ANSWERS_PER_KEPT, ANSWERS_PER_OLDEST};
pub use question::{Question, QuestionId};
pub use second_looks::{Doubt, Doubtful, Review, Reviewed};
pub(super) use seen::Seen;

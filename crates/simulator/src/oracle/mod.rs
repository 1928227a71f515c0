//! What should be so, worked out from what teachers asked for and what robots sensed.
//!
//! It shares no rule with the product: it goes by names, and adds everything up from the start.

mod book;
mod decisions;
mod lags;
mod note;
mod told;

pub use book::{Book, Deed};
pub use lags::Lags;
pub use note::Note;
pub use told::{Scopes, Told, scope};
use tutela_core::wire::Up;

use crate::{Checked, require};

/// Checks that a report is no larger for a crowd.
pub fn check_size(message: &Up) -> Checked {
    let Up::Report(report) = message else { return Ok(()) };
    let named = report.questions.iter().map(|asked| asked.robots.len()).max().unwrap_or(0);
    let sizes = [
        ("questions", report.questions.len(), 32),
        ("robots in a question", named, 3),
        ("checks", report.checks.len(), 4),
        ("robots", report.robots.len(), 64),
        ("lessons", report.freed.len(), 8),
    ];
    for (what, size, bound) in sizes {
        require!(Bounds, size <= bound, "a report has {size} {what}, of at most {bound}");
    }
    Ok(())
}

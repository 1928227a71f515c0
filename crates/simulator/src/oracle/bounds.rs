//! The bounds on what a host sends.

use tutela_core::wire::Up;

use crate::{Checked, require};

/// Checks that a report is no larger for a crowd.
pub fn check_size(message: &Up) -> Checked {
    let Up::Report(report) = message else { return Ok(()) };
    let named = report.questions.iter().map(|asked| asked.robots.len()).max().unwrap_or(0);
    let kept = report.questions.iter().filter(|asked| asked.waiting == 0).count();
    let sizes = [
        ("questions on which robots wait", report.questions.len() - kept, 32),
        ("kept questions", kept, 16),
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

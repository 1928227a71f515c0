//! Keeps text from running as a spreadsheet formula, with a leading `'`.

use std::borrow::Cow;

use crate::Cell;

/// A text as it is exported. Some spreadsheets trim a cell before they look for a formula, and a
/// cell of only spaces would come back as an empty one.
pub(super) fn escape(text: &str) -> Cow<'_, str> {
    match text.trim_start().chars().next() {
        Some('=' | '+' | '-' | '@' | '\'') | None => format!("'{text}").into(),
        Some(_) => text.into(),
    }
}

/// As [`escape`], for a text that is in no list of known names, so that only the `'` can tell its
/// own spaces from stray ones.
pub(super) fn escape_free(text: &str) -> Cow<'_, str> {
    if text.trim() == text { escape(text) } else { format!("'{text}").into() }
}

/// What follows a leading `'`.
fn escaped(cell: Cell<'_>) -> Option<&str> {
    cell.exact().trim_start().strip_prefix('\'').or_else(|| cell.text().strip_prefix('\''))
}

/// The cell without its leading `'`.
pub(super) fn unescape(cell: Cell<'_>) -> Cell<'_> {
    escaped(cell).map_or(cell, |text| cell.with_text(text))
}

/// The reverse of [`escape_free`].
pub(super) fn unescape_free(cell: Cell<'_>) -> &str {
    escaped(cell).unwrap_or(cell.text())
}

//! What all rows of a sheet have in common.

use std::ops::Range;

use super::records::Record;
use crate::error::quote;
use crate::spelling::DecimalMark;
use crate::{Error, Problem};

#[derive(Debug)]
pub(super) struct Columns {
    pub header: Option<Record>,
    /// From the first column that holds anything to the last.
    pub range: Range<usize>,
    pub mark: DecimalMark,
}

impl Columns {
    /// The header's text for a column, or an empty text.
    pub fn heading(&self, column: usize) -> &str {
        self.header.as_ref().map_or("", |header| header.text(self.range.start + column))
    }

    pub fn error(&self, line: Option<usize>, column: usize, problem: Problem) -> Error {
        Error { line, place: Some(label(column, self.heading(column))), problem }
    }
}

/// A column, as an error message names it.
pub(super) fn label(column: usize, heading: &str) -> String {
    match heading {
        "" => format!("column {}", column + 1),
        _ => format!("column {} ({})", column + 1, quote(heading)),
    }
}

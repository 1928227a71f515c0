//! Checks that all rows have the same columns.

use std::ops::Range;

use super::records::Record;
use crate::error::quote;
use crate::{Error, Problem};

/// From the first column that holds anything to the last. `model` is the header, or else a row
/// with the usual number of cells.
pub(super) fn columns(
    rows: &[Record],
    model: &Record,
    has_header: bool,
) -> Result<Range<usize>, Error> {
    let error = |row: &Record, column: usize, problem: Problem| {
        let heading = if has_header { model.text(column) } else { "" };
        super::error(Some(row.line), column, heading, problem)
    };
    let like_line = model.line.number;
    // A value under no heading is more likely pushed there by a stray separator than meant.
    let expected = if has_header { model.end() } else { model.cells.len() };
    let (mut start, mut end) = (expected, 0);
    for row in [model].into_iter().chain(rows) {
        if let Some(column) = row.open_quote {
            return Err(error(row, column, Problem::OpenQuote));
        }
        if let Some(column) = (expected..row.cells.len()).find(|&c| !row.text(c).is_empty()) {
            let value = quote(row.text(column));
            return Err(error(row, column, Problem::LongRow { value, expected, like_line }));
        }
        start = start.min(row.filled().next().unwrap_or(start));
        end = end.max(row.end());
    }
    match rows.iter().find(|row| row.cells.len() < end) {
        Some(row) => {
            let found = row.cells.len();
            Err(error(row, found, Problem::ShortRow { found, expected: end, like_line }))
        }
        None => Ok(start..end),
    }
}

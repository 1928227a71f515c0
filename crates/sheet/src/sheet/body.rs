//! One pass over all rows: checks that they have the same columns.

use std::ops::Range;

use super::columns::label;
use super::records::Record;
use crate::error::quote;
use crate::{Error, Problem};

pub(super) struct Body {
    /// From the first column that holds anything to the last.
    pub columns: Range<usize>,
    pub row_count: usize,
}

impl Body {
    /// `model` is the header, or else a row with the usual number of cells.
    pub fn measure(
        rows: impl Iterator<Item = Record>,
        model: &Record,
        has_header: bool,
    ) -> Result<Self, Error> {
        let columns = model.filled().next().unwrap_or(0)..model.end();
        let mut body = Self { columns, row_count: 0 };
        let error = |row: &Record, column: usize, problem: Problem| {
            let heading = if has_header { model.text(column) } else { "" };
            Error { line: Some(row.line), place: Some(label(column, heading)), problem }
        };
        let like_line = model.line;
        // Rows that are each shorter than all before. The table's width is known only at the end.
        let mut short_rows: Vec<Record> = Vec::new();
        // A value under no heading is more likely pushed there by a stray separator than meant.
        let expected = if has_header { model.end() } else { model.cells.len() };
        if let Some(column) = model.open_quote {
            return Err(error(model, column, Problem::OpenQuote));
        }
        for row in rows {
            if let Some(column) = row.open_quote {
                return Err(error(&row, column, Problem::OpenQuote));
            }
            if let Some(column) = (expected..row.cells.len()).find(|&c| !row.text(c).is_empty()) {
                let value = quote(row.text(column));
                return Err(error(&row, column, Problem::LongRow { value, expected, like_line }));
            }
            body.add(&row);
            if short_rows.last().is_none_or(|last| row.cells.len() < last.cells.len()) {
                short_rows.push(row);
            }
        }
        let expected = body.columns.end;
        match short_rows.iter().find(|row| row.cells.len() < expected) {
            Some(row) => {
                let found = row.cells.len();
                Err(error(row, found, Problem::ShortRow { found, expected, like_line }))
            }
            None => Ok(body),
        }
    }

    fn add(&mut self, row: &Record) {
        self.row_count += 1;
        let is_filled = |&column: &usize| !row.text(column).is_empty();
        let Range { start, end } = self.columns;
        self.columns.start = (0..start).find(is_filled).unwrap_or(start);
        self.columns.end = (end..row.cells.len()).rfind(is_filled).map_or(end, |last| last + 1);
    }
}

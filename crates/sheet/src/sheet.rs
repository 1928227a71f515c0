//! Any table of text: its header, and its rows of cells.

mod body;
mod cell;
mod columns;
mod decimal_mark;
mod header;
mod profile;
mod records;
mod separator;

use std::io::Read;

use crate::encoding::decode;
use crate::error::quote_list;
use crate::{Error, Names, Problem};
use body::Body;
pub use cell::{Cell, Row};
use columns::Columns;
use header::FirstRow;
use records::{Record, Records, Separator};

/// A table whose rows all have the same columns.
///
/// It keeps the file's text and splits it anew on each pass, so it takes no more memory than the
/// file. Title rows, empty rows and the empty columns on either side are not part of it.
#[derive(Debug)]
pub struct Sheet {
    text: String,
    separator: Separator,
    first_line: usize,
    columns: Columns,
    row_count: usize,
}

impl Sheet {
    /// Reads a table that may or may not have a header. A row with one of the `expected` column
    /// names is taken for the header if it does not look like the rows below it.
    pub fn read(reader: impl Read, expected: &Names) -> Result<Self, Error> {
        Self::parse(decode(reader)?, expected, header::infer)
    }

    /// A table whose header is the row with the most `expected` names, whatever else they look
    /// like. It may have no rows.
    pub(crate) fn with_header(text: String, expected: &Names) -> Result<Self, Error> {
        Self::parse(text, expected, |sample, expected| {
            header::by_names(sample, expected)
                .ok_or_else(|| Problem::NoHeader(quote_list(expected.as_slice())).into())
        })
    }

    fn parse(
        text: String,
        expected: &Names,
        find_first_row: fn(&[Record], &Names) -> Result<FirstRow, Error>,
    ) -> Result<Self, Error> {
        let (separator, sample) = separator::detect(&text, expected)?;
        let (header, first_line) = match find_first_row(&sample, expected)? {
            FirstRow::Header(index) => (Some(sample[index].clone()), sample[index].line + 1),
            FirstRow::Data(index) => (None, sample[index].line),
        };
        let rows = || Records::new(&text, separator).skip_while(|row| row.line < first_line);
        let model = header.as_ref().or_else(|| records::most_usual(&sample, first_line));
        let Body { columns, row_count } =
            Body::measure(rows(), model.ok_or(Problem::NoRows)?, header.is_some())?;
        let mark = decimal_mark::find(rows(), |_| true, separator);
        let columns = Columns { header, range: columns, mark };
        Ok(Self { text, separator, first_line, columns, row_count })
    }

    /// The header, if there is one.
    pub fn header(&self) -> Option<Row<'_>> {
        self.columns.header.clone().map(|record| Row::new(&self.columns, record))
    }

    /// The rows of data, in order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records().map(|record| Row::new(&self.columns, record))
    }

    /// The rows of data, without the repeats of the header that joining files leaves.
    pub(crate) fn rows_without_headers(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows().filter(|row| !row.repeats_header())
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        Records::new(&self.text, self.separator).skip_while(|record| record.line < self.first_line)
    }

    /// Finds the decimal mark anew from the columns of numbers, because a name may be `1,5`.
    pub(crate) fn expect_numbers_in(&mut self, is_number: impl Fn(usize) -> bool) {
        let range = &self.columns.range;
        let counts = |at| range.contains(&at) && is_number(at - range.start);
        self.columns.mark = decimal_mark::find(self.records(), counts, self.separator);
    }

    /// How many rows of data there are.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// How many cells each row has.
    pub fn width(&self) -> usize {
        self.columns.range.len()
    }

    pub(crate) fn heading(&self, column: usize) -> &str {
        self.columns.heading(column)
    }

    pub(crate) fn error(&self, line: Option<usize>, column: usize, problem: Problem) -> Error {
        self.columns.error(line, column, problem)
    }
}

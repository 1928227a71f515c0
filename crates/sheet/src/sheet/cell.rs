//! A sheet's rows, and cells that can be read as numbers, bools and names.

use super::columns::Columns;
use super::records::{Record, trim};
use crate::error::quote;
use crate::spelling::{Number, is_missing, is_placeholder, spelled_bool};
use crate::{Error, Names, Problem};

/// The header or a row of data.
#[derive(Debug, Clone)]
pub struct Row<'a> {
    columns: &'a Columns,
    record: Record,
}

impl<'a> Row<'a> {
    pub(super) fn new(columns: &'a Columns, record: Record) -> Self {
        Self { columns, record }
    }

    /// The line of the file on which the row starts, from 1.
    pub fn line(&self) -> usize {
        self.record.line
    }

    /// The cell in `column`, from 0. Past the sheet's width it is empty.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let exact = self.record.cells.get(self.columns.range.start + column).unwrap_or_default();
        Cell { columns: self.columns, line: self.line(), column, exact }
    }

    /// A cell for each of the sheet's columns.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.columns.range.len()).map(|column| self.cell(column))
    }

    pub(crate) fn repeats_header(&self) -> bool {
        self.cells().enumerate().all(|(column, cell)| cell.text() == self.columns.heading(column))
    }
}

/// One cell. It knows its place, so its errors name the line and the column.
#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    columns: &'a Columns,
    line: usize,
    column: usize,
    exact: &'a str,
}

impl<'a> Cell<'a> {
    /// The text as it was written, with any spaces round it.
    pub fn exact(self) -> &'a str {
        self.exact
    }

    /// The text without the spaces round it.
    pub fn text(self) -> &'a str {
        trim(self.exact)
    }

    /// Whether the cell is empty or says `NA`, `N/A`, `NaN` or `null`.
    pub fn is_missing(self) -> bool {
        is_missing(self.text())
    }

    /// The number, which may be infinite, or `None` if it is missing.
    pub fn number(self) -> Result<Option<f64>, Error> {
        let text = self.text();
        let mark = self.columns.mark;
        match Number::parse(text) {
            Some(number) if number.may_be_thousands && number.mark != Some(mark) => {
                let whole = text.replace(mark.other().sign(), "");
                let decimal = text.replace(mark.other().sign(), &mark.sign().to_string());
                Err(self.error(Problem::UnclearNumber { value: quote(text), whole, decimal }))
            }
            Some(number) => Ok(Some(number.value)),
            None if is_placeholder(text) => Ok(None),
            None => Err(self.error(Problem::NotANumber(quote(text)))),
        }
    }

    /// The bool, or `None` if it is missing.
    pub fn bool(self) -> Result<Option<bool>, Error> {
        let text = self.text();
        match spelled_bool(text) {
            None if !is_placeholder(text) => Err(self.error(Problem::NotABool(quote(text)))),
            found => Ok(found),
        }
    }

    /// The index of the known name that the cell means, or `None` if it is missing. A known name
    /// such as `NA` is not missing, and `2.0` means the name `2`.
    pub fn name(self, known: &Names) -> Result<Option<usize>, Error> {
        let find = |typed: &str| known.find(typed).map_err(|problem| self.error(problem));
        if let Some(index) = find(self.exact)? {
            return Ok(Some(index));
        }
        match find(&self.plain_number().unwrap_or_else(|| self.text().to_owned()))? {
            None if !self.is_missing() => Err(self.error(known.unknown(self.text()))),
            found => Ok(found),
        }
    }

    /// An error at this cell.
    pub fn error(self, problem: Problem) -> Error {
        self.columns.error(Some(self.line), self.column, problem)
    }

    /// The cell with only `part` of its text.
    pub(crate) fn narrowed(self, part: &'a str) -> Self {
        Self { exact: part, ..self }
    }

    /// The shortest spelling of the cell's number, unless digits would be lost.
    pub(crate) fn plain_number(self) -> Option<String> {
        const EXACT_BELOW: f64 = 1e15;
        Number::parse(self.text())?;
        let value = self.number().ok()?.filter(|value| value.abs() < EXACT_BELOW)?;
        // Adding zero turns -0 into 0.
        Some((value + 0.0).to_string())
    }
}

//! A sheet's rows, and cells that can be read as numbers, bools and names.

use super::Sheet;
use super::records::{Record, trim};
use crate::error::quote;
use crate::spelling::{Number, is_missing, is_placeholder, spelled_bool};
use crate::{Error, Line, Names, Problem};

/// The header or a row of data.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    record: &'a Record,
}

impl<'a> Row<'a> {
    pub(super) fn new(sheet: &'a Sheet, record: &'a Record) -> Self {
        Self { sheet, record }
    }

    /// Where the row starts.
    pub fn line(self) -> Line {
        self.record.line
    }

    /// The cell in `column`, from 0. Past the sheet's width it is empty.
    pub fn cell(self, column: usize) -> Cell<'a> {
        let exact = self.record.cells.get(column).unwrap_or_default();
        let line = self.record.carried_from.get(column).copied().unwrap_or(self.line());
        Cell { sheet: self.sheet, line, column, exact }
    }

    /// A cell for each of the sheet's columns.
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        (0..self.sheet.width).map(move |column| self.cell(column))
    }
}

/// One cell. It knows its place, so its errors name the line and the column.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    sheet: &'a Sheet,
    line: Line,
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
        let mark = self.sheet.mark;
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
        self.sheet.error(Some(self.line), self.column, problem)
    }

    /// The same place, with another text.
    pub fn with_text(self, text: &'a str) -> Self {
        Self { exact: text, ..self }
    }

    /// The shortest spelling of the cell's number, unless digits would be lost.
    pub fn plain_number(self) -> Option<String> {
        const EXACT_BELOW: f64 = 1e15;
        Number::parse(self.text())?;
        let value = self.number().ok()?.filter(|value| value.abs() < EXACT_BELOW)?;
        // Adding zero turns -0 into 0.
        Some((value + 0.0).to_string())
    }
}

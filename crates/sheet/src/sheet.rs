//! Any table of text: its header, and its rows of cells.

mod body;
mod cell;
mod decimal_mark;
mod header;
mod join;
mod labelled;
mod profile;
mod records;
mod separator;
mod serial;
mod sparse;

use crate::error::{quote, quote_list};
use crate::spelling::DecimalMark;
use crate::{Error, Line, MAX_ROWS, Names, Note, Problem};
pub(crate) use cell::{Cell, Row};
use header::FirstRow;
use records::{Record, Records, Separator};
pub(crate) use serial::is_labelled;

/// A table whose rows all have the same columns.
///
/// Title rows, empty rows, repeats of the header and the empty columns on either side are not part
/// of it.
pub(crate) struct Sheet {
    header: Option<Record>,
    rows: Vec<Record>,
    width: usize,
    mark: DecimalMark,
    /// The mark to assume where no number shows it.
    usual_mark: DecimalMark,
    /// What was left out of the file.
    pub notes: Vec<Note>,
}

impl Sheet {
    /// Reads the files of a log, which may or may not have a header. A row with one of the
    /// `expected` column names is taken for the header if it does not look like the rows below it.
    pub fn of_log(files: &[(Option<u32>, String)], expected: &Names) -> Result<Self, Error> {
        let mut sheets = files.iter().map(|(file, text)| {
            let sheet = Self::of_log_file(text, expected).map_err(Error::in_file(*file))?;
            Ok::<_, Error>(sheet.in_file(*file))
        });
        let first = sheets.next().ok_or(Problem::NoRows)??;
        sheets.try_fold(first, |joined, next| joined.join(next?))
    }

    fn of_log_file(text: &str, expected: &Names) -> Result<Self, Error> {
        let unstamped = serial::without_stamps(text);
        let text = unstamped.as_deref().unwrap_or(text);
        let mut sheet = match labelled::read(text)? {
            Some(sheet) => sheet,
            None => Self::parse(text, expected, Record::with_whole_arrays, header::infer)?,
        };
        sheet.notes.extend(unstamped.map(|_| Note::SerialStamps));
        Ok(sheet)
    }

    /// A table whose header is the row with the most `expected` names, whatever else they look
    /// like. It may have no rows.
    pub fn with_header(text: &str, expected: &Names) -> Result<Self, Error> {
        let find_header = |sample: &[Record], expected: &Names| {
            header::by_names(sample, expected)
                .ok_or_else(|| Problem::NoHeader(quote_list(expected.as_slice())).into())
        };
        Self::parse(text, expected, |record| record, find_header)
    }

    fn parse(
        text: &str,
        expected: &Names,
        mend: fn(Record) -> Record,
        find_first_row: fn(&[Record], &Names) -> Result<FirstRow, Error>,
    ) -> Result<Self, Error> {
        let (separator, sample) = separator::detect(text, expected)?;
        let sample = Vec::from_iter(sample.into_iter().map(mend));
        let usual = records::most_usual(&sample[sample.len() / 2..]).map_or(0, |it| it.cells.len());
        let sample = Vec::from_iter(sample.into_iter().map(|record| record.uncommented(usual)));
        let (header, model, first_line) = match find_first_row(&sample, expected)? {
            FirstRow::Header(at) => (sample.get(at), sample.get(at), sample[at].line.number + 1),
            FirstRow::Data(at) => {
                (None, records::most_usual(&sample[at..]), sample[at].line.number)
            }
        };
        let rows = Records::new(text, separator).skip_while(|row| row.line.number < first_line);
        let rows = rows.map(|row| mend(row).uncommented(usual));
        let rows = rows.filter(|row| header.is_none_or(|header| !row.repeats(header)));
        let rows = within_limit(rows)?;
        let columns = body::columns(&rows, model.ok_or(Problem::NoRows)?, header.is_some())?;
        let crop = |record: Record| record.cropped(columns.start);
        let rows = Vec::from_iter(rows.into_iter().map(crop));
        let usual_mark = match separator {
            Separator::SEMICOLON => DecimalMark::Comma,
            _ => DecimalMark::Point,
        };
        let mark = decimal_mark::find(&rows, |_| true).unwrap_or(usual_mark);
        Ok(Self {
            header: header.cloned().map(crop),
            rows,
            width: columns.len(),
            mark,
            usual_mark,
            notes: Vec::new(),
        })
    }

    /// Has its rows and errors name this file.
    pub fn in_file(mut self, file: Option<u32>) -> Self {
        self.header.iter_mut().chain(&mut self.rows).for_each(|record| record.line.file = file);
        self
    }

    pub fn header(&self) -> Option<Row<'_>> {
        self.header.as_ref().map(|record| Row::new(self, record))
    }

    /// The rows of data, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.iter().map(|record| Row::new(self, record))
    }

    /// Finds the decimal mark anew from the columns of numbers, because a name may be `1,5`.
    pub fn expect_numbers_in(&mut self, is_number: impl Fn(usize) -> bool) {
        self.mark = decimal_mark::find(&self.rows, is_number).unwrap_or(self.usual_mark);
    }

    /// How many cells each row has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The header's text for a column, or an empty text.
    pub fn heading(&self, column: usize) -> &str {
        self.header.as_ref().map_or("", |header| header.text(column))
    }

    pub fn error(&self, line: Option<Line>, column: usize, problem: Problem) -> Error {
        error(line, column, self.heading(column), problem)
    }
}

fn within_limit(rows: impl Iterator<Item = Record>) -> Result<Vec<Record>, Problem> {
    let rows = Vec::from_iter(rows.take(MAX_ROWS + 1));
    if rows.len() > MAX_ROWS { Err(Problem::TooManyRows) } else { Ok(rows) }
}

fn error(line: Option<Line>, column: usize, heading: &str, problem: Problem) -> Error {
    let place = match heading {
        "" => format!("column {}", column + 1),
        _ => format!("column {} ({})", column + 1, quote(heading)),
    };
    let (file, line) = (line.and_then(|line| line.file), line.map(|line| line.number));
    Error { file, line, place: Some(place), problem }
}

//! Splits text into records, each with the line on which it starts.

use csv::{ReaderBuilder, StringRecord};

use crate::Line;
use crate::encoding::count_line_ends;
use crate::spelling::array;

/// An ASCII sign.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Separator(pub u8);

impl Separator {
    pub const SEMICOLON: Self = Self(b';');
    /// A run of spaces counts as one.
    pub const SPACES: Self = Self(b' ');
}

/// The cells of one row that is not empty.
#[derive(Debug, Clone)]
pub(super) struct Record {
    pub line: Line,
    pub cells: StringRecord,
    /// A cell whose quote was never closed, so that it swallowed the lines below.
    pub open_quote: Option<usize>,
    /// Where each cell was read, if some are carried over from earlier rows.
    pub carried_from: Box<[Line]>,
}

impl Record {
    pub fn new(line: Line, cells: StringRecord) -> Self {
        Self { line, cells, open_quote: None, carried_from: Box::default() }
    }

    pub fn text(&self, column: usize) -> &str {
        trim(self.cells.get(column).unwrap_or_default())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trim)
    }

    /// The columns whose cells are not empty.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        self.texts().enumerate().filter(|(_, text)| !text.is_empty()).map(|(column, _)| column)
    }

    /// The number of cells, without the empty ones at the end.
    pub fn end(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.text(column).is_empty()).map_or(0, |at| at + 1)
    }

    /// Whether it is the header again, as joining files leaves it.
    pub fn repeats(&self, header: &Self) -> bool {
        (0..self.cells.len().max(header.cells.len())).all(|at| self.text(at) == header.text(at))
    }

    /// Without its first cells.
    pub fn cropped(self, count: usize) -> Self {
        if count == 0 {
            self
        } else {
            Self { cells: self.cells.iter().skip(count).collect(), ..self }
        }
    }

    /// Without the `#` before NumPy's header, where spaces make that one cell more than `usual`.
    pub fn uncommented(self, usual: usize) -> Self {
        let has_sign = self.text(0) == "#" && self.cells.len() == usual + 1;
        self.cropped(usize::from(has_sign))
    }

    /// With each array in one cell, although it was printed without quotes and so fell apart.
    pub fn with_whole_arrays(self) -> Self {
        const BRACKETS: [char; 4] = ['[', '(', ']', ')'];
        let opens = |cell: &str| cell.starts_with(['[', '(']) && !cell.ends_with([']', ')']);
        if self.open_quote.is_some() || !self.texts().any(opens) {
            return self;
        }
        let texts = Vec::from_iter(self.texts());
        let (mut cells, mut rest) = (StringRecord::new(), &texts[..]);
        while let [first, others @ ..] = rest {
            let close = || others.iter().position(|cell| cell.contains(BRACKETS));
            let count = opens(first).then(close).flatten().map_or(1, |at| at + 2);
            let count = if array::is_bracketed(&rest[..count].join(" ")) { count } else { 1 };
            cells.push_field(&rest[..count].join(" "));
            rest = &rest[count..];
        }
        Self { cells, ..self }
    }
}

/// A cell without the spaces round it. After a space, as in `1, "left"`, the CSV parser leaves
/// quotes in place, so they go here.
pub(super) fn trim(cell: &str) -> &str {
    let text = cell.trim();
    let quoted = || text.strip_prefix('"')?.strip_suffix('"');
    if cell.starts_with(' ') { quoted().map_or(text, str::trim) } else { text }
}

/// The first record with the most usual number of cells.
pub(super) fn most_usual(records: &[Record]) -> Option<&Record> {
    let alike = |one: &Record| records.iter().filter(|r| r.cells.len() == one.cells.len()).count();
    records.iter().rev().max_by_key(|record| (alike(record), record.cells.len()))
}

pub(super) struct Records<'a> {
    text: &'a str,
    separator: Separator,
    reader: csv::Reader<&'a [u8]>,
    cells: StringRecord,
    /// Where the last record started, and on which line.
    start: usize,
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator.0)
            .from_reader(text.as_bytes());
        Self { text, separator, reader, cells: StringRecord::new(), start: 0, line: 1 }
    }

    fn offset(&self) -> usize {
        self.reader.position().byte() as usize
    }

    fn read(&mut self) -> Option<Record> {
        let from = self.offset();
        let found = self.reader.read_record(&mut self.cells);
        if !found.expect("valid text in memory, split at an ASCII sign, is always readable") {
            return None;
        }
        let source = self.text[from..self.offset()].trim_start_matches(['\r', '\n']);
        let start = self.offset() - source.len();
        self.line += count_line_ends(&self.text.as_bytes()[self.start..start]);
        self.start = start;
        let cells = match self.separator {
            Separator::SPACES => self.cells.iter().filter(|cell| !cell.is_empty()).collect(),
            _ => self.cells.clone(),
        };
        let line = Line { file: None, number: self.line };
        Some(Record { open_quote: open_quote(source, &cells), ..Record::new(line, cells) })
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        std::iter::from_fn(|| self.read()).find(|record| record.filled().next().is_some())
    }
}

/// The parser forgives a stray quote. A cell that rightly spans lines stands in the source just
/// as a CSV writer would put it.
fn open_quote(mut source: &str, cells: &StringRecord) -> Option<usize> {
    if !source.contains('"') {
        return None;
    }
    for (column, cell) in cells.iter().enumerate().filter(|(_, c)| c.contains(['\r', '\n'])) {
        match source.split_once(&format!("\"{}\"", cell.replace('"', "\"\""))) {
            Some((_, rest)) => source = rest,
            None => return Some(column),
        }
    }
    None
}

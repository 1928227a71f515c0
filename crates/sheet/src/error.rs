//! What is wrong with a file, where, and how to mend it.

use std::fmt;

use tutela_core::limits::{MAX_ACTIONS, MAX_FEATURES, MAX_NAME_BYTES};

use crate::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_LABELLED_CELLS, MAX_ROWS};

/// A problem, and its place in the file.
#[derive(Debug)]
pub struct Error {
    /// The file's number, from 1, if several were read and it is in one of them.
    pub file: Option<u32>,
    /// The line, from 1, as an editor counts it.
    pub line: Option<usize>,
    /// The column or JSON field, in words: `column 2 ("front")`.
    pub place: Option<String>,
    /// The cause and the fix.
    pub problem: Problem,
}

impl Error {
    pub(crate) fn in_file(file: Option<u32>) -> impl Fn(Self) -> Self {
        move |error| Self { file, ..error }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.map(|file| format!("file {file}"));
        let line = self.line.map(|line| format!("line {line}"));
        let places = Vec::from_iter([file, line, self.place.clone()].into_iter().flatten());
        if !places.is_empty() {
            write!(f, "{}: ", places.join(", "))?;
        }
        self.problem.fmt(f)
    }
}

/// Where a row or a lesson was read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Line {
    /// The file's number, from 1, if several were read.
    pub file: Option<u32>,
    /// From 1, as an editor counts.
    pub number: usize,
}

impl Line {
    pub(crate) fn error(self, problem: Problem) -> Error {
        Error { file: self.file, ..problem.on_line(self.number) }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(f, "file {file}, "))?;
        write!(f, "line {}", self.number)
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { file: None, line: None, place: None, problem }
    }
}

/// Why a file was refused. Texts from the file are held quoted, escaped and cut to a safe length.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Problem {
    #[error("the file cannot be read: {0}")]
    Io(std::io::Error),
    #[error("this is not UTF-8 or UTF-16 text; save the file as \"CSV UTF-8\"")]
    Encoding,
    #[error("the file is over the limit of {} GiB; split it", MAX_FILE_BYTES >> 30)]
    TooLarge,
    #[error("this is {format}, which is not read; {way}")]
    Foreign { format: &'static str, way: &'static str },
    #[error("there are more than {MAX_ROWS} rows; split the log")]
    TooManyRows,
    #[error("the lines times their different names are over {MAX_LABELLED_CELLS}; split the log")]
    TooManyCells,
    #[error("the columns differ from the first file's, which {0}; read such files one at a time")]
    OtherColumns(String),
    #[error("{0} is not a list of name:value, as the other lines are; correct or remove the line")]
    NotLabelled(String),
    #[error("the file has no rows of data")]
    NoRows,
    #[error("no header was found; add a first line that names the columns, such as {0}")]
    NoHeader(String),
    #[error("this may be a header or data; give the file a header with a column named \"action\"")]
    UnclearHeader,
    #[error("a quote opens here and is not closed; close it or remove it")]
    OpenQuote,
    #[error("the file has more than {MAX_COLUMNS} columns; remove those that are not needed")]
    TooManyColumns,
    #[error(
        "the row ends after {found} of the {expected} cells that line {like_line} has; \
         complete the row or remove it"
    )]
    ShortRow { found: usize, expected: usize, like_line: usize },
    #[error(
        "{value} lies beyond the {expected} columns of line {like_line}; remove it, \
         or put quotes round any cell that contains the separator"
    )]
    LongRow { value: String, expected: usize, like_line: usize },
    #[error("{0} is not a number; correct it, empty the cell, or remove the row if it is not data")]
    NotANumber(String),
    #[error("{0}")]
    BadArray(String),
    #[error(
        "\"...\" stands for the rest of an array that was cut short; record it whole, as \
         `ros2 topic echo --full-length` does"
    )]
    CutArray,
    #[error("{value} may mean {whole} or {decimal}; write one of those")]
    UnclearNumber { value: String, whole: String, decimal: String },
    #[error("{0} is neither true nor false; write true, false, yes, no, 1 or 0, or empty the cell")]
    NotABool(String),
    #[error("{value} is not one of {known}; correct it")]
    UnknownName { value: String, known: String },
    #[error(
        "{value} may mean any of {candidates}, which differ only in case or spacing; \
         spell it exactly as one of them"
    )]
    UnclearName { value: String, candidates: String },
    #[error("{0} names more than one column; rename or remove one")]
    RepeatedName(String),
    #[error("{0} is longer than {MAX_NAME_BYTES} bytes; shorten it")]
    LongName(String),
    #[error("{0} contains a control character; remove it")]
    ControlCharacter(String),
    #[error("there is no column {wanted}; give a number from 1 to {width}, or one of {known}")]
    NoSuchColumn { wanted: String, width: usize, known: String },
    #[error("no column holds the task's feature {feature}; add it, or rename one of {known}")]
    MissingFeature { feature: String, known: String },
    #[error(
        "the task's features take {expected} columns, but the log has {found} for them; \
         add a header that names them, or leave columns out with --ignore"
    )]
    ColumnCount { found: usize, expected: usize },
    #[error("the row has no action; fill it in, remove the row, or choose a column with --action")]
    NoAction,
    #[error("no column is left for the actions; add one named \"action\"")]
    NoActionColumn,
    #[error("the task that this log implies cannot be used: {0}")]
    InferredTask(String),
    #[error("the last column does not look like actions; choose the column with --action")]
    UnlikelyActions,
    #[error(
        "these {0} different numbers look like a continuous command, and a robot chooses among a \
         few named actions; round them to a few levels, such as left, straight and right. If \
         they are actions, list them in a --task; if not, choose another column with --action"
    )]
    ContinuousActions(usize),
    #[error("the actions are in this column, so it cannot be ignored; choose one with --action")]
    IgnoredActions,
    #[error(
        "{0} is one more than the limit of {MAX_ACTIONS} different actions; \
         round a continuous command to a few levels, or choose another column with --action"
    )]
    TooManyActions(String),
    #[error("{0} columns are more than the limit of {MAX_FEATURES} features; remove some")]
    TooManyFeatures(usize),
    #[error("no column besides the actions can be a feature; add one, or give a --task{0}")]
    NoFeatures(String),
    #[error(
        "this is named like a clock or counter, but its values could be a sensor's; \
         leave it out with --ignore, or rename it to keep it"
    )]
    UnclearClock,
    #[error("{0} starts what looks like a row of totals; remove the row")]
    Totals(String),
    #[error("the header has no column {0}; add it")]
    MissingColumn(String),
    #[error(
        "{name} is not a feature of the task; remove the column, name it \"notes\" or give it to \
         --ignore to have it passed over, or rename it to one of {known}"
    )]
    UnknownColumn { name: String, known: String },
    #[error("{name} is not a known column; did you mean {near}? If not, remove it")]
    Misspelt { name: String, near: String },
    #[error("the lesson names no role; name one of {0}, here or with --role")]
    NoRole(String),
    #[error("the row has no action; fill it in or remove the row")]
    EmptyAction,
    #[error("role {0} has no such feature; empty the cell, or correct the role")]
    ForeignFeature(String),
    #[error("the feature {0} is missing; give null if it is unknown")]
    AbsentFeature(String),
    #[error("the state gives this feature twice; remove one")]
    RepeatedFeature,
    #[error("the lesson's action, {0}, is not among the allowed ones; add it")]
    NotAllowed(String),
    #[error("the message {0} would change nothing in this state, so it is not allowed there")]
    NeedlessMessage(String),
    #[error("{0} is not a lesson's id; give a UUID, or empty the cell")]
    NotAnId(String),
    #[error(
        "this is not JSON Lines; write one whole {{…}} object on each line, as `jq -c` does, or \
         `jq -c '.[]'` for an array"
    )]
    NotJsonLines,
    #[error("{0}")]
    Misfit(String),
}

impl Problem {
    pub(crate) fn on_line(self, line: usize) -> Error {
        Error { line: Some(line), ..self.into() }
    }
}

/// A user's text, made safe to print on one line of a terminal.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Another library's message, which may hold a user's text as it is.
pub(crate) fn printable(message: &str) -> String {
    const SHOWN_CHARS: usize = 300;
    let shown = message.chars().take(SHOWN_CHARS);
    shown.map(|sign| if sign.is_control() { char::REPLACEMENT_CHARACTER } else { sign }).collect()
}

/// The first few of `texts`, quoted.
pub(crate) fn quote_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut texts = texts.into_iter();
    let mut shown: Vec<_> = texts.by_ref().take(SHOWN).map(|text| quote(text.as_ref())).collect();
    shown.extend(texts.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// serde counts lines within the text that it was given, where every line is the first.
pub(crate) fn json_problem(error: &serde_json::Error) -> Problem {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Problem::Misfit(match error.is_data() {
        true => printable(cause),
        false => format!("not valid JSON at byte {}: {cause}", error.column()),
    })
}

//! Columns that are not read, and why.

use std::fmt;

use crate::MAX_CHOICES;
use crate::error::quote;

/// A column that is neither a feature nor the actions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeftOut {
    /// Its number, from 1.
    pub number: usize,
    /// Its heading, or `column_3` and the like.
    pub name: String,
    /// Why it is left out.
    pub reason: Reason,
}

/// Why a column is left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The options say so.
    Ignored,
    /// The given task has no such feature.
    NotInTask,
    /// It has no values.
    Empty,
    /// It holds dates, times of day, or seconds since 1970.
    Timestamp,
    /// It numbers the rows.
    RowNumber,
    /// It rises as only elapsed time or a counter does.
    Clock,
    /// Its text is different on nearly every row.
    FreeText,
    /// It has more different texts than a choice may have.
    TooManyTexts,
    /// Its text is the same on every row.
    SameText,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "column {} ({}) ", self.number, quote(&self.name))?;
        match self.reason {
            Reason::Ignored => write!(f, "is ignored"),
            Reason::NotInTask => write!(f, "is not a feature of the task"),
            Reason::Empty => write!(f, "has no values"),
            Reason::Timestamp => write!(f, "is a timestamp"),
            Reason::RowNumber => write!(f, "numbers the rows"),
            Reason::Clock => write!(f, "only ever rises, like a clock or counter"),
            Reason::FreeText => write!(f, "has a different text on nearly every row"),
            Reason::TooManyTexts => write!(f, "has more than {MAX_CHOICES} different texts"),
            Reason::SameText => write!(f, "has the same text on every row"),
        }
    }
}

//! What a reader left out or assumed, so that nothing is decided behind the user's back.

use std::fmt;

use tutela_core::Value;
use tutela_core::limits::MAX_CHOICES;
use tutela_core::task::{Feature, Role};

use crate::Problem;
use crate::error::quote;

/// Something to tell the user about a file that was read. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    /// A column was not read.
    LeftOut {
        /// Its number, from 1.
        column: usize,
        /// Its heading, or `column_3` and the like.
        name: String,
        /// Why it was not read.
        reason: Reason,
    },
    /// No heading says where the actions are.
    ActionsAssumed {
        /// The number of the column that they were read from, from 1.
        column: usize,
        /// Its heading.
        name: String,
    },
    /// The file is older than a feature, which so has its `before` value.
    Before {
        /// The role's name.
        role: String,
        /// The feature's name.
        feature: String,
        /// The value, as it is written.
        value: String,
    },
    /// A role was given for the lessons that name none, and some lessons or rules name another.
    OtherRole {
        /// The role that was given.
        role: String,
        /// How many name another.
        count: usize,
    },
    /// Every action of the log may move the robot, so the inferred task has one more, `wait`.
    WaitAdded,
    /// Each line began with a serial monitor's time.
    SerialStamps,
    /// So many lines stood above the first whole list of `name:value`.
    FirstLines(usize),
    /// Readings are on rows of their own, and were carried to the rows with an action.
    Sparse {
        /// How many rows there were.
        rows: usize,
        /// How many have an action.
        decisions: usize,
    },
    /// One column or several were taken for a scan.
    Scan {
        /// The number of the first, from 1.
        column: usize,
        /// The feature's name.
        name: String,
        /// How many it has.
        beams: usize,
        /// Whether the header gave its angles.
        has_angles: bool,
    },
    /// Some readings are infinite, so the inferred task has bounds that the log does not give.
    Infinite,
    /// A feature seems to be a part of the action.
    GivesAway {
        /// Its column's number, from 1.
        column: usize,
        /// Its name.
        name: String,
    },
}

/// Why a column is left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The options say so.
    Ignored,
    /// The given task has no such feature.
    NotInTask,
    /// The task has retired this feature.
    Retired,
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
    /// It marks the place where an array was cut short.
    Cut,
    /// Its arrays differ in length.
    UnevenArrays,
}

impl Note {
    pub(crate) fn before(role: &Role, feature: &Feature) -> Self {
        let value = feature.kind.reading(feature.before.unwrap_or(Value::NULL)).to_string();
        Self::Before { role: role.name.clone(), feature: feature.name.clone(), value }
    }

    pub(crate) fn column(&self) -> Option<usize> {
        match self {
            Self::LeftOut { column, .. }
            | Self::ActionsAssumed { column, .. }
            | Self::Scan { column, .. }
            | Self::GivesAway { column, .. } => Some(*column),
            _ => None,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut { column, name, reason } => {
                write!(f, "column {column} ({}) is left out: {reason}", quote(name))
            }
            Self::ActionsAssumed { column, name } => write!(
                f,
                "column {column} ({}) is taken for the actions; --action chooses another",
                quote(name)
            ),
            Self::Before { role, feature, value } => write!(
                f,
                "the file does not give feature {} of role {}, so it has its `before` value, {value}",
                quote(feature),
                quote(role)
            ),
            Self::OtherRole { role, count } => write!(
                f,
                "role {} is only for lines that name no role; lines that name another keep it \
                 ({count} in this file)",
                quote(role)
            ),
            Self::WaitAdded => write!(
                f,
                "every action of the log may move the robot, so the task adds `wait` for when it \
                 asks or is paused; the robot's program must stand still on `wait`"
            ),
            Self::SerialStamps => write!(f, "the serial monitor's timestamps are left out"),
            Self::FirstLines(count) => {
                write!(f, "lines above the first whole list of name:value are left out: {count}")
            }
            Self::Sparse { rows, decisions } => write!(
                f,
                "readings are on rows of their own, so the {decisions} of {rows} rows that have an \
                 action are the decisions, each with the latest readings"
            ),
            Self::Scan { column, name, beams, has_angles } => {
                let angles = match has_angles {
                    true => "with the angles of its header",
                    false => "taken for a full circle; a task file can give other angles",
                };
                let name = quote(name);
                write!(f, "column {column} begins the scan {name} of {beams} beams, {angles}")
            }
            Self::Infinite => write!(
                f,
                "an infinite reading stands for a `max` or `min` beyond all that the log has; \
                 in a task file, give the sensor's own range"
            ),
            Self::GivesAway { column, name } => write!(
                f,
                "column {column} ({}) seems to give the action away; if it is a part of the \
                 action, give --action for each part, or else leave it out with --ignore",
                quote(name)
            ),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ignored => write!(f, "--ignore names it"),
            Self::NotInTask => write!(f, "it is not a feature of the task"),
            Self::Retired => write!(f, "the task has retired it"),
            Self::Empty => write!(f, "it has no values"),
            Self::Timestamp => write!(f, "it is a timestamp"),
            Self::RowNumber => write!(f, "it numbers the rows"),
            Self::Clock => write!(f, "it keeps rising, like a clock or counter"),
            Self::FreeText => write!(f, "it has a different text on nearly every row"),
            Self::TooManyTexts => write!(f, "it has more than {MAX_CHOICES} different texts"),
            Self::SameText => write!(f, "it has the same text on every row"),
            Self::Cut => Problem::CutArray.fmt(f),
            Self::UnevenArrays => write!(f, "its arrays differ in length; resample them to one"),
        }
    }
}

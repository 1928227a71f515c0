//! What a reader left out or assumed, so that nothing is decided behind the user's back.

use std::fmt;

use tutela_core::Value;
use tutela_core::limits::MAX_CHOICES;
use tutela_core::task::{Feature, Role};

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
}

impl Note {
    pub(crate) fn before(role: &Role, feature: &Feature) -> Self {
        let value = feature.kind.reading(feature.before.unwrap_or(Value::NULL)).to_string();
        Self::Before { role: role.name.clone(), feature: feature.name.clone(), value }
    }

    pub(crate) fn column(&self) -> Option<usize> {
        match self {
            Self::LeftOut { column, .. } | Self::ActionsAssumed { column, .. } => Some(*column),
            Self::Before { .. } | Self::OtherRole { .. } | Self::WaitAdded => None,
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
        }
    }
}

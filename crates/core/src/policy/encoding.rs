//! Turns states into the rows of numbers that learners take.

use std::collections::BTreeSet;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::task::{Kind, Role};
use crate::{Taught, Value};

/// A row of numbers for a learner.
pub(super) type Row = SmallVec<[f64; 32]>;

/// How the states of some lessons, all with the same nulls, become rows.
pub(super) struct Encoding(Vec<Column>);

enum Column {
    Null,
    Number,
    /// A bool, with the values that lessons have.
    Flag(Vec<Value>),
    /// A choice: one input for each value that lessons have, since its values have no order.
    OneHot(Vec<Value>),
}

impl Encoding {
    pub fn new(role: &Role, lessons: &[Arc<Taught>]) -> Self {
        let column = |(at, feature): (usize, &crate::task::Feature)| {
            let mut values = lessons.iter().map(|lesson| lesson.situation.state[at]).peekable();
            match feature.kind {
                _ if values.peek().is_none_or(|value| value.is_null()) => Column::Null,
                Kind::Number { .. } => Column::Number,
                Kind::Bool => Column::Flag(distinct(values)),
                Kind::Choice { .. } => Column::OneHot(distinct(values)),
            }
        };
        Self(role.features.iter().enumerate().map(column).collect())
    }

    pub fn row(&self, state: &[Value]) -> Row {
        let mut row = Row::new();
        for (column, value) in self.0.iter().zip(state) {
            match column {
                Column::Null => {}
                Column::Number | Column::Flag(_) => row.extend(value.get()),
                Column::OneHot(seen) => row.extend(seen.iter().map(|it| f64::from(it == value))),
            }
        }
        row
    }

    /// Whether `state` has a bool or choice value that none of the lessons has.
    pub fn is_unseen(&self, state: &[Value]) -> bool {
        self.0.iter().zip(state).any(|(column, value)| match column {
            Column::Flag(seen) | Column::OneHot(seen) => !seen.contains(value),
            Column::Null | Column::Number => false,
        })
    }
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    BTreeSet::from_iter(values).into_iter().collect()
}

//! Reads a feature's values, however they are spelled.

use tutela_core::task::{Feature, Kind};
use tutela_core::{Reading, Value};

use crate::error::quote;
use crate::spelling::{is_missing, spelled_bool};
use crate::{Cell, Error, Names, Problem};

pub(crate) struct Parser<'a> {
    pub feature: &'a Feature,
    choices: Names,
}

impl<'a> Parser<'a> {
    pub fn new(feature: &'a Feature) -> Self {
        Self { feature, choices: Names::new(choices(&feature.kind)) }
    }

    /// The value in a file that is older than the feature.
    pub fn before(&self) -> Value {
        self.feature.before.unwrap_or(Value::NULL)
    }

    pub fn cell(&self, cell: Cell<'_>) -> Result<Value, Error> {
        let kind = &self.feature.kind;
        let value = match kind {
            Kind::Bool => cell.bool()?.map(Value::from),
            Kind::Number { .. } => cell.number()?.map(|number| kind.bounded(number)),
            Kind::Choice { .. } => cell.name(&self.choices)?.map(Value::from),
        };
        Ok(value.unwrap_or(Value::NULL))
    }

    /// A JSON value. One of another type is read as a cell with its text would be.
    pub fn reading(&self, reading: &Reading) -> Result<Value, Problem> {
        let kind = &self.feature.kind;
        let text = match (kind, reading) {
            (_, Reading::Null) => return Ok(Value::NULL),
            (Kind::Bool, Reading::Bool(flag)) => return Ok((*flag).into()),
            (Kind::Number { .. }, Reading::Number(number)) => return Ok(kind.bounded(*number)),
            (_, Reading::Text(text)) => text,
            (_, other) => &other.to_string(),
        };
        let value = match kind {
            Kind::Bool => spelled_bool(text.trim()).map(Value::from),
            Kind::Number { .. } => text.trim().parse().ok().map(|number| kind.bounded(number)),
            Kind::Choice { .. } => self.choices.find(text)?.map(Value::from),
        };
        value.or(is_missing(text.trim()).then_some(Value::NULL)).ok_or_else(|| match kind {
            Kind::Bool => Problem::NotABool(quote(text)),
            Kind::Number { .. } => Problem::NotANumber(quote(text)),
            Kind::Choice { .. } => self.choices.unknown(text),
        })
    }
}

/// A choice's values. Other kinds have none.
pub(crate) fn choices(kind: &Kind) -> &[String] {
    match kind {
        Kind::Choice { values } => values,
        Kind::Bool | Kind::Number { .. } => &[],
    }
}

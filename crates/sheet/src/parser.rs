//! Reads a feature's values, however they are spelled.

use tutela_core::task::{Feature, FeatureValue, Kind};
use tutela_core::{Reading, Value};

use crate::error::quote;
use crate::spelling::{array, is_missing, is_placeholder, spelled_bool};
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
    pub fn before(&self) -> FeatureValue {
        self.feature.kind.single(self.feature.before.unwrap_or(Value::NULL))
    }

    pub fn cell(&self, cell: Cell<'_>) -> Result<FeatureValue, Error> {
        let kind = &self.feature.kind;
        let value = match kind {
            Kind::Bool => cell.bool()?.map(Value::from),
            Kind::Number { .. } => cell.number()?.map(|number| kind.bounded(number)),
            Kind::Choice { .. } => cell.name(&self.choices)?.map(Value::from),
            Kind::Scan(_) | Kind::Vector { .. } => {
                return self.array(cell.text()).map_err(|problem| cell.error(problem));
            }
        };
        Ok(value.unwrap_or(Value::NULL).into())
    }

    /// A scan or a vector that is written in one cell.
    fn array(&self, text: &str) -> Result<FeatureValue, Problem> {
        let numbers = if is_placeholder(text) { Vec::new() } else { array::parse(text)? };
        match numbers.is_empty() {
            true => Ok(self.feature.kind.single(Value::NULL)),
            false => self.feature.kind.array(&numbers).map_err(Problem::BadArray),
        }
    }

    /// A JSON value. One of another type is read as a cell with its text would be.
    pub fn reading(&self, reading: &Reading) -> Result<FeatureValue, Problem> {
        let kind = &self.feature.kind;
        match reading {
            Reading::Text(text) if kind.is_array() => self.array(text.trim()),
            _ if kind.is_array() => kind.feature_value(reading).map_err(Problem::BadArray),
            Reading::Array(numbers) => kind.array(&numbers.0).map_err(Problem::BadArray),
            _ => self.single(reading).map(FeatureValue::from),
        }
    }

    fn single(&self, reading: &Reading) -> Result<Value, Problem> {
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
            Kind::Number { .. } | Kind::Scan(_) | Kind::Vector { .. } => {
                text.trim().parse().ok().map(|number| kind.bounded(number))
            }
            Kind::Choice { .. } => self.choices.find(text)?.map(Value::from),
        };
        value.or(is_missing(text.trim()).then_some(Value::NULL)).ok_or_else(|| match kind {
            Kind::Bool => Problem::NotABool(quote(text)),
            Kind::Number { .. } | Kind::Scan(_) | Kind::Vector { .. } => {
                Problem::NotANumber(quote(text))
            }
            Kind::Choice { .. } => self.choices.unknown(text),
        })
    }
}

/// A choice's values. Other kinds have none.
pub(crate) fn choices(kind: &Kind) -> &[String] {
    match kind {
        Kind::Choice { values } => values,
        Kind::Bool | Kind::Number { .. } | Kind::Scan(_) | Kind::Vector { .. } => &[],
    }
}

//! A feature: one thing that a robot knows when it decides.

use serde::Serialize;
use utoipa::ToSchema;

use super::{ArrayPlace, RoleId, Scan};
use crate::Value;

/// A feature's position in its role's states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeatureId(pub u16);

impl FeatureId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// One thing that a robot knows when it decides.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// Its name, unique in the role.
    pub name: String,
    /// The values it takes.
    pub kind: Kind,
    /// Where a state has its values, if it is a scan or a vector.
    pub place: ArrayPlace,
    /// Where its value comes from.
    pub source: Source,
    /// What lessons older than the feature assumed.
    pub before: Option<Value>,
    /// Words for the teacher.
    pub help: Option<String>,
}

/// The values that a feature takes.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    /// True or false.
    Bool,
    /// One of a few names.
    Choice {
        /// The names.
        values: Vec<String>,
    },
    /// A measurement.
    Number {
        /// What minus infinity reads as, and the low end of its gauge.
        min: Option<f64>,
        /// What infinity reads as, and the high end of its gauge.
        max: Option<f64>,
        /// What it is measured in.
        unit: Option<String>,
        /// Readings this close are the same situation.
        tolerance: f64,
    },
    /// Distances along evenly spaced beams.
    Scan(Scan),
    /// Numbers that mean something only together, such as a model makes of a picture.
    Vector {
        /// How many.
        length: usize,
        /// Vectors that are apart by this share of their length are the same situation.
        tolerance: f64,
    },
}

impl Kind {
    /// A number with no bounds, unit or tolerance.
    pub const NUMBER: Self = Self::Number { min: None, max: None, unit: None, tolerance: 0.0 };

    /// The word for this kind in a task file.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Choice { .. } => "choice",
            Self::Number { .. } => "number",
            Self::Scan(_) => "scan",
            Self::Vector { .. } => "vector",
        }
    }

    /// Whether this is a number.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number { .. })
    }

    /// What it is measured in, if it is a number.
    pub fn unit(&self) -> Option<&str> {
        if let Self::Number { unit, .. } = self { unit.as_deref() } else { None }
    }

    /// How many values it has, if it is a bool or a choice.
    pub fn levels(&self) -> Option<usize> {
        match self {
            Self::Bool => Some(2),
            Self::Choice { values } => Some(values.len()),
            Self::Number { .. } | Self::Scan(_) | Self::Vector { .. } => None,
        }
    }

    /// Whether `value` is one of its values, or null.
    pub fn admits(&self, value: Value) -> bool {
        let within = |(levels, at): (usize, usize)| at < levels && value == at.into();
        self.levels().zip(value.choice()).is_none_or(within)
    }

    /// How far apart two readings of a number may be, in the same situation.
    pub fn tolerance(&self) -> f64 {
        match self {
            // The slack keeps 1.05 within 0.05 of 1.0, which binary fractions would not.
            Self::Number { tolerance, .. } => tolerance * (1.0 + 1e-9),
            _ => 0.0,
        }
    }

    /// The value of a raw number: an infinite one becomes its bound, or null without one.
    pub fn bounded(&self, number: f64) -> Value {
        match self {
            Self::Number { max: Some(max), .. } if number == f64::INFINITY => (*max).into(),
            Self::Number { min: Some(min), .. } if number == f64::NEG_INFINITY => (*min).into(),
            _ => number.into(),
        }
    }
}

/// Where a feature's value comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The robot's own sensors.
    Observed,
    /// What the robot last told its team of an observed feature.
    Sent {
        /// The observed feature.
        of: FeatureId,
        /// What the team assumes before the first message.
        initial: Value,
    },
    /// What teammates last shared or sent.
    Heard {
        /// The teammates' role.
        role: RoleId,
        /// The position in that role's [`spoken`](super::Role::spoken) features.
        spoken: usize,
        /// How several teammates' values become one.
        combine: Combine,
    },
}

/// How several teammates' values become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    /// Whether any says true.
    Any,
    /// Whether all say true.
    All,
    /// How many say true.
    Count,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The mean.
    Mean,
    /// The value that all agree on, or null.
    Same,
}

impl Combine {
    /// Combines teammates' values, of which a silent teammate's is null. The result is null with
    /// no teammates, or where an unknown value could change it.
    pub fn apply(self, values: &[Value]) -> Value {
        let says = |flag: bool| values.contains(&flag.into());
        let sum = || values.iter().filter_map(|value| value.get()).sum::<f64>();
        match self {
            Self::Any if says(true) => true.into(),
            Self::All if says(false) => false.into(),
            _ if values.is_empty() || values.contains(&Value::NULL) => Value::NULL,
            Self::Any => false.into(),
            Self::All => true.into(),
            Self::Count => sum().into(),
            Self::Mean => (sum() / values.len() as f64).into(),
            Self::Min => values.iter().copied().fold(values[0], Value::min),
            Self::Max => values.iter().copied().fold(values[0], Value::max),
            Self::Same if values.iter().all(|value| *value == values[0]) => values[0],
            Self::Same => Value::NULL,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_teammate_makes_null_only_what_it_could_change() {
        let (yes, no, silent) = (Value::from(true), Value::from(false), Value::NULL);
        assert_eq!(Combine::Any.apply(&[silent, yes]), yes);
        assert_eq!(Combine::Any.apply(&[silent, no]), silent);
        assert_eq!(Combine::All.apply(&[silent, no]), no);
        assert_eq!(Combine::All.apply(&[silent, yes]), silent);
        assert_eq!(Combine::Count.apply(&[silent, yes]), silent);
        assert_eq!(Combine::Count.apply(&[]), silent);
    }

    #[test]
    fn numbers_combine_as_named() {
        let values = [3.0, -1.0, 4.0].map(Value::from);
        assert_eq!(Combine::Min.apply(&values), (-1.0).into());
        assert_eq!(Combine::Max.apply(&values), 4.0.into());
        assert_eq!(Combine::Mean.apply(&values), 2.0.into());
        assert_eq!(Combine::Same.apply(&values), Value::NULL);
    }
}

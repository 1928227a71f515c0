//! States as people and programs write them: values by feature name.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

use crate::Numbers;

/// A feature's value as written in JSON.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Reading {
    /// Unknown.
    Null,
    /// A bool.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A choice, or one of the numbers `"inf"`, `"-inf"` and `"nan"`.
    Text(String),
    /// A scan or a vector. Each value is a number, null, `"inf"`, `"-inf"` or `"nan"`.
    #[schema(value_type = Vec<serde_json::Value>)]
    Array(Numbers),
}

/// A state by feature name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Readings(pub IndexMap<String, Reading>);

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "\"{text:.60}\""),
            Self::Array(numbers) => write!(f, "an array of {}", numbers.0.len()),
        }
    }
}

// By hand, because a derived untagged enum's error names neither what it found nor what it wants.
impl<'de> Deserialize<'de> for Reading {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ReadingVisitor)
    }
}

struct ReadingVisitor;

impl<'de> de::Visitor<'de> for ReadingVisitor {
    type Value = Reading;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, false, a number, a string, an array or null")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, array: A) -> Result<Reading, A::Error> {
        Numbers::read(array).map(Reading::Array)
    }

    fn visit_unit<E>(self) -> Result<Reading, E> {
        Ok(Reading::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Reading, E> {
        Ok(Reading::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Reading, E> {
        Ok(Reading::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Reading, E> {
        Ok(Reading::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Reading, E> {
        Ok(Reading::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Reading, E> {
        Ok(Reading::Text(text.into()))
    }
}

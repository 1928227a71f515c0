//! States as people and programs write them: values by feature name.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use crate::limits::MAX_ARRAY_LENGTH;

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

    fn visit_seq<A: SeqAccess<'de>>(self, array: A) -> Result<Reading, A::Error> {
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

/// The numbers of an array. NaN is written `null`, and the infinities `"inf"` and `"-inf"`.
#[derive(Clone, Debug)]
pub struct Numbers(pub Box<[f64]>);

impl Numbers {
    /// Each number, as it is written.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.0.iter().map(|&number| match number {
            f64::INFINITY => Reading::Text("inf".into()),
            f64::NEG_INFINITY => Reading::Text("-inf".into()),
            _ if number.is_nan() => Reading::Null,
            _ => Reading::Number(number),
        })
    }

    /// Reads them, and stops as soon as there are too many.
    pub(crate) fn read<'de, A: SeqAccess<'de>>(mut array: A) -> Result<Self, A::Error> {
        let mut numbers = Vec::with_capacity(512);
        while let Some(Element(number)) = array.next_element()? {
            if numbers.len() == MAX_ARRAY_LENGTH {
                let cause = format_args!("an array has at most {MAX_ARRAY_LENGTH} values");
                return Err(de::Error::custom(cause));
            }
            numbers.push(number);
        }
        Ok(Self(numbers.into()))
    }
}

/// NaN equals itself here, so that a lesson that is sent twice is the same lesson.
impl PartialEq for Numbers {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(is_same)
    }
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.readings())
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Reading::deserialize(deserializer)? {
            Reading::Array(numbers) => Ok(numbers),
            other => Err(de::Error::custom(format_args!("expected an array, found {other}"))),
        }
    }
}

struct Element(f64);

impl<'de> Deserialize<'de> for Element {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ElementVisitor).map(Self)
    }
}

struct ElementVisitor;

impl de::Visitor<'_> for ElementVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number, null, "inf", "-inf" or "nan""#)
    }

    fn visit_unit<E>(self) -> Result<f64, E> {
        Ok(f64::NAN)
    }

    fn visit_i64<E>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_f64<E>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        match text {
            "inf" => Ok(f64::INFINITY),
            "-inf" => Ok(f64::NEG_INFINITY),
            "nan" => Ok(f64::NAN),
            _ => Err(E::invalid_value(de::Unexpected::Str(&format!("{text:.60}")), &self)),
        }
    }
}

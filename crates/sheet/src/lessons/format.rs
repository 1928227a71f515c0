//! The formats of a lesson file.

use std::str::FromStr;

/// How a lesson file is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A row for each lesson, and a column for each feature.
    Csv,
    /// A line for each lesson, with the object that the HTTP API takes.
    Jsonl,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word.to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "jsonl" => Ok(Self::Jsonl),
            _ => Err("expected csv or jsonl"),
        }
    }
}

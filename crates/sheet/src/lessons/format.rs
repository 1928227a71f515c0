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

impl Format {
    /// A CSV file's title may start with a bracket too, but hardly with these.
    pub(super) fn of(text: &str) -> Self {
        let mut signs = text.chars().filter(|sign| !sign.is_whitespace());
        match (signs.next(), signs.next()) {
            (Some('{'), _) | (Some('['), Some('{')) | (None, _) => Self::Jsonl,
            _ => Self::Csv,
        }
    }
}

//! What the data in each column is like, so that a title or a header stands out from it.

use std::collections::HashMap;

use super::records::Record;
use crate::names::fold;
use crate::spelling::{Number, is_placeholder, is_value};

enum Column {
    /// Numbers, bools or times.
    Values { has_fractions: bool },
    /// Words, with how often each occurs in the sample.
    Words { counts: HashMap<String, usize>, repeats: bool },
}

/// How many cells of a row speak for and against its being data.
#[derive(Default)]
pub(super) struct Likeness {
    /// Values in columns of values.
    pub values: usize,
    /// Words that other rows have in the same column.
    pub usual_words: usize,
    /// Words in columns of values.
    pub stray_words: usize,
    /// Words of their own, in columns whose words repeat.
    pub lone_words: usize,
}

impl Likeness {
    pub fn like(&self) -> usize {
        self.values + self.usual_words
    }

    pub fn unlike(&self) -> usize {
        self.stray_words + self.lone_words
    }
}

pub(super) struct Profile {
    columns: Vec<Column>,
    /// How many columns hold anything.
    used: usize,
}

impl Profile {
    /// Judges by the `lower` rows of the `sample`, which have `width` cells.
    pub fn new(sample: &[Record], lower: &[Record], width: usize) -> Self {
        let used = (0..width).filter(|&c| lower.iter().any(|row| !row.text(c).is_empty())).count();
        Self {
            columns: (0..width).map(|column| Column::new(sample, lower, column)).collect(),
            used,
        }
    }

    pub fn likeness(&self, record: &Record) -> Likeness {
        let mut likeness = Likeness::default();
        for (column, text) in self.cells(record) {
            match column {
                Column::Values { .. } if is_value(text) => likeness.values += 1,
                Column::Values { .. } => likeness.stray_words += 1,
                Column::Words { counts, .. } if counts[&fold(text)] > 1 => {
                    likeness.usual_words += 1
                }
                Column::Words { repeats, .. } => likeness.lone_words += usize::from(*repeats),
            }
        }
        likeness
    }

    /// Whether the row fills most columns, as a title does not.
    pub fn is_full(&self, record: &Record) -> bool {
        2 * record.filled().count() > self.used
    }

    /// Whether the row has as many cells as the data, give or take empty ones at the end.
    pub fn fits(&self, record: &Record) -> bool {
        record.end() <= self.columns.len() && record.cells.len() >= self.used
    }

    /// Whether the row numbers the columns, as `0,1,2,3` or a lidar's `-90,0,90,turn` do.
    pub fn is_numbering(&self, record: &Record) -> bool {
        let numbers: Vec<f64> = record.texts().filter_map(|text| text.parse().ok()).collect();
        let [first, second, _, ..] = numbers[..] else { return false };
        let above_fractions =
            |(column, _): (&Column, &str)| matches!(column, Column::Values { has_fractions: true });
        second > first
            && numbers.windows(2).all(|pair| pair[1] - pair[0] == second - first)
            && !record.texts().any(|text| text.contains(['.', ',']))
            && self.cells(record).any(above_fractions)
            && self.likeness(record).lone_words > 0
            && self.likeness(record).usual_words == 0
    }

    fn cells<'a>(&self, record: &'a Record) -> impl Iterator<Item = (&Column, &'a str)> {
        self.columns.iter().zip(record.texts()).filter(|(_, text)| !is_placeholder(text))
    }
}

impl Column {
    fn new(sample: &[Record], lower: &[Record], column: usize) -> Self {
        let given = || lower.iter().map(|row| row.text(column)).filter(|t| !is_placeholder(t));
        let values = given().filter(|text| is_value(text)).count();
        if values > 0 && 2 * values >= given().count() {
            let has_fractions = given().filter_map(Number::parse).any(|n| n.value.fract() != 0.0);
            return Self::Values { has_fractions };
        }
        let mut counts = HashMap::new();
        for row in sample {
            *counts.entry(fold(row.text(column))).or_default() += 1;
        }
        let repeated = given().filter(|text| counts[&fold(text)] > 1).count();
        Self::Words { repeats: 4 * repeated > 3 * given().count(), counts }
    }
}

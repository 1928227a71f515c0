//! Runs of numbered columns, such as `ranges[0]`, `ranges[1]` and so on.

use indexmap::IndexMap;

use super::columns::{Columns, numbered};

pub(super) struct Run {
    /// What the headings share. It is empty if they are only numbers.
    pub stem: String,
    /// In the order of their numbers, whatever the file's.
    pub columns: Vec<usize>,
    first: f64,
    last: f64,
}

impl Run {
    /// Those among the columns that may be features. Their numbers rise in even steps.
    pub fn all(columns: &Columns) -> Vec<Self> {
        let mut stems = IndexMap::<String, Vec<(f64, usize)>>::new();
        for column in columns.candidates().into_iter().filter(|_| columns.header_line().is_some()) {
            if let Some((stem, number)) = numbered(columns.sheet.heading(column)) {
                stems.entry(stem.to_owned()).or_default().push((number, column));
            }
        }
        stems.into_iter().filter_map(|(stem, numbered)| Self::new(stem, numbered)).collect()
    }

    fn new(stem: String, mut numbered: Vec<(f64, usize)>) -> Option<Self> {
        numbered.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [(first, _), .., (last, _)] = numbered[..] else { return None };
        let step = (last - first) / (numbered.len() - 1) as f64;
        // Angles are rounded when they are printed.
        let is_even =
            numbered.windows(2).all(|two| (two[1].0 - two[0].0 - step).abs() < step / 4.0);
        let columns = numbered.into_iter().map(|(_, column)| column).collect();
        is_even.then_some(Self { stem, columns, first, last })
    }

    /// The angles of the first and the last beam, if the headings are angles and no mere count.
    pub fn degrees(&self) -> Option<(f64, f64)> {
        let span = self.last - self.first;
        let counts = self.first >= 0.0 && span + 1.0 == self.columns.len() as f64;
        let are_angles = self.stem.is_empty() && !counts && span <= 360.0;
        let are_radians = span < 6.3;
        let degrees = |angle: f64| if are_radians { angle.to_degrees().round() } else { angle };
        are_angles.then(|| (degrees(self.first), degrees(self.last)))
    }
}

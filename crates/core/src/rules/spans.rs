//! Sets of values, as ranges of numbers. A bool or a choice counts by its position.

use smallvec::SmallVec;

/// Ranges that are in order, apart and not empty. Each holds its start, and not its end.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spans(SmallVec<[(f64, f64); 2]>);

impl Spans {
    pub fn all() -> Self {
        Self::between(f64::NEG_INFINITY, f64::INFINITY)
    }

    pub fn between(from: f64, below: f64) -> Self {
        Self::of([(from, below)])
    }

    pub fn positions(positions: impl IntoIterator<Item = usize>) -> Self {
        let mut positions = Vec::from_iter(positions);
        positions.sort_unstable();
        positions.dedup();
        Self::of(positions.into_iter().map(|at| (at as f64, at as f64 + 1.0)))
    }

    fn of(ranges: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self(ranges.into_iter().filter(|(from, below)| from < below).collect())
    }

    pub fn ranges(&self) -> &[(f64, f64)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_all(&self) -> bool {
        self.0[..] == [(f64::NEG_INFINITY, f64::INFINITY)]
    }

    /// The ranges that end after `value`.
    fn past(&self, value: f64) -> &[(f64, f64)] {
        &self.0[self.0.partition_point(|&(_, below)| below <= value)..]
    }

    pub fn contains(&self, value: f64) -> bool {
        self.past(value).first().is_some_and(|&(from, _)| from <= value)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let reaches = |&(from, below): &(f64, f64)| {
            other.past(from).first().is_some_and(|&(start, _)| start < below)
        };
        self.0.iter().any(reaches)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self::of(self.0.iter().flat_map(|&(from, below)| {
            let overlapping = other.past(from).iter().take_while(move |(start, _)| *start < below);
            overlapping.map(move |&(start, end)| (start.max(from), end.min(below)))
        }))
    }

    pub fn complement(&self) -> Self {
        let starts = [f64::NEG_INFINITY].into_iter().chain(self.0.iter().map(|range| range.1));
        let ends = self.0.iter().map(|range| range.0).chain([f64::INFINITY]);
        Self::of(starts.zip(ends))
    }
}

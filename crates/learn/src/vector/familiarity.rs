//! Whether a vector is like those that were taught. A classifier is as sure of a kind of thing that
//! it has never seen as of any other, so its beliefs cannot tell.

use super::points::{Points, squared_distance};

/// A vector is familiar if a lesson is as near to it as this share of lessons have another.
const SHARE: f32 = 0.9;
/// So many lessons are enough to measure that on.
const MOST_MEASURED: usize = 128;

#[derive(Debug)]
pub(super) struct Familiarity {
    squared_reach: f32,
}

impl Familiarity {
    pub fn of(points: &Points) -> Self {
        let to_another = |point| {
            let distances = points.iter().map(|other| squared_distance(point, other));
            distances.filter(|distance| *distance > 0.0).reduce(f32::min).unwrap_or(0.0)
        };
        let mut distances = Vec::from_iter(points.iter().take(MOST_MEASURED).map(to_another));
        distances.sort_unstable_by(f32::total_cmp);
        Self { squared_reach: distances[((distances.len() - 1) as f32 * SHARE) as usize] }
    }

    pub fn knows(&self, points: &Points, point: &[f32]) -> bool {
        points.iter().any(|other| squared_distance(point, other) <= self.squared_reach)
    }
}

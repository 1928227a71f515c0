//! Linear directions that part pairs of classes, so that one cut can follow an oblique boundary.

use std::cmp::Reverse;

use super::separator;
use crate::Examples;
use crate::span::{Span, scaled};

/// Every pair of six classes. With more classes, the pairs with most examples get a direction.
const MOST_DIRECTIONS: usize = 15;
/// A direction is fitted to at most this many examples of each class.
const MOST_EXAMPLES: usize = 256;
/// A direction is fitted over at most this many columns, since the cost grows with their square.
const MOST_COLUMNS: usize = 32;

/// A weighted sum of scaled columns.
#[derive(Debug)]
pub(super) struct Direction {
    weights: Vec<(usize, f64)>,
}

/// How one column varies over the examples of two classes.
struct Spread {
    column: usize,
    mean: f64,
    deviation: f64,
    /// The distance between the classes' means, in deviations.
    contrast: f64,
}

pub(super) fn between_classes(examples: &Examples, spans: &[Span]) -> Vec<Direction> {
    let mut classes = examples.by_class();
    classes.retain(|members| members.len() > 1);
    classes.sort_by_key(|members| Reverse(members.len()));
    let position = |&member: &usize| scaled(spans, examples.row(member)).collect();
    let samples: Vec<Vec<Vec<f64>>> = classes
        .iter()
        .take(MOST_DIRECTIONS)
        .map(|members| members.iter().take(MOST_EXAMPLES).map(position).collect())
        .collect();
    let pairs = (0..samples.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .take(MOST_DIRECTIONS)
        .filter_map(|(first, second)| Direction::fit(&samples[first], &samples[second]))
        .collect()
}

impl Direction {
    /// Nothing if the classes are best parted by one column, which the trees have already.
    fn fit(first: &[Vec<f64>], second: &[Vec<f64>]) -> Option<Self> {
        let mut spreads: Vec<_> =
            (0..first[0].len()).filter_map(|column| Spread::of(column, first, second)).collect();
        spreads.sort_by(|a, b| b.contrast.total_cmp(&a.contrast));
        spreads.truncate(MOST_COLUMNS);

        let mut points = Vec::new();
        for (rows, side) in [(first, 1.0), (second, -1.0)] {
            for row in rows {
                let standard = spreads.iter().map(|it| (row[it.column] - it.mean) / it.deviation);
                points.extend(standard.chain([1.0]).map(|value| value * side));
            }
        }
        let weights: Vec<_> = spreads
            .iter()
            .zip(separator::fit(&points, spreads.len() + 1))
            .filter(|(_, weight)| *weight != 0.0)
            .map(|(spread, weight)| (spread.column, weight / spread.deviation))
            .collect();
        (weights.len() > 1).then_some(Self { weights })
    }

    pub(super) fn project(&self, position: &[f64]) -> f64 {
        self.weights.iter().map(|&(column, weight)| position[column] * weight).sum()
    }
}

impl Spread {
    /// Nothing if the column hardly varies.
    fn of(column: usize, first: &[Vec<f64>], second: &[Vec<f64>]) -> Option<Self> {
        let sum = |rows: &[Vec<f64>]| rows.iter().map(|row| row[column]).sum::<f64>();
        let (first_sum, second_sum) = (sum(first), sum(second));
        let count = (first.len() + second.len()) as f64;
        let mean = (first_sum + second_sum) / count;
        let offsets = first.iter().chain(second).map(|row| row[column] - mean);
        let deviation = (offsets.map(|offset| offset * offset).sum::<f64>() / count).sqrt();
        let gap = first_sum / first.len() as f64 - second_sum / second.len() as f64;
        (deviation > 1e-12).then(|| Self {
            column,
            mean,
            deviation,
            contrast: gap.abs() / deviation,
        })
    }
}

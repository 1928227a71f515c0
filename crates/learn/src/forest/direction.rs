//! Linear directions that part pairs of classes, so that one cut can follow an oblique boundary.

use std::cmp::Reverse;

use super::separator;
use crate::Examples;
use crate::span::{Span, scaled};

/// Only this many classes, those with most examples, get directions.
const MOST_CLASSES: usize = 6;
const MOST_DIRECTIONS: usize = MOST_CLASSES * (MOST_CLASSES - 1) / 2;
/// A direction is fitted to at most this many examples of each class.
const MOST_EXAMPLES: usize = 256;
/// A direction is fitted over at most this many columns, since the cost grows with their square.
const MOST_COLUMNS: usize = 32;
/// How many examples each class needs for each nat of freedom in choosing a direction's columns.
const EXAMPLES_PER_FREEDOM: f64 = 3.0;
/// And how many for each of its weights.
const EXAMPLES_PER_TERM: f64 = 5.0;

/// A number for each direction, and one to spare so that they fill whole vector registers.
type PerDirection = [f64; MOST_DIRECTIONS + 1];

/// Weighted sums of scaled columns.
#[derive(Debug)]
pub(super) struct Directions {
    count: usize,
    terms: Vec<Term>,
}

/// A column that counts in some direction.
#[derive(Debug)]
struct Term {
    column: usize,
    span: Span,
    weights: PerDirection,
}

/// How one column varies over the examples of two classes.
struct Spread {
    column: usize,
    mean: f64,
    deviation: f64,
    /// The distance between the classes' means, in deviations.
    contrast: f64,
}

impl Directions {
    pub(super) fn between_classes(examples: &Examples, spans: &[Span]) -> Self {
        let mut classes = examples.by_class();
        classes.retain(|members| members.len() > 1);
        classes.sort_by_key(|members| Reverse(members.len()));
        let position = |&member: &usize| scaled(spans, examples.row(member)).collect();
        let samples: Vec<Vec<Vec<f64>>> = classes
            .iter()
            .take(MOST_CLASSES)
            .map(|members| members.iter().take(MOST_EXAMPLES).map(position).collect())
            .collect();

        let term = |(column, &span)| Term { column, span, weights: PerDirection::default() };
        let mut terms: Vec<_> = spans.iter().enumerate().map(term).collect();
        let mut count = 0;
        for (at, second) in samples.iter().enumerate() {
            for weights in samples[..at].iter().filter_map(|first| direction(first, second)) {
                weights.iter().for_each(|&(column, weight)| terms[column].weights[count] = weight);
                count += 1;
            }
        }
        terms.retain(|term| term.weights != PerDirection::default());
        Self { count, terms }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// How many columns count in each direction.
    pub(super) fn term_counts(&self) -> impl Iterator<Item = usize> {
        (0..self.count).map(|at| self.terms.iter().filter(|term| term.weights[at] != 0.0).count())
    }

    /// How far along each direction a row lies.
    pub(super) fn project(&self, row: &[f64]) -> PerDirection {
        match self.count {
            0..=2 => self.project_first::<2>(row),
            3..=6 => self.project_first::<6>(row),
            _ => self.project_first::<{ MOST_DIRECTIONS + 1 }>(row),
        }
    }

    /// With a fixed count, the sums stay in registers.
    fn project_first<const COUNT: usize>(&self, row: &[f64]) -> PerDirection {
        let mut sums = PerDirection::default();
        for term in &self.terms {
            let position = term.span.scale(row[term.column]);
            let weighted = sums[..COUNT].iter_mut().zip(&term.weights);
            weighted.for_each(|(sum, weight)| *sum += position * weight);
        }
        sums
    }
}

/// Columns and their weights. Nothing if one column parts the classes best: the trees have that.
fn direction(first: &[Vec<f64>], second: &[Vec<f64>]) -> Option<Vec<(usize, f64)>> {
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
    // A few of many columns can part any small sample, by chance.
    let terms = weights.len() as f64;
    let freedom = terms * libm::log(first[0].len() as f64 / terms);
    let needed = (EXAMPLES_PER_FREEDOM * freedom).max(EXAMPLES_PER_TERM * terms);
    let is_supported = first.len().min(second.len()) as f64 >= needed;
    (weights.len() > 1 && is_supported).then_some(weights)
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

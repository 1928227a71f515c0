//! The classifier of Chernova and Veloso's "Interactive Policy Learning through Confidence-Based
//! Autonomy": a Gaussian mixture per class, a distance threshold, and a confidence threshold for
//! each decision boundary.

mod boundaries;
mod gaussians;
mod model;

use self::boundaries::Boundaries;
use self::model::Model;
use crate::canonical::Order;
use crate::classifier::Row;
use crate::span::{Span, scaled, squared_distance};
use crate::{Classifier, Examples, Opinion};

/// A row is novel at this many times the examples' mean distance to their nearest neighbour.
const REACH_IN_SPACINGS: f64 = 3.0;
/// That mean is taken over at most this many examples, which keeps its cost linear.
const SPACING_SAMPLE: usize = 128;

/// A Gaussian mixture per class, which works out its own thresholds.
#[derive(Debug)]
pub struct Mixture {
    order: Order,
    spans: Vec<Span>,
    /// The examples with every column scaled to its span, so that units do not matter.
    positions: Examples,
    squared_reach: f64,
    model: Model,
    boundaries: Boundaries,
}

impl Mixture {
    /// Fits a mixture. Panics if there are no examples.
    pub fn fit(examples: &Examples) -> Self {
        let (order, examples) = Order::of(examples);
        let spans = Span::of_columns(&examples);
        let mut positions = Examples::new(examples.width(), examples.class_count());
        for (row, &class) in examples.rows().zip(examples.classes()) {
            positions.push(&scaled(&spans, row).collect::<Row>(), class);
        }
        let reach = REACH_IN_SPACINGS * spacing(&positions);
        let model = Model::fit(&positions, &positions.by_class());
        let boundaries = Boundaries::fit(&positions);
        Self { order, spans, positions, squared_reach: reach * reach, model, boundaries }
    }

    fn position(&self, row: &[f64]) -> Row {
        scaled(&self.spans, &self.order.arrange(row)).collect()
    }
}

impl Classifier for Mixture {
    fn opinion(&self, row: &[f64]) -> Opinion {
        let position = self.position(row);
        let support = self.model.support(&position);
        let near = |other| squared_distance(&position, other) <= self.squared_reach;
        let novel = !self.positions.rows().any(near);
        let threshold = self.boundaries.threshold(&support);
        Opinion { support, novel, threshold }
    }

    /// The nearest examples.
    fn behind(&self, row: &[f64], limit: usize) -> Vec<usize> {
        let position = self.position(row);
        let distances = self.positions.rows().map(|other| squared_distance(&position, other));
        let mut ranked: Vec<_> = distances.enumerate().collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranked.iter().take(limit).map(|&(example, _)| self.order.origin(example)).collect()
    }
}

/// The mean distance from an example to the nearest one that differs from it, or 0 if none does.
/// Repeats are passed over, or teaching a state twice would make all others look farther away.
fn spacing(positions: &Examples) -> f64 {
    let nearest = |row| {
        let distances = positions.rows().map(|other| squared_distance(row, other));
        distances.filter(|&distance| distance > 0.0).min_by(f64::total_cmp).map_or(0.0, f64::sqrt)
    };
    let count = positions.len().min(SPACING_SAMPLE);
    let sample = (0..count).map(|step| positions.row(step * (positions.len() / count)));
    sample.map(nearest).sum::<f64>() / count as f64
}

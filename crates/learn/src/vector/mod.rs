//! Learning from a vector, such as a model makes of a picture. No one of its components means
//! anything, so trees would need very many lessons.

mod axes;
mod familiarity;
mod linear;
mod points;

use self::axes::Axes;
use self::familiarity::Familiarity;
use self::linear::Linear;
use self::points::{Points, squared_distance};
use crate::canonical::Order;
use crate::classifier::{Row, Support};
use crate::{Classifier, Examples, Method, Opinion};

/// What a step of the logarithm of a vector's length weighs, beside its direction.
const LENGTH_WEIGHT: f64 = 0.5;
/// The beliefs that the other columns are learned with come from fits that each lack one part.
const PARTS: usize = 3;

/// A vector as a learner takes it: its direction, and then one number for its length. The length
/// counts for little unless it is out of the ordinary.
pub fn direction_and_length(
    vector: impl Iterator<Item = f64> + Clone,
) -> impl Iterator<Item = f64> {
    let length = vector.clone().map(|value| value * value).sum::<f64>().sqrt().max(1e-9);
    vector.map(move |value| value / length).chain([LENGTH_WEIGHT * libm::log(length)])
}

/// A linear classifier of the last columns. If there are others too, another learner decides from
/// those and from what the first makes of the vector.
pub(crate) struct VectorClassifier {
    /// How many columns come before the vector.
    others: usize,
    /// Where each point stood among the examples.
    origins: Vec<usize>,
    points: Points,
    linear: Linear,
    familiarity: Familiarity,
    combined: Option<(Axes, Box<dyn Classifier>)>,
}

impl VectorClassifier {
    pub fn fit(examples: &Examples, components: usize, method: Method) -> Self {
        let others = examples.width() - components;
        let origins = Order::rows_of(examples);
        let points =
            Points::new(&Vec::from_iter(origins.iter().map(|&at| &examples.row(at)[others..])));
        let classes = Vec::from_iter(origins.iter().map(|&at| examples.classes()[at]));
        let labelled = Vec::from_iter(points.iter().zip(classes.iter().copied()));
        let fit = |some: &[_]| Linear::fit(some, components, examples.class_count());
        let first = &examples.row(0)[..others];
        let combined = examples.rows().any(|row| row[..others] != *first).then(|| {
            // A fit is right about its own examples, which would hide that the others matter.
            let without = |part| {
                let kept = labelled.iter().enumerate().filter(|(at, _)| at % PARTS != part);
                fit(&Vec::from_iter(kept.map(|(_, example)| *example)))
            };
            let parts: [Linear; PARTS] = std::array::from_fn(without);
            let axes = Axes::of(&points);
            let width = others + examples.class_count() + axes.count();
            let mut rows = Examples::new(width, examples.class_count());
            rows.details = examples.details;
            for (at, &(point, class)) in labelled.iter().enumerate() {
                let beliefs = parts[at % PARTS].beliefs(point);
                let others = &examples.row(origins[at])[..others];
                rows.push(&combine(others, &beliefs, &axes, point), class);
            }
            (axes, method.fit(&rows))
        });
        let linear = fit(&labelled);
        let familiarity = Familiarity::of(&points, classes, examples.class_count());
        Self { others, origins, linear, familiarity, combined, points }
    }
}

fn combine(others: &[f64], beliefs: &Support, axes: &Axes, point: &[f32]) -> Row {
    let of_vector = beliefs.iter().copied().chain(axes.project(point)).map(f64::from);
    others.iter().copied().chain(of_vector).collect()
}

impl Classifier for VectorClassifier {
    fn opinion(&self, row: &[f64]) -> Opinion {
        let (others, vector) = row.split_at(self.others);
        let point = self.points.place(vector);
        let support = self.linear.beliefs(&point);
        let mut opinion = match &self.combined {
            Some((axes, classifier)) => {
                classifier.opinion(&combine(others, &support, axes, &point))
            }
            None => Opinion { support, novel: false, threshold: None },
        };
        opinion.novel |= !self.familiarity.knows(&self.points, &point);
        opinion
    }

    /// The examples with the nearest vectors.
    fn behind(&self, row: &[f64], limit: usize) -> Vec<usize> {
        let point = self.points.place(&row[self.others..]);
        let distances = self.points.iter().map(|other| squared_distance(&point, other));
        let mut ranked = Vec::from_iter(distances.zip(&self.origins));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(limit).map(|(_, origin)| *origin).collect()
    }

    fn prepare(&self) {
        self.combined.iter().for_each(|(_, classifier)| classifier.prepare());
    }
}

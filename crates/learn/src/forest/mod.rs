//! The default learner: randomised trees that vote.

mod cut;
mod direction;
mod grown;
mod inputs;
mod reach;
mod sample;
mod separator;
mod sweep;
mod tree;
mod trial;
mod weights;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use smallvec::{SmallVec, smallvec};

use self::direction::Directions;
use self::grown::Grown;
use self::inputs::Inputs;
use self::reach::Reach;
use self::tree::{Grower, TREES};
use crate::canonical::Order;
use crate::classifier::Row;
use crate::span::{Span, scaled, squared_distance};
use crate::{Classifier, Examples, Opinion};

/// Growing whole trees costs about as much as growing one row's branches this many times.
const OPINIONS_BEFORE_GROWING: u32 = 8;

/// Fully grown trees over the columns and over linear directions that part pairs of classes.
///
/// A forest is often replaced after judging a single row, so its first few opinions grow only the
/// branches that they need. The opinions are the same either way.
#[derive(Debug)]
pub struct Forest {
    order: Order,
    spans: Vec<Span>,
    directions: Directions,
    reaches: Vec<Reach>,
    inputs: Inputs,
    weights: Vec<f64>,
    early_opinions: AtomicU32,
    grown: OnceLock<Grown>,
}

impl Forest {
    /// Fits a forest. Panics if there are no examples.
    pub fn fit(examples: &Examples) -> Self {
        let (order, examples) = Order::of(examples);
        let spans = Span::of_columns(&examples);
        let directions = Directions::between_classes(&examples, &spans);
        let inputs = Inputs::new(&examples, &directions);
        let reach = |(column, &span)| Reach::of(inputs.values(column), span);
        Self {
            reaches: spans.iter().enumerate().map(reach).collect(),
            weights: weights::of(&inputs),
            order,
            spans,
            directions,
            inputs,
            early_opinions: AtomicU32::new(0),
            grown: OnceLock::new(),
        }
    }

    /// A row as the trees see it.
    fn read(&self, row: &[f64]) -> Row {
        let mut inputs = self.order.arrange(row);
        let projections = self.directions.project(&inputs);
        inputs.extend_from_slice(&projections[..self.directions.count()]);
        inputs
    }

    /// The whole trees, once they are worth having.
    fn grown(&self) -> Option<&Grown> {
        if self.grown.get().is_none()
            && self.early_opinions.fetch_add(1, Ordering::Relaxed) >= OPINIONS_BEFORE_GROWING
        {
            self.prepare();
        }
        self.grown.get()
    }
}

impl Classifier for Forest {
    fn opinion(&self, row: &[f64]) -> Opinion {
        let inputs = self.read(row);
        let mut support: SmallVec<[f32; 8]> = smallvec![0.0; self.inputs.class_count()];
        if let Some(grown) = self.grown() {
            grown.votes(&inputs).for_each(|vote| vote.add_to(&mut support));
        } else {
            let mut grower = Grower::new(&self.inputs, &self.weights);
            for tree in 0..TREES {
                let leaf = grower.leaf(tree, &inputs);
                self.inputs.votes(&leaf).for_each(|vote| vote.add_to(&mut support));
            }
        }
        support.iter_mut().for_each(|share| *share /= TREES as f32);
        let novel = self.reaches.iter().zip(&inputs).any(|(reach, &value)| !reach.contains(value));
        Opinion { support, novel, threshold: None }
    }

    /// The examples that cast most of the row's votes, and of equals the nearest.
    fn behind(&self, row: &[f64], limit: usize) -> Vec<usize> {
        let inputs = self.read(row);
        let position: Row = scaled(&self.spans, &inputs).collect();
        let mut grower = Grower::new(&self.inputs, &self.weights);
        let mut shares = BTreeMap::<u32, f64>::new();
        for tree in 0..TREES {
            let leaf = grower.leaf(tree, &inputs);
            for &example in &leaf {
                *shares.entry(example).or_default() += 1.0 / leaf.len() as f64;
            }
        }
        let distance = |example: u32| {
            let other: Row = scaled(&self.spans, self.inputs.row(example)).collect();
            squared_distance(&position, &other)
        };
        let mut ranked: Vec<_> = shares
            .into_iter()
            .map(|(example, share)| (example, share, distance(example)))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.2.total_cmp(&b.2)));
        ranked
            .iter()
            .take(limit)
            .map(|&(example, ..)| self.order.origin(example as usize))
            .collect()
    }

    fn prepare(&self) {
        self.grown.get_or_init(|| Grown::new(&self.inputs, &self.weights));
    }
}

//! The default learner: randomised trees that vote.

mod cut;
mod direction;
mod effort;
mod ensemble;
mod flat;
mod inputs;
mod mode;
mod pilot;
mod probe;
mod sample;
mod separator;
mod sweep;
mod switch;
mod tree;

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use self::mode::Mode;
use self::tree::TREES;
use crate::canonical::Order;
use crate::classifier::Row;
use crate::span::{Span, scaled, squared_distance};
use crate::{Classifier, Examples, Opinion};

/// Fully grown trees over the columns and over linear directions that part pairs of classes. Where
/// flags decide which numbers matter, each of their settings has trees of its own.
#[derive(Debug)]
pub struct Forest {
    order: Order,
    spans: Vec<Span>,
    all: Mode,
}

impl Forest {
    /// Fits a forest. Panics if there are no examples.
    pub fn fit(examples: &Examples) -> Self {
        let (order, examples) = Order::of(examples);
        let spans = Span::of_columns(&examples);
        let all = Mode::of_all(&examples, &spans);
        Self { order, spans, all }
    }
}

impl Classifier for Forest {
    fn opinion(&self, row: &[f64]) -> Opinion {
        let mut row = self.order.arrange(row);
        let ensemble = &self.all.of(&row).ensemble;
        ensemble.extend(&mut row);
        let mut support: SmallVec<[f32; 8]> = smallvec![0.0; ensemble.inputs().class_count()];
        ensemble.vote(&row, &mut support);
        support.iter_mut().for_each(|share| *share /= TREES as f32);
        Opinion { support, novel: false, threshold: None }
    }

    /// The examples that cast most of the row's votes, and of equals the nearest.
    fn behind(&self, row: &[f64], limit: usize) -> Vec<usize> {
        let mut row = self.order.arrange(row);
        let position: Row = scaled(&self.spans, &row).collect();
        let Mode { ensemble, members, .. } = self.all.of(&row);
        ensemble.extend(&mut row);
        let mut shares = BTreeMap::<u32, f64>::new();
        for leaf in ensemble.leaves(&row) {
            for &example in &leaf {
                *shares.entry(example).or_default() += 1.0 / leaf.len() as f64;
            }
        }
        let distance = |example: u32| {
            let other: Row = scaled(&self.spans, ensemble.inputs().row(example)).collect();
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
            .map(|&(example, ..)| self.order.origin(members[example as usize]))
            .collect()
    }

    fn prepare(&self) {
        self.all.prepare();
    }
}

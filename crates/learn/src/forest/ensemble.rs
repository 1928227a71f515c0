//! One set of trees, with the directions and weights that were fitted for them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::direction::Directions;
use super::effort::Effort;
use super::flat::FlatTrees;
use super::inputs::Inputs;
use super::pilot::PilotFindings;
use super::tree::{Grower, TREES};
use crate::Examples;
use crate::classifier::Row;
use crate::span::Span;

/// Growing whole trees costs about as much as growing one row's branches this many times.
const OPINIONS_BEFORE_GROWING: u32 = 8;

/// An ensemble is often replaced after judging a single row, so its first few opinions grow only the
/// branches that they need. The opinions are the same either way.
#[derive(Debug)]
pub(super) struct Ensemble {
    directions: Directions,
    inputs: Inputs,
    pilots: PilotFindings,
    early_opinions: AtomicU32,
    grown: OnceLock<FlatTrees>,
}

impl Ensemble {
    pub(super) fn fit(examples: &Examples, spans: &[Span], effort: Effort) -> Self {
        let directions = Directions::between_classes(examples, spans);
        let inputs = Inputs::new(examples, &directions, effort);
        Self {
            pilots: PilotFindings::of(&inputs, &directions),
            directions,
            inputs,
            early_opinions: AtomicU32::new(0),
            grown: OnceLock::new(),
        }
    }

    pub(super) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// How much it takes to explain the examples, in cuts.
    pub(super) fn complexity(&self) -> f64 {
        self.pilots.complexity
    }

    /// Adds the directions to a row's columns, which makes it a row as the trees see it.
    pub(super) fn extend(&self, row: &mut Row) {
        if self.directions.count() > 0 {
            let projections = self.directions.project(row);
            row.extend_from_slice(&projections[..self.directions.count()]);
        }
    }

    /// Adds each tree's vote to `support`.
    pub(super) fn vote(&self, row: &[f64], support: &mut [f32]) {
        if self.grown.get().is_none()
            && self.early_opinions.fetch_add(1, Ordering::Relaxed) >= OPINIONS_BEFORE_GROWING
        {
            self.prepare();
        }
        match self.grown.get() {
            Some(grown) => grown.vote(row, support),
            None => {
                let votes = self.leaves(row).flat_map(|leaf| self.inputs.votes(&leaf));
                votes.for_each(|vote| vote.add_to(support));
            }
        }
    }

    /// The examples in the leaf that a row reaches, tree by tree.
    pub(super) fn leaves(&self, row: &[f64]) -> impl Iterator<Item = Vec<u32>> {
        let mut grower = Grower::new(&self.inputs, &self.pilots.weights);
        (0..TREES).map(move |tree| grower.leaf(tree, row))
    }

    pub(super) fn prepare(&self) {
        self.grown.get_or_init(|| FlatTrees::new(&self.inputs, &self.pilots.weights));
    }
}

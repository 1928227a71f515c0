//! Bayes' rule over one mixture per class.

use smallvec::{SmallVec, smallvec};

use super::gaussians::{Gaussians, normalise};
use crate::Examples;
use crate::classifier::Row;

/// A class's mixture is fitted to at most this many of its examples.
const MOST_EXAMPLES: usize = 512;

#[derive(Debug)]
struct Taught {
    class: usize,
    log_prior: f64,
    gaussians: Gaussians,
}

#[derive(Debug)]
pub(super) struct Model {
    class_count: usize,
    taught: Vec<Taught>,
}

impl Model {
    /// Fits to the rows that `by_class` lists.
    pub(super) fn fit(positions: &Examples, by_class: &[Vec<usize>]) -> Self {
        let classes = by_class.iter().enumerate().filter(|(_, members)| !members.is_empty());
        let taught = classes.map(|(class, members)| {
            let count = members.len().min(MOST_EXAMPLES);
            let sample = (0..count).map(|step| members[step * (members.len() / count)]);
            let points: Vec<_> = sample.map(|member| positions.row(member)).collect();
            let log_prior = libm::log(members.len() as f64);
            Taught { class, log_prior, gaussians: Gaussians::fit(&points) }
        });
        Self { class_count: by_class.len(), taught: taught.collect() }
    }

    /// The probability of each class at a position.
    pub(super) fn support(&self, position: &[f64]) -> SmallVec<[f32; 8]> {
        let log_joint = |it: &Taught| it.log_prior + it.gaussians.log_density(position);
        let mut shares: Row = self.taught.iter().map(log_joint).collect();
        normalise(&mut shares);
        let mut support = smallvec![0.0; self.class_count];
        for (taught, share) in self.taught.iter().zip(shares) {
            support[taught.class] = share as f32;
        }
        support
    }
}

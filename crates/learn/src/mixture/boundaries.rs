//! A confidence threshold for each decision boundary, from the mistakes made on held-out examples.

use std::collections::BTreeMap;

use super::model::Model;
use crate::Examples;

/// One example in this many, of each class, is held out.
const HOLD_OUT_EVERY: usize = 3;
/// At most this many held-out examples are judged, of each class.
const MOST_HELD_OUT: usize = 512;

/// Where one class is the likeliest and another comes second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Boundary {
    first: usize,
    second: usize,
}

#[derive(Debug)]
pub(super) struct Boundaries {
    thresholds: BTreeMap<Boundary, f32>,
}

impl Boundaries {
    pub(super) fn fit(positions: &Examples) -> Self {
        let mut kept = positions.by_class();
        let mut held_out = Vec::new();
        for members in &mut kept {
            let count = (members.len() / HOLD_OUT_EVERY).min(MOST_HELD_OUT);
            held_out.extend(members.drain(..count));
        }
        let model = Model::fit(positions, &kept);

        let mut mistakes = BTreeMap::<Boundary, Vec<f32>>::new();
        for example in held_out {
            let support = model.support(positions.row(example));
            if let Some(boundary) = Boundary::of(&support) {
                let confidences = mistakes.entry(boundary).or_default();
                if boundary.first != positions.classes()[example] {
                    confidences.push(support[boundary.first]);
                }
            }
        }
        let mean = |values: Vec<f32>| values.iter().sum::<f32>() / values.len().max(1) as f32;
        Self { thresholds: mistakes.into_iter().map(|(at, wrong)| (at, mean(wrong))).collect() }
    }

    /// Zero at a boundary with no mistakes, and nothing at one that no held-out example tested.
    pub(super) fn threshold(&self, support: &[f32]) -> Option<f32> {
        self.thresholds.get(&Boundary::of(support)?).copied()
    }
}

impl Boundary {
    fn of(support: &[f32]) -> Option<Self> {
        let likeliest_but = |excluded: Option<usize>| {
            let classes = (0..support.len()).filter(|&class| Some(class) != excluded);
            classes.max_by(|&a, &b| support[a].total_cmp(&support[b]))
        };
        let first = likeliest_but(None)?;
        Some(Self { first, second: likeliest_but(Some(first))? })
    }
}

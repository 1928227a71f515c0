//! The examples as the trees see them.

use std::ops::Range;

use super::direction::Directions;
use super::effort::{Effort, is_flag};
use crate::Examples;

/// A leaf's belief in one class.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    class: u32,
    share: f32,
}

impl Vote {
    pub(super) fn share(self) -> f32 {
        self.share
    }

    /// A 1 in the byte of its class, so that one addition counts it. 0 if the vote is a fraction,
    /// or its class has no byte.
    pub(super) fn tally(self) -> u64 {
        if self.share == 1.0 && self.class < 8 { 1 << (8 * self.class) } else { 0 }
    }

    pub(super) fn add_to(self, support: &mut [f32]) {
        support[self.class as usize] += self.share;
    }
}

/// Every example's value of each input: first the columns, then the directions.
#[derive(Debug)]
pub(super) struct Inputs {
    /// By example, for trying cuts.
    rows: Vec<f64>,
    /// The same by input, for parting a node.
    values: Vec<Vec<f64>>,
    column_count: usize,
    details: usize,
    effort: Effort,
    classes: Vec<u32>,
    class_count: usize,
}

impl Inputs {
    pub(super) fn new(examples: &Examples, directions: &Directions, effort: Effort) -> Self {
        let count = examples.width() + directions.count();
        let mut rows = Vec::with_capacity(count * examples.len());
        let mut values: Vec<_> = (0..count).map(|_| Vec::with_capacity(examples.len())).collect();
        for row in examples.rows() {
            let start = rows.len();
            rows.extend_from_slice(row);
            rows.extend_from_slice(&directions.project(row)[..directions.count()]);
            values.iter_mut().zip(&rows[start..]).for_each(|(input, &value)| input.push(value));
        }
        let classes = examples.classes().iter().map(|&class| class as u32).collect();
        Self {
            effort,
            rows,
            values,
            column_count: examples.width(),
            details: examples.details,
            classes,
            class_count: examples.class_count(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    /// How many say something of their own, which details hardly do.
    pub(super) fn distinct_count(&self) -> usize {
        self.count() - self.details
    }

    pub(super) fn is_direction(&self, input: usize) -> bool {
        input >= self.column_count
    }

    pub(super) fn is_flag(&self, input: usize) -> bool {
        is_flag(self.values(input).iter().copied())
    }

    pub(super) fn effort(&self) -> Effort {
        self.effort
    }

    pub(super) fn row(&self, example: u32) -> &[f64] {
        &self.rows[example as usize * self.count()..][..self.count()]
    }

    pub(super) fn values(&self, input: usize) -> &[f64] {
        &self.values[input]
    }

    pub(super) fn class_count(&self) -> usize {
        self.class_count
    }

    pub(super) fn class(&self, example: u32) -> usize {
        self.classes[example as usize] as usize
    }

    pub(super) fn examples(&self) -> Range<u32> {
        0..self.classes.len() as u32
    }

    /// Each class's share of a leaf. Only examples that contradict each other make more than one.
    pub(super) fn votes(&self, leaf: &[u32]) -> impl Iterator<Item = Vote> + use<> {
        let mut counts = smallvec::SmallVec::<[(u32, u32); 4]>::new();
        for &example in leaf {
            let class = self.classes[example as usize];
            match counts.iter_mut().find(|(counted, _)| *counted == class) {
                Some((_, count)) => *count += 1,
                None => counts.push((class, 1)),
            }
        }
        let total = leaf.len() as f32;
        counts.into_iter().map(move |(class, count)| Vote { class, share: count as f32 / total })
    }
}

//! The examples as the trees see them.

use super::direction::Direction;
use crate::Examples;
use crate::classifier::Row;
use crate::span::{Span, scaled};

/// A leaf's belief in one class.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    class: u32,
    share: f32,
}

impl Vote {
    pub(super) fn add_to(self, support: &mut [f32]) {
        support[self.class as usize] += self.share;
    }
}

/// Every example's value of each input: first the columns, then the directions.
#[derive(Debug)]
pub(super) struct Inputs {
    values: Vec<Vec<f64>>,
    column_count: usize,
    classes: Vec<u32>,
    class_count: usize,
}

impl Inputs {
    pub(super) fn new(examples: &Examples, spans: &[Span], directions: &[Direction]) -> Self {
        let count = examples.width() + directions.len();
        let mut values: Vec<_> = (0..count).map(|_| Vec::with_capacity(examples.len())).collect();
        for row in examples.rows() {
            let position: Row = scaled(spans, row).collect();
            let projections = directions.iter().map(|direction| direction.project(&position));
            for (input, value) in values.iter_mut().zip(row.iter().copied().chain(projections)) {
                input.push(value);
            }
        }
        let classes = examples.classes().iter().map(|&class| class as u32).collect();
        Self {
            values,
            column_count: examples.width(),
            classes,
            class_count: examples.class_count(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn is_direction(&self, input: usize) -> bool {
        input >= self.column_count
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

    pub(super) fn examples(&self) -> Vec<u32> {
        (0..self.classes.len() as u32).collect()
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

//! Turns lessons into the rows and classes that a classifier takes.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::smallvec;

use crate::classifier::{Row, Support};
use crate::training::Actions;
use crate::{Column, Examples, Training};

/// The most values of all choices together that get an input of their own. The rarest go without,
/// since a value that few lessons have cannot show what it means.
const MOST_INDICATORS: usize = 256;

/// A choice becomes one input for each value, and each set of right actions becomes a class.
#[derive(Debug)]
pub(crate) struct Encoding {
    /// For each choice, the values that have an input, in rising order.
    indicators: Vec<Option<Vec<f64>>>,
    classes: Vec<Actions>,
    action_count: usize,
}

impl Encoding {
    pub fn new(training: &Training) -> Self {
        let counts_in = |(at, column): (usize, &Column)| {
            (*column == Column::Choice).then(|| count_values(training.values(at)))
        };
        let counts: Vec<_> = training.columns.iter().enumerate().map(counts_in).collect();
        let mut all: Vec<_> = counts.iter().flatten().flat_map(BTreeMap::values).collect();
        all.sort_unstable_by(|a, b| b.cmp(a));
        // Equally common values stay or go together, so that their order cannot matter.
        let too_rare = all.get(MOST_INDICATORS).map_or(0, |count| **count);
        let common = |counts: &BTreeMap<u32, usize>| {
            let kept = counts.iter().filter(|(_, count)| **count > too_rare);
            kept.map(|(value, _)| f64::from(*value)).collect()
        };
        let classes = BTreeSet::from_iter(training.lessons.iter().map(|lesson| &lesson.actions));
        Self {
            indicators: counts.iter().map(|counts| counts.as_ref().map(common)).collect(),
            classes: classes.into_iter().cloned().collect(),
            action_count: training.action_count,
        }
    }

    pub fn examples(&self, training: &Training) -> Examples {
        let width = self.row(&training.lessons[0].row).len();
        let mut examples = Examples::new(width, self.classes.len());
        examples.details = training.columns.iter().filter(|it| **it == Column::Detail).count();
        for lesson in &training.lessons {
            let class = self.classes.partition_point(|class| *class < lesson.actions);
            examples.push(&self.row(&lesson.row), class);
        }
        examples
    }

    pub fn row(&self, values: &[f64]) -> Row {
        let mut row = Row::new();
        for (indicators, &value) in self.indicators.iter().zip(values) {
            match indicators {
                Some(known) => row.extend(known.iter().map(|&known| f64::from(known == value))),
                None => row.push(value),
            }
        }
        row
    }

    /// A class supports every action in it, so the border between {A} and {A, B} raises no doubt.
    pub fn support_by_action(&self, by_class: &[f32]) -> Support {
        let mut support: Support = smallvec![0.0; self.action_count];
        for (actions, share) in self.classes.iter().zip(by_class) {
            for &action in actions {
                let sum = &mut support[usize::from(action)];
                *sum = (*sum + share).min(1.0);
            }
        }
        support
    }
}

fn count_values(values: impl Iterator<Item = f64>) -> BTreeMap<u32, usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value as u32).or_default() += 1);
    counts
}

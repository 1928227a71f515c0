//! The examples by which a node's cut is chosen.

use super::inputs::Inputs;
use crate::rng::Rng;

/// A larger node is judged by this many of its examples, which keeps a fit's cost near linear.
/// Places in a sample, and labels, must fit in a byte.
const MOST_EXAMPLES: usize = 160;
const _: () = assert!(MOST_EXAMPLES <= UNLABELLED as usize);
const UNLABELLED: u8 = u8::MAX;

/// Some of a node's examples. Their classes are numbered from 0 as labels, so that classes that
/// are absent cost nothing.
pub(super) struct Sample<'a> {
    inputs: &'a Inputs,
    examples: Vec<u32>,
    labels: Vec<u8>,
    totals: Vec<u32>,
    label_of_class: Vec<u8>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(inputs: &'a Inputs) -> Self {
        let label_of_class = vec![UNLABELLED; inputs.class_count()];
        Self { inputs, examples: vec![], labels: vec![], totals: vec![], label_of_class }
    }

    /// Draws examples of at least two classes, if the node has them.
    pub(super) fn draw(&mut self, node: &[u32], rng: &mut Rng) -> Option<()> {
        let inputs = self.inputs;
        let first_class = inputs.class(node[0]);
        let unlike = *node.iter().find(|&&example| inputs.class(example) != first_class)?;
        self.examples.clear();
        if node.len() <= MOST_EXAMPLES {
            self.examples.extend_from_slice(node);
        } else {
            let stretch = node[rng.below(node.len())..].iter().chain(node);
            self.examples.extend([node[0], unlike].iter().chain(stretch).take(MOST_EXAMPLES));
        }

        self.labels.clear();
        self.totals.clear();
        for &example in &self.examples {
            let label = &mut self.label_of_class[inputs.class(example)];
            if *label == UNLABELLED {
                *label = self.totals.len() as u8;
                self.totals.push(0);
            }
            self.totals[usize::from(*label)] += 1;
            self.labels.push(*label);
        }
        for &example in &self.examples {
            self.label_of_class[inputs.class(example)] = UNLABELLED;
        }
        Some(())
    }

    pub(super) fn len(&self) -> usize {
        self.examples.len()
    }

    pub(super) fn examples(&self) -> &[u32] {
        &self.examples
    }

    pub(super) fn label(&self, place: usize) -> usize {
        self.labels[place].into()
    }

    /// How many examples have each label.
    pub(super) fn totals(&self) -> &[u32] {
        &self.totals
    }

    /// Each example's inputs and label.
    pub(super) fn rows(&self) -> impl Iterator<Item = (&[f64], usize)> {
        let labelled = self.examples.iter().zip(&self.labels);
        labelled.map(|(&example, &label)| (self.inputs.row(example), label.into()))
    }

    /// The inputs of two examples of different classes.
    pub(super) fn unlike_pair(&self, rng: &mut Rng) -> [&[f64]; 2] {
        let (first, mut second) = (rng.below(self.len()), rng.below(self.len()));
        while self.labels[first] == self.labels[second] {
            second = if second + 1 < self.len() { second + 1 } else { 0 };
        }
        [first, second].map(|place| self.inputs.row(self.examples[place]))
    }
}

//! How a tree branches. Each node is seeded by its path from the root, so a branch comes out the
//! same whether it is grown alone or with the rest of its tree.

use super::cut::{Cut, Cutter, Style};
use super::inputs::Inputs;
use crate::rng::{Rng, mix};

pub(super) const TREES: usize = 24;

/// A node's place in the forest.
#[derive(Clone, Copy)]
pub(super) struct Path {
    style: Style,
    seed: u64,
}

impl Path {
    pub(super) fn root(tree: usize) -> Self {
        let style = if tree < TREES / 2 { Style::Careful } else { Style::Rough };
        Self { style, seed: tree as u64 }
    }

    /// The root of a tree that has no vote.
    pub(super) fn pilot(pilot: usize) -> Self {
        Self { style: Style::Careful, seed: (TREES + pilot) as u64 }
    }

    pub(super) fn child(self, above: bool) -> Self {
        Self { seed: mix(self.seed, u64::from(above)), ..self }
    }
}

/// Splits nodes, with working space that is kept from one to the next.
pub(super) struct Grower<'a> {
    inputs: &'a Inputs,
    cutter: Cutter<'a>,
    above: Vec<u32>,
}

impl<'a> Grower<'a> {
    pub(super) fn new(inputs: &'a Inputs, weights: &'a [f64]) -> Self {
        Self { inputs, cutter: Cutter::new(inputs, weights), above: inputs.examples().collect() }
    }

    /// One for pilot trees, which must see every input to tell which matter.
    pub(super) fn for_pilots(inputs: &'a Inputs, weights: &'a [f64]) -> Self {
        let mut grower = Self::new(inputs, weights);
        grower.cutter.consider_all();
        grower
    }

    /// Cuts a node, moves the examples below the cut to the front and counts them. A leaf has no cut.
    pub(super) fn split(&mut self, path: Path, examples: &mut [u32]) -> Option<(Cut, usize)> {
        let cut = self.cutter.choose(examples, path.style, &mut Rng::new(path.seed))?;
        let values = self.inputs.values(cut.input);
        let (mut below, mut above) = (0, 0);
        for at in 0..examples.len() {
            // Writing to both sides spares a branch that could not be predicted.
            let example = examples[at];
            examples[below] = example;
            self.above[above] = example;
            let is_above = values[example as usize] > cut.at;
            above += usize::from(is_above);
            below += usize::from(!is_above);
        }
        examples[below..].copy_from_slice(&self.above[..above]);
        Some((cut, below))
    }

    /// The examples in the leaf that a row reaches, found by growing that branch alone.
    pub(super) fn leaf(&mut self, tree: usize, row: &[f64]) -> Vec<u32> {
        let mut path = Path::root(tree);
        let mut examples: Vec<_> = self.inputs.examples().collect();
        while let Some((cut, below)) = self.split(path, &mut examples) {
            let above = row[cut.input] > cut.at;
            if above {
                examples.drain(..below);
            } else {
                examples.truncate(below);
            }
            path = path.child(above);
        }
        examples
    }
}

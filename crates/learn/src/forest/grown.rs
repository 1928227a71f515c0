//! Whole trees, laid out flat for quick opinions.

use std::ops::Range;

use super::inputs::{Inputs, Vote};
use super::tree::{Grower, Path, TREES};

/// Trees that are walked side by side, so that the processor overlaps their loads.
const ABREAST: usize = 8;
const _: () = assert!(TREES.is_multiple_of(ABREAST));

/// A row goes on to node `below`, or to the one after it if its input is above the cut. A leaf
/// leads to itself, which lets a walk go on with no test for leaves.
#[derive(Clone, Copy, Debug)]
struct Node {
    cut: f64,
    input: u32,
    below: u32,
}

/// All the trees' nodes. The first `TREES` are the roots.
#[derive(Debug, Default)]
pub(super) struct Grown {
    nodes: Vec<Node>,
    /// For each node, its stretch of `votes`.
    ballots: Vec<Range<u32>>,
    votes: Vec<Vote>,
}

impl Grown {
    pub(super) fn new(inputs: &Inputs, weights: &[f64]) -> Self {
        let mut grown = Self::default();
        grown.add_leaves(TREES);
        let mut grower = Grower::new(inputs, weights);
        for tree in 0..TREES {
            let mut examples: Vec<_> = inputs.examples().collect();
            let mut pending = vec![(tree, Path::root(tree), &mut examples[..])];
            while let Some((node, path, examples)) = pending.pop() {
                if let Some((cut, count)) = grower.split(path, examples) {
                    let child = grown.add_leaves(2);
                    grown.nodes[node] =
                        Node { cut: cut.at, input: cut.input as u32, below: child as u32 };
                    let (below, above) = examples.split_at_mut(count);
                    pending.push((child + 1, path.child(true), above));
                    pending.push((child, path.child(false), below));
                } else {
                    let start = grown.votes.len() as u32;
                    grown.votes.extend(inputs.votes(examples));
                    grown.ballots[node] = start..grown.votes.len() as u32;
                }
            }
        }
        grown
    }

    /// Returns the index of the first.
    fn add_leaves(&mut self, count: usize) -> usize {
        let first = self.nodes.len();
        for index in first..first + count {
            self.nodes.push(Node { cut: f64::INFINITY, input: 0, below: index as u32 });
            self.ballots.push(0..0);
        }
        first
    }

    /// The votes of the leaves that a row reaches, tree by tree.
    pub(super) fn votes(&self, row: &[f64]) -> impl Iterator<Item = Vote> {
        let mut reached: [u32; TREES] = std::array::from_fn(|tree| tree as u32);
        for group in reached.as_chunks_mut::<ABREAST>().0 {
            let mut moving = !row.is_empty();
            while moving {
                moving = false;
                for at in group.iter_mut() {
                    let node = self.nodes[*at as usize];
                    moving |= node.below != *at;
                    *at = node.below + u32::from(row[node.input as usize] > node.cut);
                }
            }
        }
        reached.into_iter().flat_map(|leaf| {
            let ballot = &self.ballots[leaf as usize];
            self.votes[ballot.start as usize..ballot.end as usize].iter().copied()
        })
    }
}

//! Whole trees, laid out flat for quick opinions.

use std::ops::Range;

use smallvec::SmallVec;

use super::inputs::{Inputs, Vote};
use super::sweep::sortable;
use super::tree::{Grower, Path, TREES};

/// A row goes on to node `below`, or to the one after it if its input is above the cut. A leaf
/// leads to itself, which lets a walk go on with no test for leaves.
#[derive(Clone, Copy, Debug)]
struct Node {
    cut: u64,
    input: u32,
    below: u32,
}

/// All the trees' nodes. The first `TREES` are the roots.
#[derive(Debug, Default)]
pub(super) struct FlatTrees {
    nodes: Vec<Node>,
    /// For each node, its stretch of `votes`.
    ballots: Vec<Range<u32>>,
    votes: Vec<Vote>,
    /// For each node, its vote as a byte for each class, or 0 if it cannot be put so.
    tallies: Vec<u64>,
    /// How many steps a walk takes on average, rounded down.
    depth: usize,
}

impl FlatTrees {
    pub(super) fn new(inputs: &Inputs, weights: &[f64]) -> Self {
        let mut grown = Self::default();
        grown.add_leaves(TREES);
        let mut grower = Grower::new(inputs, weights);
        let mut steps = 0;
        for tree in 0..TREES {
            let mut examples: Vec<_> = inputs.examples().collect();
            let mut pending = vec![(tree, Path::root(tree), &mut examples[..])];
            while let Some((node, path, examples)) = pending.pop() {
                if let Some((cut, count)) = grower.split(path, examples) {
                    steps += examples.len();
                    let child = grown.add_leaves(2);
                    grown.nodes[node] =
                        Node { cut: key_of(cut.at), input: cut.input as u32, below: child as u32 };
                    let (below, above) = examples.split_at_mut(count);
                    pending.push((child + 1, path.child(true), above));
                    pending.push((child, path.child(false), below));
                } else {
                    let start = grown.votes.len() as u32;
                    grown.votes.extend(inputs.votes(examples));
                    grown.ballots[node] = start..grown.votes.len() as u32;
                    grown.tallies[node] = grown.votes[start as usize].tally();
                }
            }
        }
        grown.depth = steps / (TREES * inputs.examples().len());
        grown
    }

    /// Returns the index of the first.
    fn add_leaves(&mut self, count: usize) -> usize {
        let first = self.nodes.len();
        for index in first..first + count {
            self.nodes.push(Node { cut: u64::MAX, input: 0, below: index as u32 });
            self.ballots.push(0..0);
            self.tallies.push(0);
        }
        first
    }

    /// Adds the votes of the leaves that a row reaches.
    pub(super) fn vote(&self, row: &[f64], support: &mut [f32]) {
        let leaves = self.walk(row);
        let tally: u64 = leaves.iter().map(|&leaf| self.tallies[leaf as usize]).sum();
        let counts = tally.to_le_bytes();
        if counts.iter().map(|&count| usize::from(count)).sum::<usize>() == TREES {
            support.iter_mut().zip(counts).for_each(|(sum, count)| *sum += f32::from(count));
            return;
        }
        for leaf in leaves {
            let ballot = &self.ballots[leaf as usize];
            let votes = &self.votes[ballot.start as usize..ballot.end as usize];
            votes.iter().for_each(|vote| vote.add_to(support));
        }
    }

    /// The trees take turns to step, so that the processor overlaps their loads.
    fn walk(&self, row: &[f64]) -> [u32; TREES] {
        let mut reached: [u32; TREES] = std::array::from_fn(|tree| tree as u32);
        if row.is_empty() {
            return reached;
        }
        let mut keys = SmallVec::<[u64; 64]>::from_elem(0, row.len());
        keys.iter_mut().zip(row).for_each(|(key, &value)| *key = key_of(value));
        let (nodes, keys) = (&self.nodes[..], &keys[..]);
        let step = |at: u32| {
            let node = &nodes[at as usize];
            node.below + u32::from(keys[node.input as usize] > node.cut)
        };
        for _ in 0..self.depth {
            for four in reached.as_chunks_mut::<4>().0 {
                four.iter_mut().for_each(|at| *at = step(*at));
            }
        }
        // A bit for each tree that may not be at a leaf yet.
        let mut moving = u32::MAX >> (32 - TREES);
        while moving != 0 {
            let mut turns = std::mem::take(&mut moving);
            while turns != 0 {
                let tree = turns.trailing_zeros() as usize;
                turns &= turns - 1;
                let halfway = step(reached[tree]);
                reached[tree] = step(halfway);
                moving |= u32::from(reached[tree] != halfway) << tree;
            }
        }
        reached
    }
}

/// Integers compare more quickly than floats. Adding zero makes a negative zero positive.
fn key_of(value: f64) -> u64 {
    sortable(value + 0.0)
}

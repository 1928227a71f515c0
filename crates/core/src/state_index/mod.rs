//! A map from states, which also finds those within tolerance of a state, and the nearest.

mod distance;
mod outlines;
mod split;
#[cfg(test)]
mod tests;

use slab::Slab;
use smallvec::{SmallVec, smallvec};

use self::distance::{LowerBound, distance, gap_across};
use self::outlines::Outlines;
use self::split::Split;
use crate::task::Role;
use crate::{State, Value};

/// A map from the states of one role.
///
/// It is a crit-bit tree over all features at once. So it splits on whichever features vary, its
/// shape does not depend on the order of insertion, and it never stops to rebalance.
#[derive(Clone, Debug)]
pub struct StateIndex<T> {
    root: Option<Node>,
    branches: Slab<Branch>,
    leaves: Slab<(State, T)>,
    outlines: Outlines,
}

#[derive(Clone, Copy, Debug)]
enum Node {
    Branch(u32),
    Leaf(u32),
}

#[derive(Clone, Debug)]
struct Branch {
    split: Split,
    sides: [Node; 2],
}

/// The branch that points to a node and on which side, or `None` for the root.
type Parent = Option<(usize, usize)>;

impl<T> Default for StateIndex<T> {
    fn default() -> Self {
        Self {
            root: None,
            branches: Slab::new(),
            leaves: Slab::new(),
            outlines: Outlines::default(),
        }
    }
}

impl<T> StateIndex<T> {
    /// What is kept for exactly this state.
    pub fn get(&self, state: &[Value]) -> Option<&T> {
        let (found, kept) = &self.leaves[self.leaf_for(state)?];
        (**found == *state).then_some(kept)
    }

    /// What is kept for exactly this state, made if need be.
    pub fn entry(&mut self, role: &Role, state: &[Value]) -> &mut T
    where
        T: Default,
    {
        let leaf = match self.leaf_for(state) {
            None => {
                let leaf = self.leaves.insert((state.into(), T::default()));
                self.root = Some(Node::Leaf(leaf as u32));
                leaf
            }
            Some(other) => match Split::between(role, state, &self.leaves[other].0) {
                Some(split) => self.insert(split, state),
                None => other,
            },
        };
        self.outlines.insert(leaf, role, state);
        &mut self.leaves[leaf].1
    }

    fn insert(&mut self, split: Split, state: &[Value]) -> usize
    where
        T: Default,
    {
        let leaf = self.leaves.insert((state.into(), T::default()));
        let mut parent = None;
        while let Some(Node::Branch(at)) = self.child(parent)
            && let branch = &self.branches[at as usize]
            && branch.split.precedes(&split)
        {
            parent = Some((at as usize, branch.split.side(state)));
        }
        let new = Node::Leaf(leaf as u32);
        let mut sides = [self.child(parent).unwrap_or(new); 2];
        sides[split.side(state)] = new;
        let branch = self.branches.insert(Branch { split, sides });
        self.set_child(parent, Node::Branch(branch as u32));
        leaf
    }

    /// Forgets exactly this state.
    pub fn remove(&mut self, state: &[Value]) {
        let mut grandparent = None;
        let mut parent = None;
        while let Some(Node::Branch(at)) = self.child(parent) {
            grandparent = parent;
            parent = Some((at as usize, self.branches[at as usize].split.side(state)));
        }
        let Some(Node::Leaf(leaf)) = self.child(parent) else { return };
        if *self.leaves[leaf as usize].0 != *state {
            return;
        }
        self.leaves.remove(leaf as usize);
        match parent {
            None => self.root = None,
            Some((branch, side)) => {
                let sibling = self.branches.remove(branch).sides[1 - side];
                self.set_child(grandparent, sibling);
            }
        }
    }

    /// Each state that is the same situation as `state`, with what is kept for it.
    pub fn matching<'a>(
        &'a self,
        role: &'a Role,
        state: &'a [Value],
    ) -> impl Iterator<Item = (&'a State, &'a T)> {
        let mut pending: SmallVec<[Node; 8]> = if self.outlines.is_empty() {
            self.root.into_iter().collect()
        } else {
            let leaves = self.outlines.candidates(role, state).into_iter();
            let live = leaves.filter(|&leaf| self.leaves.contains(leaf));
            live.map(|leaf| Node::Leaf(leaf as u32)).collect()
        };
        let candidates = std::iter::from_fn(move || {
            let mut node = pending.pop()?;
            loop {
                let Branch { split, sides } = match node {
                    Node::Leaf(leaf) => return Some(&self.leaves[leaf as usize]),
                    Node::Branch(at) => &self.branches[at as usize],
                };
                let side = split.side(state);
                let tolerance = role.features[split.feature()].kind.tolerance();
                let edge = split.edge().zip(state[split.feature()].get());
                if tolerance > 0.0 && edge.is_some_and(|(edge, at)| (edge - at).abs() <= tolerance)
                {
                    pending.push(sides[1 - side]);
                }
                node = sides[side];
            }
        });
        let matches = candidates.filter(|(other, _)| role.same_situation(state, other));
        matches.map(|(other, kept)| (other, kept))
    }

    /// What is kept for the states most like `state`, of those that have its nulls and are `wanted`.
    pub fn nearest(
        &self,
        role: &Role,
        state: &[Value],
        wanted: impl Fn(&T) -> bool,
    ) -> SmallVec<[&T; 2]> {
        let mut nearest = SmallVec::new();
        // Nulls split first, so one leaf tells whether any state has these.
        let has_nulls = |leaf: usize| distance(role, state, &self.leaves[leaf].0).is_some();
        let Some(root) = self.root.filter(|_| self.leaf_for(state).is_some_and(has_nulls)) else {
            return nearest;
        };
        let mut least = u64::MAX;
        let mut bound = LowerBound::new(state.len());
        let mut pending: SmallVec<[_; 32]> = smallvec![(root, bound.checkpoint(), None)];
        while let Some((node, checkpoint, gap)) = pending.pop() {
            if bound.resume(checkpoint, gap) > least {
                continue;
            }
            match node {
                Node::Leaf(leaf) => {
                    let (other, kept) = &self.leaves[leaf as usize];
                    let distance = wanted(kept).then(|| distance(role, state, other)).flatten();
                    let Some(distance) = distance.filter(|&distance| distance <= least) else {
                        continue;
                    };
                    if distance < least {
                        nearest.clear();
                    }
                    nearest.push(kept);
                    least = distance;
                }
                Node::Branch(at) => {
                    let Branch { split, sides } = &self.branches[at as usize];
                    let side = split.side(state);
                    if let Some(gap) = gap_across(split, role, state) {
                        pending.push((sides[1 - side], bound.checkpoint(), Some(gap)));
                    }
                    pending.push((sides[side], bound.checkpoint(), None));
                }
            }
        }
        nearest
    }

    /// Every state, with what is kept for it, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (&State, &T)> {
        self.leaves.iter().map(|(_, (state, kept))| (state, kept))
    }

    /// Whether no state is kept.
    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// The only leaf that can hold `state`.
    fn leaf_for(&self, state: &[Value]) -> Option<usize> {
        let mut node = self.root?;
        loop {
            match node {
                Node::Leaf(leaf) => return Some(leaf as usize),
                Node::Branch(at) => {
                    let branch = &self.branches[at as usize];
                    node = branch.sides[branch.split.side(state)];
                }
            }
        }
    }

    fn child(&self, parent: Parent) -> Option<Node> {
        parent.map_or(self.root, |(branch, side)| Some(self.branches[branch].sides[side]))
    }

    fn set_child(&mut self, parent: Parent, node: Node) {
        match parent {
            Some((branch, side)) => self.branches[branch].sides[side] = node,
            None => self.root = Some(node),
        }
    }
}

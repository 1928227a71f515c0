//! One table from the practice of many robots.
//!
//! They vote, state by state. Averaging their values would let one broken reward outweigh all the
//! rest, and would blur the values of robots that have practised more and less.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::rank;
use super::vote::Vote;
use super::{Entry, Table};

/// The votes of the robots `R`, and the table that they add up to.
#[derive(Clone, Debug)]
pub struct Pool<R, S> {
    votes: BTreeMap<S, BTreeMap<R, Vote>>,
    /// The states whose votes have changed since they were counted.
    uncounted: BTreeSet<S>,
    table: Table<S>,
}

impl<R: Clone + Ord, S: Clone + Ord> Pool<R, S> {
    /// An empty pool for the actions `0..actions`.
    pub fn new(actions: usize) -> Self {
        Self { votes: BTreeMap::new(), uncounted: BTreeSet::new(), table: Table::new(actions) }
    }

    /// Takes a robot's votes from its `own` table, in place of all its earlier ones.
    pub fn set(&mut self, robot: &R, own: &Table<S>) {
        let cast = own.rows().filter_map(|(state, row)| Some((state, Vote::of(row)?)));
        let mut cast: BTreeMap<_, _> = cast.collect();
        for (state, votes) in &mut self.votes {
            let vote = cast.remove(state);
            if votes.get(robot) != vote.as_ref() {
                self.uncounted.insert(state.clone());
                votes.remove(robot);
                votes.extend(vote.map(|vote| (robot.clone(), vote)));
            }
        }
        for (state, vote) in cast {
            self.uncounted.insert(state.clone());
            self.votes.insert(state.clone(), BTreeMap::from([(robot.clone(), vote)]));
        }
    }

    /// The fleet's table. It lacks the states in which no action has won.
    pub fn table(&mut self) -> &Table<S> {
        for state in std::mem::take(&mut self.uncounted) {
            let winners = winners(self.votes[&state].values().collect(), self.table.actions());
            self.table.set_row(&state, median_row(&winners).as_deref());
        }
        &self.table
    }
}

/// The votes for the action that has the most weight, or none if two actions tie.
fn winners(mut votes: Vec<&Vote>, actions: usize) -> Vec<&Vote> {
    // No robot weighs more than the next, so that none can outvote another by itself.
    let most = two_greatest(votes.iter().map(|vote| vote.weight)).1.max(1);
    let mut totals = vec![0_u64; actions];
    votes.iter().for_each(|vote| totals[vote.action] += vote.weight.min(most));
    let (first, second) = two_greatest(totals.iter().copied());
    votes.retain(|vote| first > second && totals[vote.action] == first);
    votes
}

/// The median entry of each action, over votes that agree. Their action stays the best.
fn median_row(votes: &[&Vote]) -> Option<Vec<Entry>> {
    let Vote { action: best, row, .. } = votes.first()?;
    let sorted = |action: usize| {
        let mut entries: Vec<Entry> = votes.iter().map(|vote| vote.row[action]).collect();
        entries.sort_by(|a, b| a.tried.cmp(&b.tried).then(rank(a, b)));
        entries
    };
    // Of two middle values it is the one nearer to 0, since a broken reward may be of any size.
    let (lower, upper, values) = ((votes.len() - 1) / 2, votes.len() / 2, sorted(*best));
    let middle = if values[lower].value.abs() <= values[upper].value.abs() { lower } else { upper };
    Some((0..row.len()).map(|action| sorted(action)[middle]).collect())
}

fn two_greatest(numbers: impl Iterator<Item = u64>) -> (u64, u64) {
    numbers.fold((0, 0), |(first, second), next| (first.max(next), second.max(first.min(next))))
}

//! One table from the practice of many robots.
//!
//! They vote, state by state. Averaging their values would let one broken reward outweigh all the
//! rest, and would blur the values of robots that have practised more and less.

use std::collections::BTreeMap;

use super::choice::rank;
use super::vote::Vote;
use super::{Entry, Table};

/// The votes of the robots `R`, and the table that they add up to.
#[derive(Clone, Debug)]
pub struct Pool<R, S> {
    actions: usize,
    states: BTreeMap<S, Ballot<R>>,
    /// Each robot's largest value, without its sign.
    scales: BTreeMap<R, f64>,
}

/// The votes in one state.
#[derive(Clone, Debug)]
struct Ballot<R> {
    votes: BTreeMap<R, Vote>,
    /// The row that has won, if any, unless the votes have changed since they were counted.
    counted: Option<Option<Vec<Entry>>>,
}

impl<R: Clone + Ord, S: Clone + Ord> Pool<R, S> {
    /// An empty pool for the actions `0..actions`.
    pub fn new(actions: usize) -> Self {
        Self { actions, states: BTreeMap::new(), scales: BTreeMap::new() }
    }

    /// Takes a robot's votes from its `own` table, in place of all its earlier ones.
    pub fn set(&mut self, robot: &R, own: &Table<S>) {
        let cast = own.rows().filter_map(|(state, row)| Some((state, Vote::of(row)?)));
        let mut cast: BTreeMap<_, _> = cast.collect();
        self.scales.insert(robot.clone(), cast.values().map(Vote::scale).fold(0.0, f64::max));
        for (state, Ballot { votes, counted }) in &mut self.states {
            let vote = cast.remove(state);
            if votes.get(robot) != vote.as_ref() {
                *counted = None;
                votes.remove(robot);
                votes.extend(vote.map(|vote| (robot.clone(), vote)));
            }
        }
        for (state, vote) in cast {
            let votes = BTreeMap::from([(robot.clone(), vote)]);
            self.states.insert(state.clone(), Ballot { votes, counted: None });
        }
    }

    /// The fleet's table. It lacks the states in which no action has won.
    pub fn table(&mut self) -> Table<S> {
        // Robots learn from the values of the states that they come to. So where one robot decides
        // alone, its values must be no larger than another robot has them anywhere.
        let bound = second_greatest(self.scales.values().copied());
        let mut table = Table::new(self.actions);
        for (state, Ballot { votes, counted }) in &mut self.states {
            let count = || median_row(&winners(votes.values().collect(), self.actions));
            let Some(mut row) = counted.get_or_insert_with(count).clone() else { continue };
            let lone = votes.values().next().filter(|_| votes.len() == 1);
            if let Some(scale) = lone.map(Vote::scale).filter(|&scale| 0.0 < bound && bound < scale)
            {
                row.iter_mut().for_each(|entry| entry.value = entry.value / scale * bound);
            }
            table.set_row(state, &row);
        }
        table
    }
}

/// The votes for the action that has the most weight, or none if two actions tie.
fn winners(mut votes: Vec<&Vote>, actions: usize) -> Vec<&Vote> {
    // No robot weighs more than the next, so that none can outvote another by itself.
    let most = second_greatest(votes.iter().map(|vote| vote.weight)).max(1);
    let mut totals = vec![0_u64; actions];
    votes.iter().for_each(|vote| totals[vote.action] += vote.weight.min(most));
    let second = second_greatest(totals.iter().copied());
    votes.retain(|vote| totals[vote.action] > second);
    votes
}

/// The median entry of each action, over votes that agree. Their action stays the best.
fn median_row(votes: &[&Vote]) -> Option<Vec<Entry>> {
    let Vote { action: winner, row, .. } = votes.first()?;
    let median = |action: usize| {
        let mut entries: Vec<Entry> = votes.iter().map(|vote| vote.row[action]).collect();
        entries.sort_unstable_by(|a, b| a.tried.cmp(&b.tried).then(rank(a, b)));
        let (lower, upper) = (entries[(entries.len() - 1) / 2], entries[entries.len() / 2]);
        // Of two middle values it is the one nearer to 0, since a broken reward may be of any size.
        if lower.value.abs() <= upper.value.abs() { lower } else { upper }
    };
    let mut row: Vec<Entry> = (0..row.len()).map(median).collect();
    let below_best = row[*winner].value.next_down().max(f64::MIN);
    for (_, entry) in row.iter_mut().enumerate().filter(|(at, entry)| at != winner && entry.tried) {
        entry.value = entry.value.min(below_best);
    }
    Some(row)
}

/// It is 0 if there are fewer than two.
fn second_greatest<T: Copy + Default + PartialOrd>(numbers: impl Iterator<Item = T>) -> T {
    let keep_two = |(first, second), next| match next {
        _ if next > first => (next, first),
        _ if next > second => (first, next),
        _ => (first, second),
    };
    numbers.fold((T::default(), T::default()), keep_two).1
}

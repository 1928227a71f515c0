//! How a table chooses an action.

use std::cmp::Ordering;

use rand::Rng;
use rand::seq::IteratorRandom;

use super::{Entry, Table};

impl<S: Clone + Ord> Table<S> {
    /// The choice in `perform`: the best allowed action among those tried in this state, or
    /// `None` if there is none. Ties go to what was taught most, then to the first action.
    pub fn greedy(&self, state: &S, allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let entries = self.row(state)?.iter().enumerate();
        let candidates = entries.filter(|&(action, entry)| entry.tried && allowed(action));
        // Reversed, because `max_by` keeps the last of equals.
        candidates.rev().max_by(|(_, a), (_, b)| rank(a, b)).map(|(action, _)| action)
    }

    /// The choice in `practise`: with probability `explore` any allowed action, else the best
    /// one, tried or not. Ties go to what was taught most, and are then drawn by lot, so that the
    /// order of a task's actions teaches nothing. `None` if no action is allowed.
    pub fn epsilon_greedy(
        &self,
        state: &S,
        allowed: impl Fn(usize) -> bool,
        explore: f64,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let candidates = || (0..self.actions()).filter(|&action| allowed(action));
        if rng.random::<f64>() < explore {
            return candidates().choose(rng);
        }
        let best = candidates().map(|action| self.entry(state, action)).max_by(rank)?;
        candidates().filter(|&action| rank(&self.entry(state, action), &best).is_eq()).choose(rng)
    }

    /// In how many of this table's states the greedy action is not that of `earlier`. A state
    /// that `earlier` had not met counts as a change.
    pub fn policy_changes(&self, earlier: &Self) -> usize {
        let changed = |state| self.greedy(state, |_| true) != earlier.greedy(state, |_| true);
        self.rows().filter(|&(state, _)| changed(state)).count()
    }
}

pub(super) fn rank(a: &Entry, b: &Entry) -> Ordering {
    a.value.partial_cmp(&b.value).unwrap_or(Ordering::Equal).then(a.taught.cmp(&b.taught))
}

//! What one robot's practice says about one state.

use super::choice::rank;
use super::{Entry, Table};

/// An action has been put to the test once it has this part of the stays of the most practised one.
const TESTED: f64 = 0.25;

/// A robot's best action in a state, by its own practice.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Vote {
    pub action: usize,
    /// The stays that it has practised in the state.
    pub weight: u64,
    /// The values behind it.
    pub row: Box<[Entry]>,
}

impl Vote {
    /// There is none from a robot that has not practised in the state, or has earned nothing there.
    pub fn of(row: &[Entry]) -> Option<Self> {
        let weight = row.iter().map(|entry| u64::from(entry.stays)).sum();
        let usual = row.iter().max_by_key(|entry| entry.stays)?;
        let is_stuck = |entry: &Entry| entry.stuck > entry.stays / 2;
        let judged = |entry: &Entry| {
            // A robot that follows the fleet keeps the value of a taught mistake, as it hardly tests
            // it. It has cause to vote for that only if its usual action leaves it stuck.
            let is_untested = entry.taught > 0
                && !entry.is_retaught
                && f64::from(entry.stays) < TESTED * f64::from(usual.stays);
            if is_untested && entry.value > 0.0 && !is_stuck(usual) {
                return Entry::default();
            }
            let value = if is_stuck(entry) { entry.stuck_value } else { entry.value };
            Entry { value, stuck: 0, stuck_value: 0.0, ..*entry }
        };
        let row: Box<[Entry]> = row.iter().map(judged).collect();
        let tried = row.iter().enumerate().filter(|(_, entry)| entry.tried);
        let (action, _) = tried.rev().max_by(|(_, a), (_, b)| rank(a, b))?;
        let has_a_say = weight > 0 && row.iter().any(|entry| entry.value != 0.0);
        has_a_say.then_some(Self { action, weight, row })
    }

    /// How far its largest value is from 0.
    pub fn scale(&self) -> f64 {
        self.row.iter().map(|entry| entry.value.abs()).fold(0.0, f64::max)
    }
}

impl<S: Clone + Ord> Table<S> {
    /// This table with the `fleet`'s row in each state that has one, and elsewhere the row that it
    /// would vote with.
    pub fn joined(&self, fleet: Option<&Self>) -> Self {
        let mut joined = self.clone();
        for (state, row) in self.rows() {
            if let Some(vote) = Vote::of(row) {
                joined.set_row(state, &vote.row);
            }
        }
        for (state, row) in fleet.into_iter().flat_map(Self::rows) {
            joined.set_row(state, row);
        }
        joined
    }
}

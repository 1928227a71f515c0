//! What a robot knows: a value for each action in each state.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What is known about one action in one state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The Q value.
    pub value: f64,
    /// Whether the robot has done it, guided or in practice.
    pub tried: bool,
    /// How many stays a teacher guided it through.
    pub taught: u32,
    /// Whether a teacher guided it after the robot had begun to practise in the state.
    pub is_retaught: bool,
    /// How many stays the robot has practised.
    pub stays: u32,
    /// In how many of those it was stuck.
    pub stuck: u32,
    /// What staying for ever would earn, by the rewards of those stays.
    pub stuck_value: f64,
}

/// A Q table. Every value starts at 0, and only states in which something was tried take room.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<S> {
    actions: usize,
    rows: BTreeMap<S, Box<[Entry]>>,
}

impl<S: Clone + Ord> Table<S> {
    /// An empty table for the actions `0..actions`.
    pub fn new(actions: usize) -> Self {
        Self { actions, rows: BTreeMap::new() }
    }

    /// How many actions each state has.
    pub fn actions(&self) -> usize {
        self.actions
    }

    /// What is known about `action` in `state`.
    pub fn entry(&self, state: &S, action: usize) -> Entry {
        self.row(state).and_then(|row| row.get(action)).copied().unwrap_or_default()
    }

    /// The states in order, each with an entry per action: all that a record must keep.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&S, &[Entry])> {
        self.rows.iter().map(|(state, row)| (state, &**row))
    }

    /// Puts back an entry of a recorded table.
    ///
    /// # Panics
    /// If the table has no such action.
    pub fn restore(&mut self, state: &S, action: usize, entry: Entry) {
        *self.entry_mut(state, action) = entry;
    }

    /// Leaves out the states that `other` lacks.
    pub fn only_states_of(mut self, other: &Self) -> Self {
        self.rows.retain(|state, _| other.rows.contains_key(state));
        self
    }

    pub(super) fn set_row(&mut self, state: &S, row: &[Entry]) {
        self.rows.insert(state.clone(), row.into());
    }

    pub(super) fn row(&self, state: &S) -> Option<&[Entry]> {
        self.rows.get(state).map(|row| &**row)
    }

    pub(super) fn entry_mut(&mut self, state: &S, action: usize) -> &mut Entry {
        let blank = || vec![Entry::default(); self.actions].into();
        &mut self.rows.entry(state.clone()).or_insert_with(blank)[action]
    }
}

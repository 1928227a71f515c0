//! A Q table as it is stored and sent: by name, so that it outlives a change of task.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_learn::q::{Entry, Table};
use uuid::Uuid;

use crate::task::{Feature, Role};
use crate::{Reading, Readings, Revision, State};

/// A Q table in the current task's positions.
pub type QTable = Table<State>;

/// What is known in one state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Where.
    pub state: Readings,
    /// The actions that were tried there.
    pub entries: IndexMap<String, Entry>,
}

impl Row {
    pub(super) fn weight(&self) -> usize {
        weight(&self.state) + self.entries.keys().map(|name| name.len() + 88).sum::<usize>() + 24
    }
}

/// One robot's table at one time, and how it came about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QSnapshot {
    /// The robot's role.
    pub role: String,
    /// The table.
    pub rows: Vec<Row>,
    /// It holds the guided trials that were live at this revision.
    pub upto: Revision,
    /// But not these, which a rollback has left behind.
    pub lacks: Vec<Uuid>,
    /// The last practice trial in it.
    pub last: Option<Uuid>,
    /// How many practice trials are in it.
    pub practised: u64,
    /// How many it has come through, with those that are undone.
    pub generation: u64,
    /// Whether it lacks practice that it will have again once it is relearned.
    pub is_provisional: bool,
}

impl QSnapshot {
    /// Orders a robot's tables: the one that it should have is the greatest.
    pub fn version(&self) -> (Revision, u64, bool) {
        (self.upto, self.generation, !self.is_provisional)
    }

    /// Fits it to a log that has lost its end, and now ends at `head`. A table from beyond that
    /// would miss the next guided trials, and the monitor would record none of its practice.
    pub fn rewind(&mut self, head: Revision) {
        self.upto = self.upto.min(head);
    }

    /// The table in `role`'s positions, without what no longer fits them.
    pub fn table(&self, role: &Role) -> QTable {
        let mut table = QTable::new(role.actions.len());
        for Row { state, entries } in &self.rows {
            let Some(state) = placed(role, state) else { continue };
            for (action, entry) in entries {
                if let Ok(action) = role.action_named(action) {
                    table.restore(&state, action.index(), *entry);
                }
            }
        }
        table
    }

    /// The same history with `table`, which is in `role`'s positions.
    pub fn holding(self, role: &Role, table: &QTable) -> Self {
        let row = |(state, entries): (&State, &[Entry])| {
            let named = role.actions.iter().zip(entries).filter(|(_, entry)| entry.tried);
            let entries = named.map(|(action, entry)| (action.name.clone(), *entry)).collect();
            Row { state: role.readings(state), entries }
        };
        Self { role: role.name.clone(), rows: table.rows().map(row).collect(), ..self }
    }

    /// All but the rows.
    pub fn history(&self) -> Self {
        Self { role: self.role.clone(), rows: Vec::new(), lacks: self.lacks.clone(), ..*self }
    }

    /// What is recorded in its place if there is no room for its rows.
    pub(super) fn left_out(&self) -> Self {
        Self { practised: 0, is_provisional: true, ..self.history() }
    }

    /// Leaves out the least practised states, if it weighs more than `most_bytes`.
    pub fn fitted(mut self, most_bytes: usize) -> Self {
        if self.weight() > most_bytes {
            let stays = |row: &Row| row.entries.values().map(|it| u64::from(it.stays)).sum::<u64>();
            self.rows.sort_by_cached_key(|row| Reverse(stays(row)));
            let mut bytes = self.history().weight();
            self.rows.retain(|row| {
                bytes += row.weight();
                bytes <= most_bytes
            });
        }
        self
    }

    /// Whether it has no rows until it is relearned.
    pub fn is_left_out(&self) -> bool {
        self.is_provisional && self.rows.is_empty()
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_finite = |entry: &Entry| entry.value.is_finite() && entry.stuck_value.is_finite();
        self.rows.iter().all(|row| is_discrete(&row.state) && row.entries.values().all(is_finite))
    }

    /// At least its size on the wire, in bytes.
    pub fn weight(&self) -> usize {
        self.rows.iter().map(Row::weight).sum::<usize>() + self.lacks.len() * 40 + 512
    }
}

/// A stored state in `role`'s positions. A feature that is newer has its `before`.
pub(super) fn placed(role: &Role, state: &Readings) -> Option<State> {
    let value = |feature: &Feature| match state.0.get(&feature.name) {
        Some(reading) => feature.kind.value(reading).ok(),
        None => feature.before,
    };
    role.features.iter().map(value).collect()
}

pub(super) fn is_discrete(state: &Readings) -> bool {
    !state.0.values().any(|reading| matches!(reading, Reading::Number(_) | Reading::Array(_)))
}

pub(super) fn weight(state: &Readings) -> usize {
    let text = |reading: &Reading| if let Reading::Text(text) = reading { text.len() } else { 0 };
    state.0.iter().map(|(name, reading)| name.len() + text(reading) + 10).sum()
}

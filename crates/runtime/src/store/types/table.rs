//! A Q table, as stored.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::practice::{FleetSnapshot, QSnapshot, Row};
use tutela_learn::q::Entry;
use uuid::Uuid;

use super::Storable;
use super::entry_id::StoredEntryId;
use super::lesson::StoredState;

#[derive(Serialize, Deserialize)]
pub struct StoredTable {
    role: String,
    rows: Vec<StoredRow>,
    upto: u64,
    lacks: Vec<Uuid>,
    last: Option<Uuid>,
    practised: u64,
    /// In format 1 it is `practised`.
    #[serde(default)]
    generation: Option<u64>,
    #[serde(default)]
    provisional: bool,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRow {
    state: StoredState,
    entries: IndexMap<String, StoredValue>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredValue {
    value: f64,
    tried: bool,
    taught: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    retaught: bool,
    #[serde(default)]
    stays: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    stuck: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    stuck_value: f64,
}

#[derive(Serialize, Deserialize)]
pub struct StoredFleetTable {
    changed: StoredEntryId,
    last_trial: i64,
    table: StoredTable,
}

impl Storable for FleetSnapshot {
    type Stored = StoredFleetTable;

    fn to_stored(&self) -> StoredFleetTable {
        let Self { changed, last_trial, table } = self;
        StoredFleetTable {
            changed: changed.to_stored(),
            last_trial: *last_trial,
            table: table.to_stored(),
        }
    }

    fn from_stored(StoredFleetTable { changed, last_trial, table }: StoredFleetTable) -> Self {
        Self {
            changed: Storable::from_stored(changed),
            last_trial,
            table: Storable::from_stored(table),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Storable for QSnapshot {
    type Stored = StoredTable;

    fn to_stored(&self) -> StoredTable {
        let Self { role, rows, upto, lacks, last, practised, generation, is_provisional } = self;
        StoredTable {
            role: role.clone(),
            rows: rows.to_stored(),
            upto: upto.0,
            lacks: lacks.clone(),
            last: *last,
            practised: *practised,
            generation: Some(*generation),
            provisional: *is_provisional,
        }
    }

    fn from_stored(stored: StoredTable) -> Self {
        let StoredTable { role, rows, upto, lacks, last, practised, generation, provisional } =
            stored;
        Self {
            role,
            rows: Vec::from_stored(rows),
            upto: Revision(upto),
            lacks,
            last,
            practised,
            generation: generation.unwrap_or(practised),
            is_provisional: provisional,
        }
    }
}

impl Storable for Row {
    type Stored = StoredRow;

    fn to_stored(&self) -> StoredRow {
        let Self { state, entries } = self;
        let entries = entries.iter().map(|(action, entry)| (action.clone(), entry.to_stored()));
        StoredRow { state: state.to_stored(), entries: entries.collect() }
    }

    fn from_stored(StoredRow { state, entries }: StoredRow) -> Self {
        let entries =
            entries.into_iter().map(|(action, value)| (action, Entry::from_stored(value)));
        Self { state: Storable::from_stored(state), entries: entries.collect() }
    }
}

impl Storable for Entry {
    type Stored = StoredValue;

    fn to_stored(&self) -> StoredValue {
        let Self { value, tried, taught, is_retaught, stays, stuck, stuck_value } = *self;
        StoredValue { value, tried, taught, retaught: is_retaught, stays, stuck, stuck_value }
    }

    fn from_stored(stored: StoredValue) -> Self {
        let StoredValue { value, tried, taught, retaught, stays, stuck, stuck_value } = stored;
        Self { value, tried, taught, is_retaught: retaught, stays, stuck, stuck_value }
    }
}

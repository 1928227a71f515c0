//! A Q table, as stored.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::practice::{QSnapshot, Row};
use tutela_learn::q::Entry;
use uuid::Uuid;

use super::Storable;
use super::lesson::StoredState;

#[derive(Serialize, Deserialize)]
pub struct StoredTable {
    role: String,
    rows: Vec<StoredRow>,
    upto: u64,
    lacks: Vec<Uuid>,
    last: Option<Uuid>,
    practised: u64,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRow {
    state: StoredState,
    entries: IndexMap<String, StoredValue>,
}

#[derive(Serialize, Deserialize)]
struct StoredValue {
    value: f64,
    tried: bool,
    taught: u32,
}

impl Storable for QSnapshot {
    type Stored = StoredTable;

    fn to_stored(&self) -> StoredTable {
        let Self { role, rows, upto, lacks, last, practised } = self;
        StoredTable {
            role: role.clone(),
            rows: rows.to_stored(),
            upto: upto.0,
            lacks: lacks.clone(),
            last: *last,
            practised: *practised,
        }
    }

    fn from_stored(StoredTable { role, rows, upto, lacks, last, practised }: StoredTable) -> Self {
        Self { role, rows: Vec::from_stored(rows), upto: Revision(upto), lacks, last, practised }
    }
}

impl Storable for Row {
    type Stored = StoredRow;

    fn to_stored(&self) -> StoredRow {
        let Self { state, entries } = self;
        let entries = entries.iter().map(|(action, &Entry { value, tried, taught })| {
            (action.clone(), StoredValue { value, tried, taught })
        });
        StoredRow { state: state.to_stored(), entries: entries.collect() }
    }

    fn from_stored(StoredRow { state, entries }: StoredRow) -> Self {
        let entries = entries.into_iter().map(|(action, StoredValue { value, tried, taught })| {
            (action, Entry { value, tried, taught })
        });
        Self { state: Storable::from_stored(state), entries: entries.collect() }
    }
}

//! An agent's Q tables, and the trials that the monitor has yet to record, in its data folder.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, params};
use tutela_core::Name;
use tutela_core::host::HostState;
use tutela_core::practice::{FleetSnapshot, QSnapshot, StoreOp, Trial};
use uuid::Uuid;

use crate::store::formats::PRACTICE;
use crate::store::{
    BackgroundWriter, LazyDatabase, RowChange, Storable, StoreError, StoreFile, from_blob, put,
    to_blob,
};

const AFTER_DAMAGE: &str = "What is intact in it is kept, and the hub gives back the Q tables that \
                            it has recorded. Practice that it has not recorded may be lost";

/// A file of its own, since the log's copy belongs to the link's thread. If the disk is slow or
/// full the robots go on, and the monitor has their tables.
pub(super) struct PracticeStore {
    writer: BackgroundWriter<PracticeRow>,
    /// Each unsent trial's place. Rows are written in that order, and so read in it.
    places: HashMap<Uuid, usize>,
    next_place: usize,
}

enum PracticeRow {
    Table(Name, Arc<QSnapshot>),
    Pool(Arc<FleetSnapshot>),
    Unsent(usize, Arc<Trial>),
    Sent(usize, Uuid),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Table(Name),
    Pool(String),
    Trial(usize),
}

impl PracticeStore {
    /// Gives `host_state` what is stored in `folder`.
    pub fn load(folder: &Path, host_state: &mut HostState) -> Result<Self, StoreError> {
        let file = || StoreFile::new(folder, &PRACTICE);
        let read =
            |database: &Connection| Ok((tables(database)?, unsent(database)?, pools(database)?));
        let (tables, unsent, pools) =
            LazyDatabase::new(file()).load(read, delete_unreadable, AFTER_DAMAGE)?;
        let places: HashMap<_, _> = unsent.iter().map(|trial| trial.id).zip(0..).collect();
        let stored =
            Vec::from_iter(places.iter().map(|(&id, &place)| PracticeRow::Sent(place, id)));
        let next_place = unsent.len();
        host_state.restore_practice(tables, unsent);
        host_state.restore_pools(pools);
        Ok(Self { writer: BackgroundWriter::start(file(), &stored), places, next_place })
    }

    pub fn write(&mut self, store_ops: Vec<StoreOp>) {
        let mut rows = Vec::new();
        for store_op in store_ops {
            match store_op {
                StoreOp::Keep(robot, table) => rows.push(PracticeRow::Table(robot, table)),
                StoreOp::KeepPool(table) => rows.push(PracticeRow::Pool(table)),
                StoreOp::Hold(trial) => {
                    self.places.insert(trial.id, self.next_place);
                    rows.push(PracticeRow::Unsent(self.next_place, trial));
                    self.next_place += 1;
                }
                StoreOp::Release(id) => {
                    rows.extend(self.places.remove(&id).map(|place| PracticeRow::Sent(place, id)));
                }
                // Tables that go with another log mean nothing under this one.
                StoreOp::SetAside => {
                    self.places.clear();
                    self.writer.write(std::mem::take(&mut rows));
                    self.writer.set_aside("old-log");
                }
                StoreOp::Complain(_) => {}
            }
        }
        self.writer.write(rows);
    }

    pub async fn close(self) {
        self.writer.close().await;
    }
}

impl RowChange for PracticeRow {
    type Key = Key;

    fn key(&self) -> Key {
        match self {
            Self::Table(robot, _) => Key::Table(robot.clone()),
            Self::Pool(fleet) => Key::Pool(fleet.table.role.clone()),
            Self::Unsent(place, _) | Self::Sent(place, _) => Key::Trial(*place),
        }
    }

    fn is_deletion(&self) -> bool {
        matches!(self, Self::Sent(..))
    }

    fn write(&self, database: &Connection) -> rusqlite::Result<usize> {
        match self {
            Self::Table(robot, table) => {
                put(database, "REPLACE INTO tables", params![robot, to_blob(&**table)])
            }
            Self::Pool(fleet) => {
                put(database, "REPLACE INTO pools", params![fleet.table.role, to_blob(&**fleet)])
            }
            Self::Unsent(_, trial) => put(
                database,
                "REPLACE INTO unsent",
                params![trial.id.to_string(), to_blob(&**trial)],
            ),
            Self::Sent(_, id) => {
                database.execute("DELETE FROM unsent WHERE id = ?", [id.to_string()])
            }
        }
    }
}

fn tables(database: &Connection) -> rusqlite::Result<Vec<(Name, QSnapshot)>> {
    let mut select = database.prepare("SELECT robot, kept FROM tables")?;
    select.query_map([], |row| Ok((row.get(0)?, from_blob(row, 1)?)))?.collect()
}

fn pools(database: &Connection) -> rusqlite::Result<Vec<Arc<FleetSnapshot>>> {
    let mut select = database.prepare("SELECT kept FROM pools")?;
    select.query_map([], |row| from_blob(row, 0).map(Arc::new))?.collect()
}

fn unsent(database: &Connection) -> rusqlite::Result<Vec<Trial>> {
    let mut select = database.prepare("SELECT trial FROM unsent ORDER BY rowid")?;
    select.query_map([], |row| from_blob(row, 0))?.collect()
}

/// A row that was damaged before it had a checksum shows it only by being unreadable.
fn delete_unreadable(database: &Connection) -> rusqlite::Result<()> {
    delete_unless::<QSnapshot>(database, "tables", "kept")?;
    delete_unless::<Trial>(database, "unsent", "trial")
}

fn delete_unless<T: Storable>(
    database: &Connection,
    table: &str,
    column: &str,
) -> rusqlite::Result<()> {
    let mut select = database.prepare(&format!("SELECT rowid, {column} FROM {table}"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if from_blob::<T>(row, 1).is_err() {
            let id: i64 = row.get(0)?;
            database.execute(&format!("DELETE FROM {table} WHERE rowid = ?"), [id])?;
        }
    }
    Ok(())
}

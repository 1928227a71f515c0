//! An agent's Q tables, and the trials that the monitor has yet to record, in its data folder.

use std::path::Path;

use rusqlite::{Connection, params};
use tutela_core::Name;
use tutela_core::host::HostState;
use tutela_core::practice::{QSnapshot, StoreOp, Trial};

use crate::store::formats::PRACTICE;
use crate::store::{LazyDatabase, Storable, StoreError, StoreFile, from_blob, put, to_blob};

const AFTER_DAMAGE: &str = "What is intact in it is kept, and the hub gives back the Q tables that \
                            it has recorded. Practice that it has not recorded may be lost";

/// A file of its own, since the log's copy belongs to the link's thread. It is made when there is
/// first something to store.
pub(super) struct PracticeStore(LazyDatabase);

impl PracticeStore {
    /// Gives `host_state` what is stored in `folder`.
    pub fn load(folder: &Path, host_state: &mut HostState) -> Result<Self, StoreError> {
        let database = LazyDatabase::new(StoreFile::new(folder, &PRACTICE));
        let read = |database: &Connection| Ok((tables(database)?, unsent(database)?));
        let (tables, unsent) = database.load(read, delete_unreadable, AFTER_DAMAGE)?;
        host_state.restore_practice(tables, unsent);
        Ok(Self(database))
    }

    /// If the disk is full the robots go on, and the monitor has their tables.
    pub fn write(&mut self, store_ops: &[StoreOp]) {
        if let Err(error) = self.store(store_ops) {
            tracing::error!("practice cannot be written: {error}");
        }
    }

    fn store(&mut self, mut store_ops: &[StoreOp]) -> Result<(), StoreError> {
        if let [StoreOp::SetAside, rest @ ..] = store_ops {
            self.set_aside()?;
            store_ops = rest;
        }
        if store_ops.is_empty() {
            return Ok(());
        }
        self.0.open()?.write(|database| {
            for store_op in store_ops {
                match store_op {
                    StoreOp::Keep(robot, table) => {
                        put(database, "REPLACE INTO tables", params![robot, to_blob(&**table)])?
                    }
                    StoreOp::Hold(trial) => {
                        let row = params![trial.id.to_string(), to_blob(&**trial)];
                        put(database, "REPLACE INTO unsent", row)?
                    }
                    StoreOp::Release(id) => {
                        database.execute("DELETE FROM unsent WHERE id = ?", [id.to_string()])?
                    }
                    StoreOp::SetAside | StoreOp::Complain(_) => 0,
                };
            }
            Ok(())
        })
    }

    /// Tables that go with another log mean nothing under this one, but are not thrown away.
    fn set_aside(&mut self) -> Result<(), StoreError> {
        self.0.close();
        if self.0.file().was_made() {
            let aside = self.0.file().set_aside("old-log")?;
            tracing::warn!("the Q tables of the old log are set aside in {}", aside.display());
        }
        Ok(())
    }
}

fn tables(database: &Connection) -> rusqlite::Result<Vec<(Name, QSnapshot)>> {
    let mut select = database.prepare("SELECT robot, kept FROM tables")?;
    select.query_map([], |row| Ok((row.get(0)?, from_blob(row, 1)?)))?.collect()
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

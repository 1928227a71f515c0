//! An agent's Q tables, and the trials that the monitor has yet to record, in its data folder.

use std::error::Error;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction};
use tutela_core::Name;
use tutela_core::crew::{Chore, Crew};
use tutela_core::practice::MAX_TRIAL_BYTES;

use crate::link::LinkError;
use crate::{bus, database};

const SCHEMA: &str = "
    CREATE TABLE tables (robot TEXT PRIMARY KEY, kept BLOB NOT NULL) STRICT;
    CREATE TABLE unsent (id TEXT NOT NULL UNIQUE, trial BLOB NOT NULL) STRICT;";

type Fallible<T> = Result<T, Box<dyn Error>>;

/// A file of its own, since the log's copy belongs to the link's thread. It is made when there is
/// first something to store.
pub(crate) struct Diary {
    path: PathBuf,
    database: Option<Connection>,
}

impl Diary {
    /// Gives `crew` what is stored in `folder`.
    pub fn load(folder: &Path, crew: &mut Crew) -> Result<Self, LinkError> {
        let mut diary = Self { path: folder.join("practice.sqlite"), database: None };
        let failed = |cause: Box<dyn Error>| LinkError::Folder {
            folder: folder.to_owned(),
            cause: cause.to_string(),
        };
        if diary.path.exists() {
            diary.read(crew).map_err(failed)?;
        }
        Ok(diary)
    }

    fn begin(&mut self) -> Fallible<Transaction<'_>> {
        let database = match self.database.take() {
            Some(database) => database,
            None => database::open(&self.path, SCHEMA, true)?,
        };
        Ok(self.database.insert(database).transaction()?)
    }

    fn read(&mut self, crew: &mut Crew) -> Fallible<()> {
        let database = self.begin()?;
        let mut select = database.prepare("SELECT robot, kept FROM tables")?;
        let tables = select.query_and_then([], |row| -> Fallible<_> {
            let robot = Name::from(row.get_ref(0)?.as_str()?);
            Ok((robot, bus::decode(row.get_ref(1)?.as_blob()?)?))
        })?;
        let mut select = database.prepare("SELECT trial FROM unsent ORDER BY rowid")?;
        let unsent = select.query_and_then([], |row| -> Fallible<_> {
            Ok(bus::decode(row.get_ref(0)?.as_blob()?)?)
        })?;
        crew.load_records(tables.collect::<Fallible<_>>()?, unsent.collect::<Fallible<_>>()?);
        Ok(())
    }

    /// Does the chores. If the disk is full the robots go on, and the monitor has their tables.
    pub fn write(&mut self, chores: &[Chore]) {
        if let Err(error) = self.store(chores) {
            tracing::error!("{} cannot be written: {error}", self.path.display());
        }
    }

    fn store(&mut self, mut chores: &[Chore]) -> Fallible<()> {
        if let [Chore::SetAside, rest @ ..] = chores {
            self.set_aside()?;
            chores = rest;
        }
        if chores.is_empty() {
            return Ok(());
        }
        let database = self.begin()?;
        for chore in chores {
            match chore {
                Chore::Keep(robot, table) => database
                    .execute("REPLACE INTO tables VALUES (?, ?)", (&**robot, bus::encode(table)))?,
                Chore::Hold(trial) => database.execute(
                    "REPLACE INTO unsent VALUES (?, ?)",
                    (trial.id.to_string(), bus::encode(trial)),
                )?,
                Chore::Release(id) => {
                    database.execute("DELETE FROM unsent WHERE id = ?", [id.to_string()])?
                }
                Chore::SetAside | Chore::Complain(_) => 0,
            };
        }
        Ok(database.commit()?)
    }

    /// Tables that go with another log mean nothing under this one, but are not thrown away.
    fn set_aside(&mut self) -> Fallible<()> {
        if self.database.take().is_some() {
            let name = format!("set-aside-practice-{}.sqlite", uuid::Uuid::new_v4().simple());
            let aside = self.path.with_file_name(name);
            std::fs::rename(&self.path, &aside)?;
            tracing::warn!("the Q tables of the old log are set aside in {}", aside.display());
        }
        Ok(())
    }
}

/// Logs the trials that were too large to record.
pub(crate) fn complain(chores: &[Chore]) {
    for chore in chores {
        if let Chore::Complain(robot) = chore {
            tracing::error!(
                "a trial of `{robot}` is not recorded: with its table it is over {} MiB; use fewer \
                 states or a lower max_steps",
                MAX_TRIAL_BYTES >> 20
            );
        }
    }
}

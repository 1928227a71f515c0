//! The monitor's records on disk. The file is made when there is first something to store.

use std::path::PathBuf;

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, named_params};
use serde::de::DeserializeOwned;
use tutela_core::Name;
use tutela_core::monitor::{REMEMBERED_FRAMES, Tracks};
use tutela_core::practice::{Ending, Kept, Stage, Trail, Trial};
use tutela_runtime::bus;
use uuid::Uuid;

use crate::database;
use crate::error::{At, Error};

/// How many of a robot's practice trials are kept. Guided ones all are.
pub const KEPT_PRACTICE: usize = 10_000;
/// The same for the trials in which it performed.
const KEPT_PERFORMANCES: usize = 1000;
/// How many of the fleet's trials keep their trajectories, besides the guided ones.
const KEPT_TRAILS: usize = 2000;
const KEPT_TICKETS: usize = 100_000;

const SCHEMA: &str = "
    CREATE TABLE trials (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, robot TEXT NOT NULL,
        role TEXT NOT NULL, stage TEXT NOT NULL, at TEXT NOT NULL, trial BLOB NOT NULL) STRICT;
    CREATE INDEX trials_by_robot ON trials (robot, stage, number);
    CREATE TABLE trails (
        number INTEGER PRIMARY KEY, guided INTEGER NOT NULL, trail BLOB NOT NULL) STRICT;
    CREATE INDEX trails_by_kind ON trails (guided, number);
    CREATE TABLE tables (
        robot TEXT PRIMARY KEY, upto INTEGER NOT NULL, practised INTEGER NOT NULL,
        kept BLOB NOT NULL) STRICT;
    CREATE TABLE tickets (
        id TEXT NOT NULL UNIQUE, robot TEXT NOT NULL, teacher TEXT NOT NULL) STRICT;
    CREATE TABLE frames (team TEXT NOT NULL, id TEXT NOT NULL) STRICT;";

const SELECT: &str = "SELECT number, at, trial, number IN (SELECT number FROM trails) FROM trials";

/// A trial as the monitor has recorded it, but for its trail.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// Grows with each trial.
    pub number: i64,
    /// When it was recorded, in RFC 3339.
    pub at: String,
    /// The trial.
    pub trial: Trial,
    /// Whether its trail is kept.
    pub has_trail: bool,
}

/// Which trials to read.
#[derive(Clone, Debug, Default)]
pub struct Range {
    pub robot: Option<String>,
    pub role: Option<String>,
    pub after: Option<i64>,
    pub newest_first: bool,
}

pub struct TrialFile {
    path: PathBuf,
    durable: bool,
    connection: Option<Connection>,
}

fn decoded<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    let failed = |it| rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, Box::new(it));
    bus::decode(&row.get::<_, Vec<u8>>(column)?).map_err(failed)
}

fn recorded(row: &Row) -> rusqlite::Result<Recorded> {
    let (number, at, has_trail) = (row.get(0)?, row.get(1)?, row.get(3)?);
    Ok(Recorded { number, at, trial: decoded(row, 2)?, has_trail })
}

/// Deletes all but the last `kept` rows.
fn trim(database: &Connection, table: &str, kept: usize) -> rusqlite::Result<()> {
    let newest = format!("SELECT max(rowid) FROM {table}");
    database
        .execute(&format!("DELETE FROM {table} WHERE rowid <= ({newest}) - {kept}"), [])
        .map(drop)
}

impl TrialFile {
    pub fn new(path: PathBuf, durable: bool) -> Self {
        Self { path, durable, connection: None }
    }

    fn open(&mut self) -> Result<&mut Connection, Error> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => database::open(&self.path, SCHEMA, self.durable)?,
        };
        Ok(self.connection.insert(connection))
    }

    /// With no file, there is nothing to read.
    fn read<T: Default>(
        &mut self,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        if self.connection.is_none() && !self.path.exists() {
            return Ok(T::default());
        }
        read(self.open()?).at(&self.path)
    }

    fn write(
        &mut self,
        write: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<(), Error> {
        let connection = self.open().map_err(|cause| Error::Unwritable(cause.to_string()))?;
        let written = connection.transaction().and_then(|it| write(&it).and_then(|()| it.commit()));
        written.map_err(|cause| Error::Unwritable(cause.to_string()))
    }

    /// Writes a consistent copy, if there is anything to copy.
    pub fn copy(&mut self, to: &std::path::Path) -> Result<(), Error> {
        if self.path.exists() { database::copy(self.open()?, to) } else { Ok(()) }
    }

    /// A monitor that knows the frames whose events were paid before.
    pub fn tracks(&mut self) -> Result<Tracks, Error> {
        self.read(|database| {
            let mut select = database.prepare("SELECT team, id FROM frames ORDER BY rowid")?;
            let (mut rows, mut tracks) = (select.query([])?, Tracks::default());
            while let Some(row) = rows.next()? {
                let (team, id): (String, String) = (row.get(0)?, row.get(1)?);
                tracks.remember(team.into(), id.parse().unwrap_or_default());
            }
            Ok(tracks)
        })
    }

    pub fn add_frame(&mut self, team: &str, id: Uuid) -> Result<(), Error> {
        self.write(|database| {
            database.execute("INSERT INTO frames VALUES (?, ?)", (team, id.to_string()))?;
            trim(database, "frames", REMEMBERED_FRAMES)
        })
    }

    pub fn add_ticket(&mut self, id: Uuid, robot: &str, teacher: &str) -> Result<(), Error> {
        self.write(|database| {
            let row = (id.to_string(), robot, teacher);
            database.execute("INSERT INTO tickets VALUES (?, ?, ?)", row)?;
            trim(database, "tickets", KEPT_TICKETS)
        })
    }

    /// The teacher who gave `robot` a guide with this ticket, if one did.
    pub fn guided_by(&mut self, ticket: Uuid, robot: &str) -> Result<Option<String>, Error> {
        let select = "SELECT teacher FROM tickets WHERE id = ? AND robot = ?";
        let key = (ticket.to_string(), robot);
        self.read(|database| database.query_row(select, key, |row| row.get(0)).optional())
    }

    /// Records those of `trials` that are new, and deletes what has grown too old.
    pub fn add(&mut self, trials: Vec<Trial>) -> Result<(), Error> {
        self.write(|database| {
            trials.into_iter().try_for_each(|trial| insert(database, trial))?;
            let stale = "SELECT number FROM trails WHERE guided = 0 ORDER BY number DESC LIMIT -1";
            let delete =
                format!("DELETE FROM trails WHERE number IN ({stale} OFFSET {KEPT_TRAILS})");
            database.execute(&delete, []).map(drop)
        })
    }

    pub fn get(&mut self, id: Uuid) -> Result<Option<Recorded>, Error> {
        let select = format!("{SELECT} WHERE id = ?");
        self.read(|it| it.prepare_cached(&select)?.query_row([id.to_string()], recorded).optional())
    }

    pub fn trail(&mut self, number: i64) -> Result<Option<Trail>, Error> {
        let select = "SELECT trail FROM trails WHERE number = ?";
        self.read(|database| database.query_row(select, [number], |row| decoded(row, 0)).optional())
    }

    /// Gives `take` each trial in `range`, until it returns false.
    pub fn each(
        &mut self,
        range: &Range,
        mut take: impl FnMut(Recorded) -> bool,
    ) -> Result<(), Error> {
        let robot = if range.robot.is_some() { "robot = :robot" } else { ":robot IS NULL" };
        let order = if range.newest_first { "DESC" } else { "ASC" };
        let select = format!(
            "{SELECT} WHERE number IN (SELECT number FROM trials WHERE {robot} AND number > :after) \
             AND (:role IS NULL OR role = :role) ORDER BY number {order}"
        );
        let after = range.after.unwrap_or(0);
        self.read(|database| {
            let mut select = database.prepare_cached(&select)?;
            let names = named_params! {":robot": range.robot, ":role": range.role, ":after": after};
            let mut rows = select.query(names)?;
            while rows.next()?.map(recorded).transpose()?.is_some_and(&mut take) {}
            Ok(())
        })
    }

    /// The table that a robot's latest practice left.
    pub fn table(&mut self, robot: &str) -> Result<Option<Kept>, Error> {
        let select = "SELECT kept FROM tables WHERE robot = ?";
        self.read(|database| database.query_row(select, [robot], |row| decoded(row, 0)).optional())
    }

    /// Gives `take` each such table from the robot `first` on, until it returns false.
    pub fn tables(
        &mut self,
        first: &str,
        mut take: impl FnMut(Name, Kept) -> bool,
    ) -> Result<(), Error> {
        self.read(|database| {
            let select = "SELECT robot, kept FROM tables WHERE robot >= ? ORDER BY robot";
            let mut select = database.prepare_cached(select)?;
            let mut rows = select.query([first])?;
            while let Some(row) = rows.next()?
                && take(row.get::<_, String>(0)?.into(), decoded(row, 1)?)
            {}
            Ok(())
        })
    }
}

fn insert(database: &Connection, mut trial: Trial) -> rusqlite::Result<()> {
    let trail = std::mem::take(&mut trial.trail);
    let stage = trial.stage.word();
    let kept = match trial.stage {
        Stage::Imitate => None,
        Stage::Practise => Some(KEPT_PRACTICE as i64),
        Stage::Perform => Some(KEPT_PERFORMANCES as i64),
    };
    let (robot, table, at) = (&*trial.robot, &trial.table, jiff::Timestamp::now().to_string());
    let row = (trial.id.to_string(), robot, &table.role, stage, at, bus::encode(&trial));
    let insert = "INSERT OR IGNORE INTO trials VALUES (NULL, ?, ?, ?, ?, ?, ?)";
    if database.prepare_cached(insert)?.execute(row)? == 0 {
        return Ok(());
    }
    if !trail.points.is_empty() && trial.ending != Ending::Interrupted {
        let row = (database.last_insert_rowid(), kept.is_none(), bus::encode(&trail));
        database.prepare_cached("INSERT INTO trails VALUES (?, ?, ?)")?.execute(row)?;
    }
    if trial.stage == Stage::Practise {
        let upsert = "INSERT INTO tables VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE \
                      SET upto = ?2, practised = ?3, kept = ?4 WHERE (upto, practised) <= (?2, ?3)";
        let (upto, practised) = (table.upto.0.cast_signed(), table.practised.cast_signed());
        database.prepare_cached(upsert)?.execute((robot, upto, practised, bus::encode(table)))?;
    }
    if let Some(kept) = kept {
        let delete = "DELETE FROM trials WHERE number IN (SELECT number FROM trials \
                      WHERE robot = ? AND stage = ? ORDER BY number DESC LIMIT -1 OFFSET ?)";
        database.prepare_cached(delete)?.execute((robot, stage, kept))?;
    }
    Ok(())
}

//! Trials, tables, permits and paid frames on disk. The file is made at its first write.

use rusqlite::{Connection, OptionalExtension, named_params, params};
use tutela_core::practice::{
    Ending, Experience, QSnapshot, REMEMBERED_FRAMES, Row, Stage, Tracks, Trajectory, Trial,
};
use tutela_core::{Name, Revision};
use tutela_runtime::store::trials::{self, TableReader};
use tutela_runtime::store::{Database, StoreError, StoreFile, from_blob, put, to_blob};
use uuid::Uuid;

use crate::error::Error;
use crate::tokens::Hash;

/// How many of a robot's practice trials are kept. Guided ones all are.
const KEPT_PRACTICE: usize = 10_000;
/// The same for the trials in which it performed.
const KEPT_PERFORMANCES: usize = 1000;
/// How many of the fleet's trials keep their trajectories, besides the guided ones.
const KEPT_TRAJECTORIES: usize = 2000;
const KEPT_PERMITS: usize = 100_000;

const SELECT: &str = "SELECT number, at, trial, number IN (SELECT number FROM trails) FROM trials";

/// The summary of a recorded trial.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// Grows with each trial.
    pub number: i64,
    /// When it was recorded, in RFC 3339.
    pub at: String,
    /// The trial without its table's rows, its experience and its trajectory, which are read apart.
    pub trial: Trial,
    /// Whether its trajectory is kept.
    pub has_trajectory: bool,
}

/// Which trials to read.
#[derive(Clone, Debug, Default)]
pub struct Range {
    pub robot: Option<String>,
    pub role: Option<String>,
    pub stage: Option<Stage>,
    pub after: Option<i64>,
    pub before: Option<i64>,
    pub newest_first: bool,
}

pub struct TrialFile {
    file: StoreFile,
    durable: bool,
    database: Option<Database>,
}

fn read_recorded(row: &rusqlite::Row) -> rusqlite::Result<Recorded> {
    let trial = from_blob(row, 2)?;
    Ok(Recorded { number: row.get(0)?, at: row.get(1)?, trial, has_trajectory: row.get(3)? })
}

/// Deletes all but the last `kept` rows.
fn trim(database: &Connection, table: &str, kept: usize) -> rusqlite::Result<()> {
    let newest = format!("SELECT max(rowid) FROM {table}");
    database
        .execute(&format!("DELETE FROM {table} WHERE rowid <= ({newest}) - {kept}"), [])
        .map(drop)
}

impl TrialFile {
    /// `file` has been checked, if it exists.
    pub fn new(file: StoreFile, durable: bool) -> Self {
        Self { file, durable, database: None }
    }

    fn open(&mut self) -> Result<&mut Database, StoreError> {
        let database = match self.database.take() {
            Some(database) => database,
            None => self.file.open_checked(self.durable)?,
        };
        Ok(self.database.insert(database))
    }

    /// With no file, there is nothing to read.
    fn read<T: Default>(
        &mut self,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        if self.database.is_none() && !self.file.was_made() {
            return Ok(T::default());
        }
        Ok(self.open()?.read(read)?)
    }

    fn write(
        &mut self,
        write: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<(), Error> {
        self.open().and_then(|database| database.write(write)).map_err(Error::unwritable)
    }

    /// Tracks that know the frames whose events were paid before.
    pub fn tracks(&mut self) -> Result<Tracks, Error> {
        self.read(|database| {
            let mut select = database.prepare("SELECT team, id FROM frames ORDER BY rowid")?;
            let (mut rows, mut tracks) = (select.query([])?, Tracks::default());
            while let Some(row) = rows.next()? {
                let (team, id): (String, String) = row.try_into()?;
                tracks.remember(team.into(), id.parse().unwrap_or_default());
            }
            Ok(tracks)
        })
    }

    pub fn add_frame(&mut self, team: &str, id: Uuid) -> Result<(), Error> {
        self.write(|database| {
            put(database, "INSERT INTO frames", params![team, id.to_string()])?;
            trim(database, "frames", REMEMBERED_FRAMES)
        })
    }

    pub fn add_permit(
        &mut self,
        id: Uuid,
        robot: &str,
        teacher: &str,
        token: Option<Hash>,
    ) -> Result<(), Error> {
        self.write(|database| {
            if let Some(token) = token {
                put(database, "INSERT INTO ticket_tokens", params![id.to_string(), token])?;
                trim(database, "ticket_tokens", KEPT_PERMITS)?;
            }
            put(database, "INSERT INTO tickets", params![id.to_string(), robot, teacher])?;
            trim(database, "tickets", KEPT_PERMITS)
        })
    }

    /// The teacher who gave `robot` a guide with this permit, if one did.
    pub fn guided_by(&mut self, permit: Uuid, robot: &str) -> Result<Option<String>, Error> {
        let select = "SELECT teacher FROM tickets WHERE id = ? AND robot = ?";
        let key = (permit.to_string(), robot);
        self.read(|database| database.query_row(select, key, |row| row.get(0)).optional())
    }

    /// The token that a guide came with, unless it was given in the hub's own process.
    pub fn permit_token(&mut self, permit: Uuid) -> Result<Option<Hash>, Error> {
        let select = "SELECT hash FROM ticket_tokens WHERE id = ?";
        let key = [permit.to_string()];
        self.read(|database| database.query_row(select, key, |row| row.get(0)).optional())
    }

    /// Records those of `trials` that are new, and deletes what has grown too old.
    pub fn add(&mut self, trials: Vec<Trial>) -> Result<(), Error> {
        self.write(|database| {
            trials.into_iter().try_for_each(|trial| insert(database, trial))?;
            let stale = "SELECT number FROM trails WHERE guided = 0 ORDER BY number DESC LIMIT -1";
            let delete =
                format!("DELETE FROM trails WHERE number IN ({stale} OFFSET {KEPT_TRAJECTORIES})");
            database.execute(&delete, []).map(drop)
        })
    }

    pub fn get(&mut self, id: Uuid) -> Result<Option<Recorded>, Error> {
        let select = format!("{SELECT} WHERE id = ?");
        self.read(|database| {
            database.prepare_cached(&select)?.query_row([id.to_string()], read_recorded).optional()
        })
    }

    pub fn require(&mut self, id: Uuid) -> Result<Recorded, Error> {
        self.get(id)?.ok_or_else(|| Error::NotFound(format!("there is no trial {id}")))
    }

    /// What was learned from in a trial, unless that is no longer recorded.
    pub fn experience(&mut self, id: Uuid) -> Result<Option<Experience>, Error> {
        let Some(Recorded { number, .. }) = self.get(id)? else { return Ok(None) };
        self.read(|database| trials::experience(database, number))
    }

    /// The rows of a trial's table, unless damage has lost them.
    pub fn rows(
        &mut self,
        reader: &mut TableReader,
        number: i64,
    ) -> Result<Option<Vec<Row>>, Error> {
        self.read(|database| reader.rows(database, number))
    }

    /// The weight of a trial's table.
    pub fn weight(&mut self, number: i64) -> Result<usize, Error> {
        self.read(|database| trials::weight(database, number))
    }

    /// The table that a trial left, if that is still recorded.
    pub fn table_after(&mut self, id: Uuid) -> Result<Option<QSnapshot>, Error> {
        let Some(Recorded { number, trial, .. }) = self.get(id)? else { return Ok(None) };
        let rows = self.rows(&mut TableReader::default(), number)?;
        Ok(rows.map(|rows| QSnapshot { rows, ..trial.table }))
    }

    /// A trial with its table and its experience, but not its trajectory.
    pub fn whole(&mut self, id: Uuid) -> Result<Recorded, Error> {
        let mut recorded = self.require(id)?;
        let lost = || Error::NotFound(format!("the table of trial {id} was lost to damage"));
        recorded.trial.table = self.table_after(id)?.ok_or_else(lost)?;
        recorded.trial.experience = self.experience(id)?.ok_or_else(lost)?;
        Ok(recorded)
    }

    /// Whether each of a robot's practice trials went on from the one before it.
    pub fn is_unbranched(&mut self, robot: &str) -> Result<bool, Error> {
        const PRACTICE: &str = "FROM trials WHERE robot = ? AND stage = 'practise'";
        self.read(|database| {
            let generation = |order: &str| {
                let select = format!("SELECT trial {PRACTICE} ORDER BY number {order} LIMIT 1");
                let read = |row: &rusqlite::Row| from_blob::<Trial>(row, 0);
                let trial = database.prepare_cached(&select)?.query_row([robot], read).optional();
                trial.map(|trial| trial.map_or(0, |trial| trial.table.generation))
            };
            let mut count = database.prepare_cached(&format!("SELECT count(*) {PRACTICE}"))?;
            let count: u32 = count.query_row([robot], |row| row.get(0))?;
            Ok(generation("DESC")?.checked_sub(generation("ASC")?)
                == Some(count.saturating_sub(1).into()))
        })
    }

    pub fn trajectory(&mut self, number: i64) -> Result<Option<Trajectory>, Error> {
        let select = "SELECT trail FROM trails WHERE number = ?";
        self.read(|database| {
            database.query_row(select, [number], |row| from_blob(row, 0)).optional()
        })
    }

    /// Gives `take` each trial in `range`, until it returns false.
    pub fn each(
        &mut self,
        range: &Range,
        mut take: impl FnMut(Recorded) -> bool,
    ) -> Result<(), Error> {
        let Range { robot, role, stage, after, before, newest_first } = range;
        // An index serves only a plain comparison.
        let of_robot = if robot.is_some() { "robot = :robot" } else { ":robot IS NULL" };
        let in_stage = if stage.is_some() { "stage = :stage" } else { ":stage IS NULL" };
        let mut numbers =
            format!("{of_robot} AND {in_stage} AND number > :after AND number < :before");
        if robot.is_some() {
            numbers = format!("number IN (SELECT number FROM trials WHERE {numbers})");
        }
        let order = if *newest_first { "DESC" } else { "ASC" };
        let select = format!(
            "{SELECT} WHERE {numbers} AND (:role IS NULL OR role = :role) ORDER BY number {order}"
        );
        self.read(|database| {
            let mut select = database.prepare_cached(&select)?;
            let names = named_params! {
                ":robot": robot,
                ":role": role,
                ":stage": stage.map(Stage::word),
                ":after": after.unwrap_or(0),
                ":before": before.unwrap_or(i64::MAX),
            };
            let mut rows = select.query(names)?;
            while rows.next()?.map(read_recorded).transpose()?.is_some_and(&mut take) {}
            Ok(())
        })
    }

    /// The table that a robot's latest practice left.
    pub fn table(&mut self, robot: &str) -> Result<Option<QSnapshot>, Error> {
        self.read(|database| kept(database, "tables", robot))
    }

    /// The robots that have practised after the trial with this number, or at all, and the number of
    /// the last trial.
    pub fn practised_after(&mut self, number: Option<i64>) -> Result<(Vec<Name>, i64), Error> {
        let select = match number {
            Some(_) => "SELECT robot FROM trials WHERE stage = 'practise' AND number > ?",
            None => "SELECT robot FROM tables WHERE ? IS NULL",
        };
        self.read(|database| {
            let robots = database
                .prepare_cached(select)?
                .query_map([number], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?;
            let last = "SELECT coalesce(max(number), 0) FROM trials";
            Ok((robots, database.query_row(last, [], |row| row.get(0))?))
        })
    }

    /// The robot's table that was last relearned.
    pub fn relearned(&mut self, robot: &str) -> Result<Option<QSnapshot>, Error> {
        self.read(|database| kept(database, "relearned", robot))
    }

    pub fn put_relearned(&mut self, robot: &str, table: &QSnapshot) -> Result<(), Error> {
        let row = params![robot, table.upto.0.cast_signed(), to_blob(table)];
        self.write(|database| put(database, "REPLACE INTO relearned", row).map(drop))
    }

    /// Fits the tables to a log that ends at `head`, and may have lost what came after. Otherwise
    /// they would seem to know of the undos that take the lost entries' revisions.
    pub fn rewind(&mut self, head: Revision) -> Result<(), Error> {
        let select = "SELECT robot FROM tables WHERE upto > ?1 \
                      UNION SELECT robot FROM relearned WHERE upto > ?1";
        let ahead: Vec<String> = self.read(|database| {
            database.prepare(select)?.query_map([head.0.cast_signed()], |row| row.get(0))?.collect()
        })?;
        ahead.iter().try_for_each(|robot| self.write(|database| rewind(database, robot, head)))
    }

    /// Gives `take` each robot's latest table from the robot `first` on, until it returns false.
    pub fn tables(
        &mut self,
        first: &str,
        mut take: impl FnMut(Name, QSnapshot) -> bool,
    ) -> Result<(), Error> {
        self.read(|database| {
            let select = "SELECT robot, kept FROM tables WHERE robot >= ? ORDER BY robot";
            let mut select = database.prepare_cached(select)?;
            let mut rows = select.query([first])?;
            while let Some(row) = rows.next()?
                && take(row.get::<_, String>(0)?.into(), from_blob(row, 1)?)
            {}
            Ok(())
        })
    }
}

fn kept(database: &Connection, from: &str, robot: &str) -> rusqlite::Result<Option<QSnapshot>> {
    let mut select =
        database.prepare_cached(&format!("SELECT kept FROM {from} WHERE robot = ?"))?;
    select.query_row([robot], |row| from_blob(row, 0)).optional()
}

fn put_table(database: &Connection, robot: &str, table: &QSnapshot) -> rusqlite::Result<()> {
    let upto = table.upto.0.cast_signed();
    let row = params![robot, upto, table.practised.cast_signed(), to_blob(table)];
    put(database, "REPLACE INTO tables", row).map(drop)
}

fn rewind(database: &Connection, robot: &str, head: Revision) -> rusqlite::Result<()> {
    database.execute("DELETE FROM relearned WHERE robot = ?", [robot])?;
    if let Some(mut table) = kept(database, "tables", robot)? {
        table.rewind(head);
        put_table(database, robot, &table)?;
    }
    let mut select = database.prepare(&format!("{SELECT} WHERE robot = ?"))?;
    let recorded: Vec<_> = select.query_map([robot], read_recorded)?.collect::<Result<_, _>>()?;
    for Recorded { number, at, mut trial, .. } in recorded {
        if trial.table.upto > head {
            trial.table.rewind(head);
            trials::put_summary(database, number, &at, &trial)?;
        }
    }
    Ok(())
}

fn insert(database: &Connection, mut trial: Trial) -> rusqlite::Result<()> {
    if database
        .prepare_cached("SELECT 1 FROM trials WHERE id = ?")?
        .exists([trial.id.to_string()])?
    {
        return Ok(());
    }
    // The number is part of the checksum, so it cannot be left to SQLite.
    let next = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'trials'";
    let number: i64 = database.prepare_cached(next)?.query_row([], |row| row.get(0))?;
    let robot = trial.robot.clone();
    let stage = trial.stage;
    let trajectory = std::mem::take(&mut trial.trail);
    if !trajectory.points.is_empty() && trial.ending != Ending::Interrupted {
        let row = params![number, stage == Stage::Imitate, to_blob(&trajectory)];
        put(database, "REPLACE INTO trails", row)?;
    }
    let latest = if stage == Stage::Practise { kept(database, "tables", &robot)? } else { None };
    let is_latest = latest.as_ref().is_none_or(|latest| latest.version() <= trial.table.version());
    let at = jiff::Timestamp::now().to_string();
    let table = trials::insert(database, number, &at, trial, latest)?;
    if stage == Stage::Practise && is_latest {
        put_table(database, &robot, &table)?;
    }
    match stage {
        Stage::Imitate => Ok(()),
        Stage::Practise => trials::trim(database, &robot, stage, KEPT_PRACTICE),
        Stage::Perform => trials::trim(database, &robot, stage, KEPT_PERFORMANCES),
    }
}

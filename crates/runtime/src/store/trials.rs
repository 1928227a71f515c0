//! How a hub stores a trial: a short summary in one row, and its details in another.
//!
//! The details are its experience and its table, both compressed. The table is stored as edits to
//! that of the robot's previous trial in the same stage, and now and then whole.

use std::collections::HashMap;
use std::mem::take;

use rusqlite::{Connection, OptionalExtension, Result, params};
use tutela_core::practice::{Experience, QSnapshot, Row, Stage, Trial};

use super::checksum::put;
use super::types::{TableEdits, compress, decompress};
use super::{Storable, from_blob, to_blob};

/// Every so many tables are stored whole. That bounds what reading one costs, and what damage loses.
const WHOLE_EVERY: i64 = 64;

/// Stores a trial but for its trajectory, and gives its table back. `latest` is a table that an
/// earlier trial of the robot left. If that is the previous one, it need not be read.
pub fn insert(
    database: &Connection,
    number: i64,
    at: &str,
    mut trial: Trial,
    latest: Option<QSnapshot>,
) -> Result<QSnapshot> {
    let weight = trial.table.weight() as i64;
    let rows = take(&mut trial.table.rows);
    let experience = compress(&take(&mut trial.experience).to_stored());
    let edited = previous(database, &trial, latest)?.and_then(|(base, depth, old)| {
        Some((Some(base), depth + 1, TableEdits::between(&old, &rows)?))
    });
    let (base, depth, edits) = edited.unwrap_or_else(|| (None, 0, TableEdits::whole(&rows)));

    let edits = compress(&edits);
    let row =
        params![number, trial.robot, trial.stage.word(), base, depth, weight, experience, edits];
    put(database, "REPLACE INTO details", row)?;
    put_summary(database, number, at, &trial)?;
    Ok(QSnapshot { rows, ..trial.table })
}

/// Stores the summary of a trial, which is the trial without its details.
pub fn put_summary(database: &Connection, number: i64, at: &str, trial: &Trial) -> Result<()> {
    let Trial { id, robot, stage, table, .. } = trial;
    let row = params![number, id.to_string(), robot, table.role, stage.word(), at, to_blob(trial)];
    put(database, "REPLACE INTO trials", row).map(drop)
}

/// The number, depth and rows of the table that a trial's can be stored as edits to.
fn previous(
    database: &Connection,
    trial: &Trial,
    latest: Option<QSnapshot>,
) -> Result<Option<(i64, i64, Vec<Row>)>> {
    let select = "SELECT number, depth, id FROM details JOIN trials USING (number) \
                  WHERE details.robot = ? AND details.stage = ? ORDER BY details.number DESC LIMIT 1";
    let key = (&trial.robot, trial.stage.word());
    let found: Option<(i64, i64, String)> =
        database.prepare_cached(select)?.query_row(key, |row| row.try_into()).optional()?;
    let Some((number, depth, id)) = found.filter(|(_, depth, _)| depth + 1 < WHOLE_EVERY) else {
        return Ok(None);
    };
    // Edits to a table that damage has lost could never be read.
    let run = "SELECT depth FROM details WHERE robot = ? AND stage = ? AND number <= ? \
               ORDER BY number DESC LIMIT ?";
    let mut run = database.prepare_cached(run)?;
    let depths = run.query_map((key.0, key.1, number, depth + 1), |row| row.get(0))?;
    if !depths.collect::<Result<Vec<i64>>>()?.into_iter().eq((0..=depth).rev()) {
        return Ok(None);
    }
    let rows = match latest.filter(|table| table.last == id.parse().ok()) {
        Some(table) => Some(table.rows),
        None => TableReader::default().rows(database, number)?,
    };
    Ok(rows.map(|rows| (number, depth, rows)))
}

/// Deletes all but a robot's last `kept` trials of a stage, and the details that no other needs.
pub fn trim(database: &Connection, robot: &str, stage: Stage, kept: usize) -> Result<()> {
    let stage = stage.word();
    let summaries = "DELETE FROM trials WHERE number IN (SELECT number FROM trials \
                     WHERE robot = ? AND stage = ? ORDER BY number DESC LIMIT -1 OFFSET ?)";
    let details = "DELETE FROM details WHERE robot = ?1 AND stage = ?2 AND number < (\
                   SELECT max(number) FROM details WHERE robot = ?1 AND stage = ?2 AND depth = 0 \
                   AND number <= (SELECT min(number) FROM trials WHERE robot = ?1 AND stage = ?2))";
    if database.prepare_cached(summaries)?.execute((robot, stage, kept as i64))? > 0 {
        database.prepare_cached(details)?.execute((robot, stage))?;
    }
    Ok(())
}

/// What was learned from in a trial, unless damage has lost it.
pub fn experience(database: &Connection, number: i64) -> Result<Option<Experience>> {
    let mut select = database.prepare_cached("SELECT experience FROM details WHERE number = ?")?;
    select.query_row([number], |row| decompress(row, 0).map(Experience::from_stored)).optional()
}

/// The [weight](QSnapshot::weight) of a trial's table.
pub fn weight(database: &Connection, number: i64) -> Result<usize> {
    let mut select = database.prepare_cached("SELECT weight FROM details WHERE number = ?")?;
    let weight: Option<u32> = select.query_row([number], |row| row.get(0)).optional()?;
    Ok(weight.unwrap_or(0) as usize)
}

/// Reads trials' tables. It is quickest oldest first, since it remembers those that it has read.
#[derive(Default)]
pub struct TableReader {
    known: HashMap<i64, Vec<Row>>,
}

impl TableReader {
    /// The rows of a trial's table, unless damage has lost them.
    pub fn rows(&mut self, database: &Connection, number: i64) -> Result<Option<Vec<Row>>> {
        let mut select =
            database.prepare_cached("SELECT base, edits FROM details WHERE number = ?")?;
        let mut steps = Vec::<TableEdits>::new();
        let mut next = Some(number);
        let first = loop {
            let Some(number) = next else { break Vec::new() };
            if let Some(rows) = self.known.remove(&number) {
                break rows;
            }
            let found = select.query_row([number], |row| Ok((row.get(0)?, decompress(row, 1)?)));
            let Some((base, edits)) = found.optional()? else { return Ok(None) };
            steps.push(edits);
            next = base;
        };
        let rows = steps.into_iter().rev().try_fold(first, |rows, edits| edits.apply(rows));
        self.known.extend(rows.clone().map(|rows| (number, rows)));
        Ok(rows)
    }
}

/// Moves the details out of trials that format 1 stored whole. An unreadable one is deleted, and so
/// stays only in the old file, which is set aside.
pub(super) fn split_all(database: &Connection) -> Result<()> {
    let mut numbers =
        database.prepare("SELECT number FROM trials ORDER BY robot, stage, number")?;
    let numbers: Vec<i64> = numbers.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    let mut select = database.prepare("SELECT at, trial FROM trials WHERE number = ?")?;
    let mut latest = None;
    for number in numbers {
        let (at, trial): (String, _) =
            select.query_row([number], |row| Ok((row.get(0)?, from_blob(row, 1))))?;
        if let Ok(trial) = trial {
            latest = Some(insert(database, number, &at, trial, latest)?);
        } else {
            tracing::warn!("trial {number} is damaged, and is left out of the upgraded file");
            database.execute("DELETE FROM trials WHERE number = ?", [number])?;
            database.execute("DELETE FROM trails WHERE number = ?", [number])?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use tutela_core::Readings;
    use tutela_core::practice::Ending;
    use tutela_learn::q::Entry;
    use uuid::Uuid;

    use super::*;
    use crate::store::formats::TRIALS;

    /// Its table has one value, which is its number.
    fn trial(number: i64) -> Trial {
        let entry = Entry { value: number as f64, tried: true, ..Entry::default() };
        let row = Row { state: Readings::default(), entries: [("left".into(), entry)].into() };
        Trial {
            id: Uuid::from_u128(number as u128),
            robot: format!("r{}", number % 2).into(),
            stage: Stage::Practise,
            ending: Ending::Terminated,
            steps: 1,
            asked: 0,
            reward: 0.0,
            follows: None,
            table: QSnapshot { rows: vec![row], ..QSnapshot::default() },
            experience: Experience::default(),
            trail: Default::default(),
        }
    }

    #[test]
    fn old_trials_go_and_the_tables_of_the_others_can_still_be_read() -> Result<()> {
        const KEPT: i64 = 10;
        let mut database = Connection::open_in_memory()?;
        TRIALS.migrate(&mut database, TRIALS.newest())?;
        let count = |table: &str| -> Result<i64> {
            database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
        };
        for number in 1..=5 * WHOLE_EVERY {
            insert(&database, number, "", trial(number), None)?;
            trim(&database, &trial(number).robot, Stage::Practise, KEPT as usize)?;
            let oldest = 1.max(number - 2 * KEPT + 1);
            let rows = TableReader::default().rows(&database, oldest)?;
            assert_eq!(rows, Some(trial(oldest).table.rows));
            assert_eq!(count("trials")?, number.min(2 * KEPT));
            assert!(count("details")? < 2 * (KEPT + WHOLE_EVERY));
        }
        Ok(())
    }
}

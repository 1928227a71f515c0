//! The sightings of shadow mode, in the hub's data folder. They are stored by name, so that they
//! outlast a change of task as lessons do.

use std::collections::BTreeMap;
use std::sync::Arc;

use rusqlite::{Connection, params};
use tutela_core::shadow::Sighting;
use tutela_core::task::Task;
use tutela_core::{Lesson, Name, Situation};
use tutela_runtime::store::{
    BackgroundWriter, RowChange, StoreError, StoreFile, from_json, put, to_json,
};

/// The file, and what it has been given to hold.
pub struct ShadowFile {
    writer: BackgroundWriter<Row>,
    /// `None` is a row that was there at the start, and is to be written anew or deleted.
    written: BTreeMap<usize, Option<Arc<Sighting>>>,
}

/// A slot of the sample, and what is in it.
struct Row(usize, Option<Named>);

struct Named {
    /// The situation, with the program's choice as its action.
    choice: Lesson,
    robot: Name,
    decisions: u64,
    differs: bool,
}

impl ShadowFile {
    /// Opens the file, and reads the sightings that fit `task`.
    pub fn open(file: StoreFile, task: &Task) -> Result<(Self, Vec<Sighting>), StoreError> {
        let rows = if file.was_made() { file.read(read)? } else { Vec::new() };
        let writer = BackgroundWriter::start(file, &rows);
        let written = rows.iter().map(|Row(slot, _)| (*slot, None)).collect();
        let sightings = rows.into_iter().filter_map(|Row(_, named)| named?.sighting(task));
        Ok((Self { writer, written }, sightings.collect()))
    }

    /// Makes the file hold just these slots, and says whether it does.
    pub async fn save(&mut self, slots: &BTreeMap<usize, Arc<Sighting>>, task: &Task) -> bool {
        let gone = self.written.keys().filter(|slot| !slots.contains_key(slot));
        let mut rows = Vec::from_iter(gone.map(|&slot| Row(slot, None)));
        for (&slot, sighting) in slots {
            let written = self.written.get(&slot).and_then(Option::as_ref);
            if !written.is_some_and(|written| Arc::ptr_eq(written, sighting)) {
                rows.push(Row(slot, Some(Named::new(sighting, task))));
            }
        }
        self.written = slots.iter().map(|(&slot, kept)| (slot, Some(kept.clone()))).collect();
        self.writer.write(rows);
        self.writer.flush().await
    }

    pub async fn close(&self) {
        self.writer.close().await;
    }
}

impl Named {
    fn new(sighting: &Sighting, task: &Task) -> Self {
        let Sighting { situation, did, robot, decisions, differs, since } = sighting.clone();
        let choice = Lesson { revision: Some(since), ..situation.lesson(task, did) };
        Self { choice, robot, decisions, differs }
    }

    fn sighting(self, task: &Task) -> Option<Sighting> {
        let Self { mut choice, robot, decisions, differs } = self;
        let role = task.role_or_only(choice.role.as_deref()).ok()?;
        for feature in &role.features {
            if let Some(before) = feature.before {
                choice.state.0.entry(feature.name.clone()).or_insert(feature.kind.reading(before));
            }
        }
        let Lesson { robot: owner, state, allowed, .. } = &choice;
        let situation =
            Situation::named(task, Some(&role.name), owner.as_deref(), state, allowed.as_deref());
        let sighting = Sighting {
            situation: situation.ok()?,
            did: role.find_action(&choice.action)?,
            robot,
            decisions,
            differs,
            since: choice.revision?,
        };
        sighting.fits(task).then_some(sighting)
    }
}

fn read(database: &Connection) -> rusqlite::Result<Vec<Row>> {
    let mut select = database.prepare("SELECT * FROM sightings")?;
    let rows = select.query_map([], |row| {
        let named = Named {
            choice: from_json(&row.get::<_, String>("choice")?)?,
            robot: row.get("robot")?,
            decisions: row.get::<_, i64>("decisions")?.cast_unsigned(),
            differs: row.get("differs")?,
        };
        Ok(Row(row.get::<_, u32>("slot")? as usize, Some(named)))
    })?;
    rows.collect()
}

impl RowChange for Row {
    type Key = usize;

    fn key(&self) -> usize {
        self.0
    }

    fn is_deletion(&self) -> bool {
        self.1.is_none()
    }

    fn write(&self, database: &Connection) -> rusqlite::Result<usize> {
        let slot = self.0 as u32;
        let Some(Named { choice, robot, decisions, differs }) = &self.1 else {
            return database.execute("DELETE FROM sightings WHERE slot = ?", [slot]);
        };
        let row = params![slot, to_json(choice), robot, decisions.cast_signed(), differs];
        put(database, "REPLACE INTO sightings", row)
    }
}

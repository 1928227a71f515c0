//! An agent's own copy of the log, in its data folder.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tutela_core::log::{Entry, Follower, Learned, LogState, Pauses};
use tutela_core::{EntryId, Name, Revision};

use super::held_back::HeldBack;
use crate::store::formats::AGENT;
use crate::store::{LazyDatabase, StoreError, StoreFile, entries, from_json, put, to_json};

const PAUSES: &str = "pauses";
/// How many of the log's entries are in use. Without this fact, all are.
const IN_USE: &str = "in_use";
const AFTER_DAMAGE: &str = "The agent decides nothing until it has fetched the log from the hub \
                            again, so nothing is lost that the hub has";

/// Small values by name, as JSON.
type Facts = BTreeMap<String, String>;

/// An agent's own copy of the log, and of who is paused.
pub struct LogCopy {
    folder: PathBuf,
    database: LazyDatabase,
    facts: Facts,
    /// The last entry in use.
    last: Option<EntryId>,
    held_back: HeldBack,
    pauses: Pauses,
    _lock: File,
}

fn placed(folder: &Path) -> impl Fn(io::Error) -> StoreError + use<> {
    let folder = folder.to_owned();
    move |cause| StoreError::File(folder.clone(), cause)
}

impl LogCopy {
    /// Opens or makes a data folder, and reads the log in it, if there is an intact one.
    pub fn open(folder: &Path) -> Result<(Self, Option<(LogState, Pauses)>), StoreError> {
        let _lock = lock(folder).map_err(placed(folder))?;
        let mut database = LazyDatabase::new(StoreFile::new(folder, &AGENT));
        let read = |database: &Connection| {
            let facts = facts(database)?;
            let pauses = facts.get(PAUSES).map(|json| from_json::<Pauses>(json)).transpose()?;
            Ok((read_log(database)?, pauses.unwrap_or_default(), facts))
        };
        let ((log_state, held_back), pauses, facts) =
            database.load(read, keep_only_pauses, AFTER_DAMAGE)?;
        match database.open() {
            Ok(_) => {}
            Err(error) if log_state.is_none() => return Err(error),
            Err(error) => {
                tracing::warn!("{error}; deciding from the stored log, and storing nothing")
            }
        }
        let last = log_state.as_ref().map(LogState::head);
        let stored = log_state.map(|log_state| (log_state, pauses.clone()));
        Ok((
            Self { folder: folder.to_owned(), database, facts, last, held_back, pauses, _lock },
            stored,
        ))
    }

    pub(crate) fn follower(&self) -> Follower {
        Follower::new(self.last, self.pauses.clone()).with_held_back(self.held_back.entries())
    }

    /// Stores what is new, all or nothing.
    pub(crate) fn store(&mut self, learned: &Learned) -> Result<(), StoreError> {
        let database = self.database.open()?;
        if learned.anew
            && let Some(last) = self.last
        {
            let count = last.revision.next().0 as usize;
            let old = database.read(|database| entries::stretch(database, Revision(0), count))?;
            set_aside(&old, &self.folder).map_err(placed(&self.folder))?;
        }
        let last = learned.entries.last().map(|entry| entry.mark).or(self.last);
        database.write(|database| {
            self.held_back.write(database, &learned.entries)?;
            put_in_use(database, last)?;
            put_fact(database, PAUSES, &to_json(&learned.pauses))
        })?;
        self.held_back.note_written(&learned.entries);
        self.held_back.release(learned.entries.len());
        self.last = last;
        self.pauses = learned.pauses.clone();
        Ok(())
    }

    /// Stores entries that follow the last one in use, without taking them into use.
    pub(crate) fn hold_back(&mut self, next: &[Arc<Entry>]) -> Result<(), StoreError> {
        if !self.held_back.has(next) {
            self.database.open()?.write(|database| {
                self.held_back.write(database, next)?;
                put_in_use(database, self.last)
            })?;
            self.held_back.note_written(next);
        }
        Ok(())
    }

    /// Up to `limit` of the entries in use, starting with the one at `from`. A read-only disk will
    /// do.
    pub(crate) fn read(
        &mut self,
        from: Revision,
        limit: usize,
    ) -> Result<Vec<Arc<Entry>>, StoreError> {
        let in_use = self.last.map_or(0, |id| id.revision.next().0);
        let limit = limit.min(in_use.saturating_sub(from.0) as usize);
        let read = |database: &Connection| entries::stretch(database, from, limit);
        let entries = match self.database.open() {
            Ok(database) => database.read(read)?,
            Err(_) => self.database.file().read(read)?,
        };
        Ok(entries.into_iter().map(Arc::new).collect())
    }

    /// The name that the hub last gave for the token with this hash.
    pub(crate) fn identity(&self, token_hash: &str) -> Option<Name> {
        let (hash, name): (String, _) = self.fact("identity")?;
        (hash == token_hash).then_some(name)?
    }

    pub(crate) fn store_identity(
        &mut self,
        token_hash: &str,
        name: Option<&str>,
    ) -> Result<(), StoreError> {
        self.set_fact("identity", &(token_hash, name))
    }

    fn fact<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.facts.get(name)?).ok()
    }

    fn set_fact(&mut self, name: &str, value: &impl Serialize) -> Result<(), StoreError> {
        let json = serde_json::json!(value).to_string();
        if self.facts.get(name) != Some(&json) {
            self.database.open()?.write(|database| put_fact(database, name, &json))?;
            self.facts.insert(name.into(), json);
        }
        Ok(())
    }
}

/// Makes the folder if need be, and takes it for this agent.
fn lock(folder: &Path) -> io::Result<File> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let path = folder.join("agent.lock");
    // A lock needs no writing, so on a read-only disk whatever is there will do.
    let file =
        File::create(&path).or_else(|_| File::open(&path)).or_else(|_| File::open(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::Error::other(
            "another agent is using this folder; stop it, or give this one its own --data",
        )),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn facts(database: &Connection) -> rusqlite::Result<Facts> {
    let mut select = database.prepare("SELECT name, value FROM facts")?;
    select.query_map([], |row| row.try_into())?.collect()
}

fn put_fact(database: &Connection, name: &str, json: &str) -> rusqlite::Result<()> {
    put(database, "REPLACE INTO facts", params![name, json]).map(drop)
}

fn put_in_use(database: &Connection, last: Option<EntryId>) -> rusqlite::Result<()> {
    let count = last.map_or(0, |id| id.revision.next().0);
    put_fact(database, IN_USE, &count.to_string())
}

fn read_log(database: &Connection) -> rusqlite::Result<(Option<LogState>, HeldBack)> {
    HeldBack::read(database, facts(database)?.get(IN_USE).and_then(|count| count.parse().ok()))
}

/// Empties the log of a damaged copy, whose start may hold lessons that were undone later. If the
/// record of the pauses is damaged too, that start stands in for it.
fn keep_only_pauses(database: &Connection) -> rusqlite::Result<()> {
    if facts(database)?.get(PAUSES).is_none_or(|json| from_json::<Pauses>(json).is_err()) {
        let log_state = entries::log_state(database)?;
        let pauses = log_state.map(|log_state| log_state.pauses().clone()).unwrap_or_default();
        put_fact(database, PAUSES, &to_json(&pauses))?;
    }
    entries::truncate(database, 0)
}

/// Keeps a log whose place another is about to take: all its entries in one file, and its live
/// lessons and rules in a second, which can be imported.
fn set_aside(log: &[Entry], folder: &Path) -> io::Result<()> {
    let log_state = LogState::read(log).map_err(io::Error::other)?;
    let EntryId { revision, stamp } = log_state.head();
    let path = folder.join(format!("set-aside-{revision}-{stamp:016x}.log"));
    write_lines(&path, log.iter().map(to_json))?;
    let task = log_state.task();
    let lessons = log_state
        .live()
        .map(|taught| (taught.revision, serde_json::json!(taught.lesson(task)).to_string()));
    let rules = task.roles.iter().flat_map(|role| log_state.rules().list(role.id).exported());
    let rules = rules.map(|(age, rule)| (age, serde_json::json!(rule).to_string()));
    let mut lines = Vec::from_iter(lessons.chain(rules));
    lines.sort_by_key(|(age, _)| *age);
    if !lines.is_empty() {
        write_lines(&path.with_extension("jsonl"), lines.into_iter().map(|(_, line)| line))?;
    }
    File::open(folder)?.sync_all()?;
    tracing::info!(
        "following the hub's log, as its owner chose; the old one is set aside in {}",
        path.display()
    );
    Ok(())
}

fn write_lines(path: &Path, lines: impl Iterator<Item = impl Display>) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for line in lines {
        writeln!(file, "{line}")?;
    }
    file.into_inner()?.sync_all()
}

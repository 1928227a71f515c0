//! One stored file: checking, opening, upgrading, copying and repairing it.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rusqlite::backup::Backup;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::disk::{self, Draft};
use super::error::{damage, is_damage};
use super::reading::{self, BUSY_TIMEOUT, WAL, WAL_INDEX, beside};
use super::salvage::salvage;
use super::schema::{self, Contents};
use super::witness::{self, Counts, Witness};
use super::{Format, StoreError, entries};

/// A file of some format in some folder. It need not exist yet.
#[derive(Clone, Debug)]
pub struct StoreFile {
    folder: PathBuf,
    path: PathBuf,
    format: &'static Format,
}

type Result<T> = std::result::Result<T, StoreError>;

impl StoreFile {
    /// The file of this format in `folder`.
    pub fn new(folder: &Path, format: &'static Format) -> Self {
        Self { folder: folder.into(), path: folder.join(format.name), format }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the folder has the file, or shows that it once had.
    pub fn was_made(&self) -> bool {
        self.parts().iter().any(|part| part.exists())
    }

    /// Whether opening it would upgrade it.
    pub fn is_outdated(&self) -> bool {
        let version = reading::connect(&self.path).and_then(|file| schema::version(&file));
        version.is_ok_and(|version| (1..self.format.newest()).contains(&version))
    }

    /// Fails if the file is missing, damaged or too new. It writes nothing.
    pub fn check(&self) -> Result<()> {
        self.checked().map(drop)
    }

    /// Checks the file, and gives `work` its contents in the newest format. It writes nothing.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let file = self.checked()?;
        let read = || {
            if schema::version(&file)? == self.format.newest() {
                return work(&file);
            }
            let mut upgraded = Connection::open_in_memory()?;
            Backup::new(&file, &mut upgraded)?.step(-1)?;
            self.format.migrate(&mut upgraded, self.format.newest())?;
            work(&upgraded)
        };
        read().map_err(|cause| self.error(cause))
    }

    /// A connection for writing. A new file is made, and an older one upgraded.
    pub(super) fn connect_to_newest(&self, durable: bool) -> Result<Connection> {
        if !self.was_made() {
            self.create()?;
        }
        let mut connection = self.connect(durable).map_err(|cause| self.error(cause))?;
        let version = schema::version(&connection).map_err(|cause| self.error(cause))?;
        if version < self.format.newest() {
            self.upgrade(&mut connection, version)?;
        }
        Ok(connection)
    }

    /// Checks the file and copies it into `folder` in the format that it has, while others may be
    /// writing to it.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        let copy = Self::new(folder, self.format);
        let file = self.checked()?;
        file.execute_batch("COMMIT").map_err(|cause| self.error(cause))?;
        copy.draft_from(&file)?.keep(&copy.path).map_err(|cause| copy.io_error(cause))?;
        let counts = reading::connect(&copy.path).and_then(|copy| counts(&copy));
        let counts = counts.map_err(|cause| copy.error(cause))?;
        let witness = Witness::of(&copy.path).write(counts);
        witness.and_then(|file| file.sync_all()).map_err(|cause| copy.io_error(cause))
    }

    pub(super) fn replace_with_salvage(
        &self,
        amend: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<Option<PathBuf>> {
        // No fewer writes than the witness knows of, so that it can stay until the next one.
        let writes = Witness::of(&self.path).read().unwrap_or_default().writes;
        let draft = self.draft(|repaired| {
            salvage(self.format, &self.path, repaired)?;
            amend(repaired)?;
            repaired.execute("UPDATE counts SET writes = ?", [writes]).map(drop)
        })?;
        let replace = || {
            let aside = self.was_made().then(|| self.copy_aside("damaged")).transpose()?;
            disk::remove(&[beside(&self.path, WAL), beside(&self.path, WAL_INDEX)])?;
            draft.keep(&self.path)?;
            Ok(aside)
        };
        replace().map_err(|cause| self.io_error(cause))
    }

    /// Moves the file, which must be closed, into a new folder that is named for `reason`.
    pub fn set_aside(&self, reason: &str) -> Result<PathBuf> {
        let aside = self.copy_aside(reason).map_err(|cause| self.io_error(cause))?;
        disk::remove(&self.parts()).map_err(|cause| self.io_error(cause))?;
        Ok(aside)
    }

    /// The error for a file that is damaged in this way.
    pub fn damaged(&self, cause: impl ToString) -> StoreError {
        let loss = match self.format.contents {
            Contents::Rows(rows) => format!("{rows} may be lost"),
            Contents::Log => self.lost_entries(),
        };
        StoreError::Damaged { path: self.path.clone(), cause: cause.to_string(), loss }
    }

    pub(super) fn error(&self, cause: rusqlite::Error) -> StoreError {
        if is_damage(&cause) {
            return self.damaged(cause);
        }
        StoreError::Sqlite(self.path.clone(), cause)
    }

    fn io_error(&self, cause: io::Error) -> StoreError {
        StoreError::File(self.path.clone(), cause)
    }

    fn lost_entries(&self) -> String {
        let intact = Connection::open_in_memory().and_then(|mut salvaged| {
            salvage(self.format, &self.path, &mut salvaged)?;
            Ok(entries::count_intact(&salvaged))
        });
        let written = Witness::of(&self.path).read().map(|counts| counts.entries);
        match (intact.unwrap_or(0), written) {
            (intact, Some(written)) if intact == written => "No entry of the log is lost".into(),
            (intact, Some(written)) if intact < written => {
                format!("The last {} of the log's {written} entries are lost", written - intact)
            }
            (0, _) => "The whole log is lost".into(),
            (intact, _) => format!("Any entries after the log's first {intact} are lost"),
        }
    }

    fn parts(&self) -> [PathBuf; 4] {
        let path = &self.path;
        [Witness::of(path).0, beside(path, WAL_INDEX), beside(path, WAL), path.clone()]
    }

    /// A read-only connection, in the transaction in which the file was found intact.
    fn checked(&self) -> Result<Connection> {
        // First, since a writer may move both on.
        let witnessed = Witness::of(&self.path).read().unwrap_or_default();
        match fs::metadata(&self.path) {
            Ok(file) if file.len() == 0 => return Err(self.damaged("it is empty")),
            Ok(_) => {}
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Err(self.damaged("it is missing"));
            }
            Err(cause) => return Err(self.io_error(cause)),
        }
        let begin = || {
            let file = reading::connect(&self.path)?;
            file.execute_batch("BEGIN")?;
            Ok((schema::version(&file)?, file))
        };
        let (found, file) = begin().map_err(|cause| self.error(cause))?;
        let known = self.format.newest();
        if found > known {
            return Err(StoreError::Newer { path: self.path.clone(), found, known });
        }
        let check = || {
            self.format.check(&file, found)?;
            match witnessed.writes - counts(&file)?.writes {
                _ if found == 0 => Err(damage("it has no tables")),
                ..=0 => Ok(()),
                lost => Err(damage(format!(
                    "it lacks the last {lost} of the writes to it, so its -wal file is damaged or \
                     gone, or an older copy has taken its place"
                ))),
            }
        };
        check().map_err(|cause| self.error(cause))?;
        Ok(file)
    }

    fn connect(&self, durable: bool) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags)?;
        // SQLite settles for reading, and would stay so when the disk can be written again.
        if connection.is_readonly(MAIN_DB)? {
            let code = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_READONLY);
            return Err(rusqlite::Error::SqliteFailure(code, Some("it is read-only".into())));
        }
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "synchronous", if durable { "FULL" } else { "OFF" })?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        Ok(connection)
    }

    /// The file gets its name once it has its tables, so an empty one is always a damaged one.
    fn create(&self) -> Result<()> {
        let draft = self.draft(|new| self.format.migrate(new, self.format.newest()))?;
        draft.keep_if_first(&self.path).map_err(|cause| self.io_error(cause))
    }

    /// If this fails the file is unchanged and its copy goes, since one for each try would fill
    /// the disk.
    fn upgrade(&self, connection: &mut Connection, version: u32) -> Result<()> {
        let draft = self.draft_from(connection)?;
        let aside = disk::folder_aside(&self.path, &format!("format-{version}"));
        let aside = aside.map_err(|cause| self.io_error(cause))?;
        draft.keep(&aside.path().join(self.format.name)).map_err(|cause| self.io_error(cause))?;
        let newest = self.format.newest();
        self.format.migrate(connection, newest).map_err(|cause| self.error(cause))?;
        let aside = aside.keep();
        tracing::info!(
            "{} is upgraded to format {newest}; the old file is set aside in {}",
            self.path.display(),
            aside.display()
        );
        let checkpoint = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        checkpoint.map_err(|cause| self.error(cause))
    }

    /// A draft, filled by `fill`.
    fn draft(&self, fill: impl FnOnce(&mut Connection) -> rusqlite::Result<()>) -> Result<Draft> {
        let draft = Draft::new(&self.folder).map_err(|cause| self.io_error(cause))?;
        let filled = Connection::open(draft.path()).and_then(|mut database| {
            database.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
            fill(&mut database)?;
            database.pragma_update(None, "journal_mode", "WAL")
        });
        filled.map_err(|cause| StoreError::Sqlite(self.path.clone(), cause))?;
        Ok(draft)
    }

    /// A draft with a copy of `source`.
    fn draft_from(&self, source: &Connection) -> Result<Draft> {
        let draft = Draft::new(&self.folder).map_err(|cause| self.io_error(cause))?;
        let name = draft.path().as_os_str().as_bytes();
        let copied = source.execute("VACUUM INTO CAST(? AS TEXT)", [name]);
        copied.map_err(|cause| StoreError::Sqlite(self.path.clone(), cause))?;
        Ok(draft)
    }

    /// Copies the file and those that go with it, byte for byte.
    fn copy_aside(&self, reason: &str) -> io::Result<PathBuf> {
        let aside = disk::folder_aside(&self.path, reason)?;
        disk::copy_into(aside.path(), &self.parts())?;
        Ok(aside.keep())
    }
}

fn counts(database: &Connection) -> rusqlite::Result<Counts> {
    if !database.table_exists(None, witness::TABLE)? {
        return Ok(Counts::default());
    }
    Counts::of(database)
}

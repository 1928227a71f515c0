//! A hub's data folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tutela_core::log::{Change, Entry, LogState};
use tutela_core::task::Task;
use tutela_runtime::store::formats::{FLEET, LOG, PICTURES, SHADOW, TOKENS, TRIALS};
use tutela_runtime::store::{Format, StoreFile, entries};

use crate::error::{At, Error};

/// The databases, in the order in which a backup copies them. The log must have all that those
/// before it refer to, and a picture is stored before its lesson.
pub(crate) static FILES: [&Format; 6] = [&SHADOW, &TOKENS, &FLEET, &TRIALS, &LOG, &PICTURES];

const LOCK: &str = "hub.lock";
const CONTACT: &str = "hub.json";
/// A backup has this file until it is whole.
pub(crate) const UNFINISHED: &str = "backup.unfinished";
pub(crate) const OWNER_TOKEN: &str = "owner.token";
pub(crate) const CERTIFICATE: &str = "certificate.pem";

/// How to reach a hub as its owner: what `hub.json` holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contact {
    /// Where it listens.
    pub url: String,
    /// The owner's token.
    pub token: String,
}

/// A hub's data folder. All that is public here is safe while a hub runs in it.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at `path`, made if need be. Only its owner may enter a new one.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path).at(path)?;
        Ok(Self(path.into()))
    }

    /// The folder at `path`, which must hold a hub's data.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let folder = Self(path.into());
        if FILES.iter().any(|format| folder.should_have(format)) {
            return Ok(folder);
        }
        let path = path.display();
        Err(Error::NotFound(format!("{path} holds no hub's data; name its folder with --data")))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Its current task, if a hub has ever run in it.
    pub fn task(&self) -> Result<Option<Task>, Error> {
        let last = self.read_file(&LOG, entries::last_task)?.flatten();
        let Some(Entry { change: Change::Task(source), .. }) = last else { return Ok(None) };
        Ok(Some(source.parse().map_err(|cause| self.file(&LOG).damaged(cause))?))
    }

    /// What its log adds up to now.
    pub fn log_state(&self) -> Result<LogState, Error> {
        let log_state = self.read_file(&LOG, entries::log_state)?.flatten();
        log_state.ok_or_else(|| Error::NotFound(format!("{} has no task yet", self.0.display())))
    }

    /// How to reach the hub that last listened here, if one has.
    pub fn contact(&self) -> Result<Option<Contact>, Error> {
        let damaged = |cause: serde_json::Error| {
            let path = self.0.join(CONTACT);
            let way = "Nothing is lost: restart the hub, which writes it again";
            Error::Invalid(format!("{} is damaged: {cause}. {way}", path.display()))
        };
        self.read(CONTACT)?.map(|json| serde_json::from_str(&json).map_err(damaged)).transpose()
    }

    /// Copies the databases and the certificate into `to`, a folder that is new or empty.
    pub fn backup(&self, to: &Path) -> Result<(), Error> {
        self.require_finished()?;
        let copy = Self::create(to)?;
        if fs::read_dir(to).at(to)?.next().is_some() {
            let to = to.display();
            return Err(Error::Invalid(format!("{to} is not empty; name a new folder")));
        }
        let unfinished = to.join(UNFINISHED);
        File::create(&unfinished).at(&unfinished)?;
        copy.sync()?;
        for name in [OWNER_TOKEN, CERTIFICATE] {
            self.read(name)?.map(|text| copy.write(name, &text)).transpose()?;
        }
        for format in FILES.into_iter().filter(|format| self.should_have(format)) {
            self.file(format).copy_to(to)?;
        }
        copy.sync()?;
        fs::remove_file(&unfinished).at(&unfinished)?;
        copy.sync()
    }

    /// Checks every database, and only then upgrades any. The caller holds the folder's lock.
    pub(crate) fn check_and_upgrade(&self) -> Result<(), Error> {
        for format in FILES.into_iter().rev() {
            self.check(format)?;
        }
        for file in FILES.map(|format| self.file(format)) {
            if file.is_outdated() {
                file.open_checked(true)?;
            }
        }
        Ok(())
    }

    pub(crate) fn file(&self, format: &'static Format) -> StoreFile {
        StoreFile::new(&self.0, format)
    }

    /// Whether the folder shows that it has had this database. A hub makes the owner's token only
    /// after the log and the tokens.
    pub(crate) fn should_have(&self, format: &'static Format) -> bool {
        let has_run = [OWNER_TOKEN, UNFINISHED].iter().any(|name| self.0.join(name).exists());
        self.file(format).was_made() || has_run && [LOG.name, TOKENS.name].contains(&format.name)
    }

    /// Fails if a database that the folder should have is missing, damaged or too new.
    pub(crate) fn check(&self, format: &'static Format) -> Result<(), Error> {
        self.require_finished()?;
        if self.should_have(format) {
            self.file(format).check()?;
        }
        Ok(())
    }

    /// Checks and reads a database without writing to the folder, unless it has never had one.
    pub(crate) fn read_file<T>(
        &self,
        format: &'static Format,
        read: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, Error> {
        self.require_finished()?;
        Ok(self.should_have(format).then(|| self.file(format).read(read)).transpose()?)
    }

    fn require_finished(&self) -> Result<(), Error> {
        let unfinished = self.0.join(UNFINISHED);
        if !unfinished.exists() {
            return Ok(());
        }
        let mut missing: Vec<_> = FILES.iter().map(|format| format.name).collect();
        missing.retain(|name| !self.0.join(name).exists());
        let lacks = if missing.is_empty() { "its last step".into() } else { missing.join(", ") };
        let path = unfinished.display();
        let cause = format!("{path} shows that this backup was cut short. It lacks {lacks}");
        Err(Error::Damaged(self.0.clone(), cause))
    }

    /// Takes the folder for one hub, until the file is dropped or the process ends.
    pub(crate) fn lock(&self) -> Result<File, Error> {
        let path = self.0.join(LOCK);
        let file = File::options().create(true).append(true).open(&path).at(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(self.0.clone())),
            Err(TryLockError::Error(cause)) => Err(Error::File(path, cause)),
        }
    }

    pub(crate) fn set_contact(&self, contact: &Contact) -> Result<(), Error> {
        self.write(CONTACT, &format!("{:#}\n", serde_json::json!(contact)))
    }

    /// Removes the last hub's address, so that nobody takes it for the next one's.
    pub(crate) fn forget_contact(&self) -> Result<(), Error> {
        let path = self.0.join(CONTACT);
        if path.exists() { fs::remove_file(&path).at(&path) } else { Ok(()) }
    }

    /// The text of a secret file, which `make` gives if there is none yet.
    pub(crate) fn secret(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<String, Error>,
    ) -> Result<String, Error> {
        if let Some(text) = self.read(name)? {
            return Ok(text);
        }
        let path = self.0.join(name);
        match self.draft(&make()?)?.persist_noclobber(&path) {
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => {
                Err(failed.error).at(&path)
            }
            // If another process made it first, that one counts.
            _ => self.sync().and_then(|()| fs::read_to_string(&path).at(&path)),
        }
    }

    fn read(&self, name: &str) -> Result<Option<String>, Error> {
        let path = self.0.join(name);
        match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            result => result.map(Some).at(&path),
        }
    }

    fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.0.join(name);
        self.draft(text)?.persist(&path).map(drop).map_err(|failed| failed.error).at(&path)
    }

    /// A temporary file has mode 0600, and keeps it when it gets its name.
    fn draft(&self, text: &str) -> Result<NamedTempFile, Error> {
        let mut file = NamedTempFile::new_in(&self.0).at(&self.0)?;
        file.write_all(text.as_bytes()).and_then(|()| file.as_file().sync_all()).at(&self.0)?;
        Ok(file)
    }

    fn sync(&self) -> Result<(), Error> {
        if cfg!(unix) {
            File::open(&self.0).and_then(|folder| folder.sync_all()).at(&self.0)
        } else {
            Ok(())
        }
    }
}

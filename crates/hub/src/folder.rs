//! A hub's data folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tutela_core::log::{Change, Entry, Ledger};
use tutela_core::task::Task;

use crate::error::{At, Error};
use crate::store::LogFile;
use crate::trial_file::TrialFile;
use crate::{Tokens, database};

const LOG: &str = "log.sqlite";
const TRIALS: &str = "trials.sqlite";
const LOCK: &str = "hub.lock";
const CONTACT: &str = "hub.json";
pub(crate) const TOKENS: &str = "tokens.sqlite";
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
        if [LOG, TOKENS].iter().any(|name| path.join(name).exists()) {
            return Ok(Self(path.into()));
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
        let Some(Entry { change: Change::Task(source), .. }) = self.log(true)?.last_task()? else {
            return Ok(None);
        };
        source.parse().map(Some).map_err(|it| Error::Damaged(self.0.join(LOG), format!("{it}")))
    }

    /// What its log adds up to now.
    pub fn ledger(&self) -> Result<Ledger, Error> {
        let mut ledger: Option<Ledger> = None;
        self.log(true)?.read(|entries| {
            match &mut ledger {
                Some(ledger) => entries.iter().try_for_each(|entry| ledger.apply(entry))?,
                None => ledger = Some(Ledger::read(entries)?),
            }
            Ok(())
        })?;
        ledger.ok_or_else(|| Error::NotFound(format!("{} has no task yet", self.0.display())))
    }

    /// How to reach the hub that last listened here, if one has.
    pub fn contact(&self) -> Result<Option<Contact>, Error> {
        let damaged = |it: serde_json::Error| Error::Damaged(self.0.join(CONTACT), it.to_string());
        self.read(CONTACT)?.map(|json| serde_json::from_str(&json).map_err(damaged)).transpose()
    }

    /// Copies the log, the trials, the tokens and the certificate into `to`, a folder that is new
    /// or empty.
    pub fn backup(&self, to: &Path) -> Result<(), Error> {
        let copy = Self::create(to)?;
        if fs::read_dir(to).at(to)?.next().is_some() {
            let to = to.display();
            return Err(Error::Invalid(format!("{to} is not empty; name a new folder")));
        }
        for name in [OWNER_TOKEN, CERTIFICATE] {
            self.read(name)?.map(|text| copy.write(name, &text)).transpose()?;
        }
        Tokens::open(self)?.copy(&to.join(TOKENS))?;
        // Before the log, which must have all that the tables refer to.
        self.trials(true).copy(&to.join(TRIALS))?;
        // Under another name until it is whole, so that a backup that was cut short has no log.
        let partial = to.join("log.partial");
        database::copy(&self.log(true)?.connection, &partial)?;
        fs::rename(&partial, to.join(LOG)).at(&partial)?;
        copy.sync()
    }

    pub(crate) fn log(&self, durable: bool) -> Result<LogFile, Error> {
        LogFile::open(&self.0.join(LOG), durable)
    }

    pub(crate) fn trials(&self, durable: bool) -> TrialFile {
        TrialFile::new(self.0.join(TRIALS), durable)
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
            Err(it) if it.error.kind() != io::ErrorKind::AlreadyExists => Err(it.error).at(&path),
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
        self.draft(text)?.persist(&path).map(drop).map_err(|it| it.error).at(&path)
    }

    /// A temporary file has mode 0600, and keeps it when it gets its name.
    fn draft(&self, text: &str) -> Result<NamedTempFile, Error> {
        let mut file = NamedTempFile::new_in(&self.0).at(&self.0)?;
        file.write_all(text.as_bytes()).and_then(|()| file.as_file().sync_all()).at(&self.0)?;
        Ok(file)
    }

    fn sync(&self) -> Result<(), Error> {
        if cfg!(unix) {
            File::open(&self.0).and_then(|it| it.sync_all()).at(&self.0)
        } else {
            Ok(())
        }
    }
}

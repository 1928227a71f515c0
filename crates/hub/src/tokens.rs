//! Tokens: who may do what. They have a file of their own, so no import delays a revocation.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, PoisonError};

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use sha2::{Digest, Sha256};
use tutela_core::log::Revocation;
use tutela_core::name::{check_name, unknown};
use tutela_runtime::store::formats::TOKENS;
use tutela_runtime::store::{self, Database};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Folder;
use crate::error::Error;
use crate::folder::OWNER_TOKEN;
use crate::tls::Identity;

/// The name of the owner's token.
pub const OWNER: &str = "owner";

/// What a token may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Everything.
    Owner,
    /// Read and teach.
    Teacher,
    /// Read.
    Viewer,
    /// Open an agent's link, and post frames for its own robots' teams.
    Robot,
    /// Post frames for any team.
    Tracker,
}

impl Access {
    /// What it is called.
    pub fn word(self) -> &'static str {
        match self {
            Self::Owner => OWNER,
            Self::Teacher => "teacher",
            Self::Viewer => "viewer",
            Self::Robot => "robot",
            Self::Tracker => "tracker",
        }
    }
}

impl std::str::FromStr for Access {
    type Err = String;

    /// Reads a role that a token can be added with, which the owner's is not.
    fn from_str(word: &str) -> Result<Self, String> {
        let all = [Self::Robot, Self::Teacher, Self::Tracker, Self::Viewer];
        let found = all.into_iter().find(|access| access.word() == word);
        found.ok_or_else(|| unknown("role", word, all.map(Self::word)))
    }
}

impl FromSql for Access {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(|_| FromSqlError::InvalidType)
    }
}

/// A token, without its secret.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Token {
    /// Whose it is.
    pub name: String,
    /// What it may do.
    pub role: Access,
    /// When it was added, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<String>,
}

/// The SHA-256 of a secret. Secrets are random, so a slow hash would add nothing.
pub(crate) type Hash = [u8; 32];

/// Hashes the secret of `token`, which may have a fingerprint after it.
pub(crate) fn hash(token: &str) -> Hash {
    Sha256::digest(token.split_once('.').map_or(token, |(secret, _)| secret)).into()
}

fn new_secret() -> String {
    Uuid::new_v4().simple().to_string()
}

/// A folder's tokens. Changes made in any process count at once.
pub struct Tokens {
    folder: Folder,
    database: Mutex<Database>,
}

impl Tokens {
    /// Opens the folder's tokens.
    pub fn open(folder: &Folder) -> Result<Self, Error> {
        folder.check(&TOKENS)?;
        let file = folder.file(&TOKENS);
        // A hub upgrades its files as it starts, so one that is running now could not read the new.
        let _lock = match file.is_outdated().then(|| folder.lock()).transpose() {
            Err(Error::Locked(folder)) => return Err(Error::OlderHub(folder)),
            lock => lock?,
        };
        Ok(Self { folder: folder.clone(), database: Mutex::new(file.open_checked(true)?) })
    }

    /// As [`list`](Self::list), without writing to the folder.
    pub fn list_in(folder: &Folder) -> Result<Vec<Token>, Error> {
        Ok(folder.read_file(&TOKENS, list)?.unwrap_or_default())
    }

    /// Adds a token, and returns its text, which is kept nowhere.
    ///
    /// It names the folder's own certificate, unless the hub last ran with one that it was given.
    pub fn add(&self, name: &str, role: Access) -> Result<String, Error> {
        check_name(name).map_err(Error::Invalid)?;
        if name == OWNER || role == Access::Owner {
            return Err(Error::Invalid(format!("`{OWNER}` is kept for the hub's own token")));
        }
        let mut token = new_secret();
        if self
            .read(|database| database.query_row("SELECT * FROM settings", [], |row| row.get(0)))?
        {
            token = format!("{token}.{}", Identity::own(&self.folder)?.fingerprint);
        }
        let added = format!("{:.0}", jiff::Timestamp::now());
        let row = params![name, role.word(), hash(&token), added];
        match self.write(|database| store::put(database, "INSERT OR IGNORE INTO tokens", row))? {
            0 => Err(Error::Invalid(format!("there is a token `{name}`; revoke it first"))),
            _ => Ok(token),
        }
    }

    /// The tokens that were added, by name.
    pub fn list(&self) -> Result<Vec<Token>, Error> {
        self.read(list)
    }

    /// Removes a token. A running hub cuts its connections within a second.
    pub fn revoke(&self, name: &str) -> Result<(), Error> {
        if name == OWNER {
            let file = self.folder.path().join(OWNER_TOKEN);
            let way = format!("delete {} and restart the hub", file.display());
            return Err(Error::Invalid(format!("to replace the owner's token, {way}")));
        }
        let revoke = |database: &Connection| {
            let delete = "DELETE FROM tokens WHERE name = ? RETURNING hash";
            let hash: Option<Hash> =
                database.query_row(delete, [name], |row| row.get(0)).optional()?;
            hash.map(|hash| store::put(database, "REPLACE INTO revocations", params![hash, name]))
                .transpose()
        };
        if self.write(revoke)?.is_some() {
            return Ok(());
        }
        let known = self.list()?;
        Err(Error::NotFound(unknown("token", name, known.iter().map(|token| token.name.as_str()))))
    }

    /// Removes the tokens that the log has revoked, and returns the revocations that it lacks.
    pub(crate) fn reconcile(&self, logged: &BTreeSet<Hash>) -> Result<Vec<Revocation>, Error> {
        for hash in logged {
            if let Some(token) = self.find(*hash)? {
                self.write(|database| {
                    database.execute("DELETE FROM tokens WHERE hash = ?", [hash])
                })?;
                tracing::info!("the token `{}` is revoked, as the log says", token.name);
            }
        }
        let revocation = |row: &Row<'_>| {
            Ok(Revocation { hash: row.get(0)?, name: row.get::<_, String>(1)?.into() })
        };
        let select = "SELECT hash, name FROM revocations";
        let mut revocations: Vec<_> = self.read(|database| {
            database.prepare_cached(select)?.query_map([], revocation)?.collect()
        })?;
        revocations.retain(|revocation| !logged.contains(&revocation.hash));
        Ok(revocations)
    }

    pub(crate) fn owner_secret(&self) -> Result<String, Error> {
        let secret = self.folder.secret(OWNER_TOKEN, || Ok(new_secret()))?;
        if Uuid::try_parse(secret.trim()).is_err() {
            let path = self.folder.path().join(OWNER_TOKEN);
            let path = path.display();
            return Err(Error::Invalid(format!(
                "{path} holds no token; delete it to get a new one"
            )));
        }
        Ok(secret.trim().into())
    }

    pub(crate) fn find(&self, hash: Hash) -> Result<Option<Token>, Error> {
        let select = "SELECT name, role, added FROM tokens WHERE hash = ?";
        self.read(|database| database.prepare_cached(select)?.query_row([hash], token).optional())
    }

    pub(crate) fn hash_of(&self, name: &str) -> Result<Option<Hash>, Error> {
        let select = "SELECT hash FROM tokens WHERE name = ?";
        self.read(|database| database.query_row(select, [name], |row| row.get(0)).optional())
    }

    pub(crate) fn hashes(&self) -> Result<HashSet<Hash>, Error> {
        let select = "SELECT hash FROM tokens";
        self.read(|database| {
            database.prepare_cached(select)?.query_map([], |row| row.get(0))?.collect()
        })
    }

    /// The robots' tokens, by name.
    pub(crate) fn robots(&self) -> Result<Vec<(Hash, String)>, Error> {
        let select = "SELECT hash, name FROM tokens WHERE role = 'robot' ORDER BY name";
        self.read(|database| {
            database.prepare_cached(select)?.query_map([], |row| row.try_into())?.collect()
        })
    }

    pub(crate) fn set_pins_certificate(&self, pins: bool) -> Result<(), Error> {
        self.write(|database| {
            if database.execute("DELETE FROM settings WHERE pins_certificate != ?", [pins])? > 0 {
                store::put(database, "INSERT INTO settings", params![pins])?;
            }
            Ok(())
        })
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        Ok(self.database.lock().unwrap_or_else(PoisonError::into_inner).read(work)?)
    }

    /// A hub has the file open until its process ends, so each write goes into the file at once.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        let mut database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let result = database.write(work)?;
        database.checkpoint();
        Ok(result)
    }
}

fn list(database: &Connection) -> rusqlite::Result<Vec<Token>> {
    let select = "SELECT name, role, added FROM tokens ORDER BY name";
    database.prepare(select)?.query_map([], token)?.collect()
}

fn token(row: &Row<'_>) -> rusqlite::Result<Token> {
    Ok(Token { name: row.get(0)?, role: row.get(1)?, added: row.get(2)? })
}

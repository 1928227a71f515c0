//! Every file's format. A step that has been released never changes: add another.

use rusqlite::{Connection, Result};

use super::schema::{Contents, Format};
use super::{checksum, entries, trials, witness};

/// A hub's log.
pub static LOG: Format =
    Format { name: "log.sqlite", steps: &[log_1, log_2], contents: Contents::Log };

/// A hub's tokens.
pub static TOKENS: Format = Format {
    name: "tokens.sqlite",
    steps: &[tokens_1, tokens_2],
    contents: Contents::Rows("Tokens or revocations"),
};

/// The trials that a hub has recorded.
pub static TRIALS: Format = Format {
    name: "trials.sqlite",
    steps: &[trials_1, trials_2],
    contents: Contents::Rows("Recorded trials, with their Q tables and trajectories,"),
};

/// The agents' robots that a hub knows, and those that have gone.
pub static FLEET: Format = Format {
    name: "fleet.sqlite",
    steps: &[fleet_1],
    contents: Contents::Rows("The names and teams of robots that are offline or retired"),
};

/// The context and pictures of a hub's lessons.
pub static PICTURES: Format = Format {
    name: "pictures.sqlite",
    steps: &[pictures_1],
    contents: Contents::Rows("The pictures and context of lessons"),
};

/// What robots' own programs have chosen in shadow mode.
pub static SHADOW: Format = Format {
    name: "shadow.sqlite",
    steps: &[shadow_1],
    contents: Contents::Rows("Decisions of shadow mode"),
};

/// An agent's copy of the log, and of who is paused.
pub static AGENT: Format =
    Format { name: "agent.sqlite", steps: &[agent_1, agent_2], contents: Contents::Log };

/// An agent's Q tables, and the trials that the hub has yet to record.
pub static PRACTICE: Format = Format {
    name: "practice.sqlite",
    steps: &[practice_1, practice_2],
    contents: Contents::Rows("Q tables and trials that the hub has not recorded"),
};

/// Who is in an agent's teams.
pub static TEAMS: Format = Format {
    name: "teams.sqlite",
    steps: &[teams_1],
    contents: Contents::Rows("The names of teammates"),
};

fn log_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE log (revision INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT",
    )
}

fn log_2(database: &Connection) -> Result<()> {
    add_checks(database, &[])?;
    entries::add_chain(database)
}

fn tokens_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE tokens (
            name TEXT PRIMARY KEY, role TEXT NOT NULL, hash BLOB NOT NULL UNIQUE,
            added TEXT NOT NULL) STRICT;
        CREATE TABLE settings (pins_certificate INTEGER NOT NULL) STRICT;
        INSERT INTO settings VALUES (TRUE);",
    )
}

fn tokens_2(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE revocations (
            hash BLOB PRIMARY KEY, name TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT",
    )?;
    add_checks(database, &["tokens", "settings"])
}

fn trials_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE trials (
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
        CREATE TABLE frames (team TEXT NOT NULL, id TEXT NOT NULL) STRICT;",
    )
}

fn trials_2(database: &Connection) -> Result<()> {
    add_checks(database, &["trials", "trails", "tables", "tickets", "frames"])?;
    database.execute_batch(
        "CREATE TABLE ticket_tokens (
            id TEXT NOT NULL UNIQUE, hash BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
        CREATE INDEX trials_by_stage ON trials (stage, number);
        CREATE TABLE details (
            number INTEGER PRIMARY KEY, robot TEXT NOT NULL, stage TEXT NOT NULL, base INTEGER,
            depth INTEGER NOT NULL, weight INTEGER NOT NULL, experience BLOB NOT NULL,
            edits BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
        CREATE INDEX details_by_robot ON details (robot, stage, number, depth);
        CREATE TABLE relearned (
            robot TEXT PRIMARY KEY, upto INTEGER NOT NULL, kept BLOB NOT NULL,
            checksum INTEGER NOT NULL) STRICT;",
    )?;
    trials::split_all(database)
}

fn agent_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE entries (revision INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT;
        CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;",
    )
}

fn agent_2(database: &Connection) -> Result<()> {
    database.execute_batch("ALTER TABLE entries RENAME TO log")?;
    add_checks(database, &["facts"])?;
    entries::add_chain(database)
}

fn practice_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE tables (robot TEXT PRIMARY KEY, kept BLOB NOT NULL) STRICT;
        CREATE TABLE unsent (id TEXT NOT NULL UNIQUE, trial BLOB NOT NULL) STRICT;",
    )
}

fn practice_2(database: &Connection) -> Result<()> {
    database
        .execute_batch("CREATE TABLE pools (role TEXT PRIMARY KEY, kept BLOB NOT NULL) STRICT")?;
    add_checks(database, &["tables", "unsent", "pools"])
}

fn fleet_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE robots (
            name TEXT PRIMARY KEY, presence TEXT NOT NULL, role TEXT, team TEXT, agent TEXT,
            token TEXT, run INTEGER, unix_ms INTEGER NOT NULL) STRICT;
        CREATE TABLE agents (name TEXT PRIMARY KEY, token TEXT, unix_ms INTEGER NOT NULL) STRICT;",
    )?;
    add_checks(database, &["robots", "agents"])
}

fn pictures_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE attachments (lesson TEXT PRIMARY KEY, context TEXT, picture BLOB) STRICT;
        CREATE TABLE pictures (id BLOB PRIMARY KEY, file BLOB NOT NULL) STRICT;",
    )?;
    add_checks(database, &["attachments", "pictures"])
}

fn shadow_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE sightings (
            slot INTEGER PRIMARY KEY, choice TEXT NOT NULL, robot TEXT NOT NULL,
            decisions INTEGER NOT NULL, differs INTEGER NOT NULL) STRICT",
    )?;
    add_checks(database, &["sightings"])
}

fn teams_1(database: &Connection) -> Result<()> {
    database.execute_batch(
        "CREATE TABLE listed (team TEXT PRIMARY KEY) STRICT;
        CREATE TABLE members (
            team TEXT NOT NULL, robot TEXT NOT NULL, role TEXT NOT NULL,
            PRIMARY KEY (team, robot)) STRICT;",
    )?;
    add_checks(database, &["listed", "members"])
}

/// Adds the count of writes, and a checksum to each row of `tables`.
fn add_checks(database: &Connection, tables: &[&str]) -> Result<()> {
    database.execute_batch(witness::SCHEMA)?;
    tables.iter().try_for_each(|table| checksum::add_column(database, table))
}

//! Who is in an agent's teams, in its data folder.

use std::path::Path;

use rusqlite::{Connection, params};
use tutela_core::Name;
use tutela_core::host::TeamChange;

use crate::store::formats::TEAMS;
use crate::store::{BackgroundWriter, LazyDatabase, RowChange, StoreError, StoreFile, put};

const AFTER_DAMAGE: &str = "Robots take their teammates for silent until the hub lists them again";

/// The way to the file.
pub(crate) type TeamStore = BackgroundWriter<TeamChange>;

/// Opens the file in `folder`, and reads what it holds.
pub(crate) fn open(folder: &Path) -> Result<(TeamStore, Vec<TeamChange>), StoreError> {
    let file = || StoreFile::new(folder, &TEAMS);
    // A team that may have lost a member does not count as known.
    let amend = |database: &Connection| database.execute_batch("DELETE FROM listed");
    let stored = LazyDatabase::new(file()).load(read, amend, AFTER_DAMAGE)?;
    Ok((TeamStore::start(file(), &stored), stored))
}

fn read(database: &Connection) -> rusqlite::Result<Vec<TeamChange>> {
    let mut listed = database.prepare("SELECT team FROM listed")?;
    let listed = listed.query_map([], |row| Ok(TeamChange::Listed(row.get(0)?)))?;
    let mut members = database.prepare("SELECT team, robot, role FROM members")?;
    let members = members.query_map([], |row| {
        Ok(TeamChange::Joined { team: row.get(0)?, robot: row.get(1)?, role: row.get(2)? })
    })?;
    listed.chain(members).collect()
}

impl RowChange for TeamChange {
    type Key = (Name, Option<Name>);

    fn key(&self) -> Self::Key {
        match self {
            Self::Listed(team) | Self::Forgotten(team) => (team.clone(), None),
            Self::Joined { team, robot, .. } | Self::Left { team, robot } => {
                (team.clone(), Some(robot.clone()))
            }
        }
    }

    fn is_deletion(&self) -> bool {
        matches!(self, Self::Forgotten(_) | Self::Left { .. })
    }

    fn write(&self, database: &Connection) -> rusqlite::Result<usize> {
        match self {
            Self::Listed(team) => put(database, "REPLACE INTO listed", params![team]),
            Self::Forgotten(team) => database.execute("DELETE FROM listed WHERE team = ?", [team]),
            Self::Joined { team, robot, role } => {
                put(database, "REPLACE INTO members", params![team, robot, role])
            }
            Self::Left { team, robot } => {
                database.execute("DELETE FROM members WHERE team = ? AND robot = ?", [team, robot])
            }
        }
    }
}

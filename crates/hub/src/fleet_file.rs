//! The agents' robots and their teams, in the hub's data folder.

use rusqlite::{Connection, Row, params};
use tutela_core::Name;
use tutela_core::gateway::{Presence, Registration, RegistryChange};
use tutela_core::routing::Peer;
use tutela_core::wire::Run;
use tutela_runtime::store::{BackgroundWriter, RowChange, StoreError, StoreFile, put};

/// A handle to the thread that writes the file.
#[derive(Clone)]
pub struct FleetFile(BackgroundWriter<Dated>);

/// A change, and when it was made. Only the date compares across a restart.
struct Dated {
    change: RegistryChange,
    unix_ms: i64,
}

fn unix_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

impl FleetFile {
    /// Opens the file, and reads what it holds, each with its age in milliseconds.
    pub fn open(file: StoreFile) -> Result<(Self, Vec<(RegistryChange, u64)>), StoreError> {
        let stored = if file.was_made() { file.read(read)? } else { Vec::new() };
        let writer = BackgroundWriter::start(file, &stored);
        let now_ms = unix_ms();
        let aged = stored.into_iter().map(|Dated { change, unix_ms }| {
            (change, u64::try_from(now_ms.saturating_sub(unix_ms)).unwrap_or(0))
        });
        Ok((Self(writer), aged.collect()))
    }

    /// Has the changes stored, and does not wait for that.
    pub fn write(&self, changes: Vec<RegistryChange>) {
        let dated = changes.into_iter().map(|change| Dated { change, unix_ms: unix_ms() });
        self.0.write(dated.collect());
    }

    /// Waits for the changes so far, and says whether they are stored.
    pub async fn flush(&self) -> bool {
        self.0.flush().await
    }

    pub async fn close(&self) {
        self.0.close().await;
    }
}

fn read(database: &Connection) -> rusqlite::Result<Vec<Dated>> {
    let mut robots = database.prepare("SELECT * FROM robots")?;
    let robots = robots.query_map([], |row| {
        let change = RegistryChange::Robot(row.get("name")?, Some(presence(row)?));
        Ok(Dated { change, unix_ms: row.get("unix_ms")? })
    })?;
    let mut agents = database.prepare("SELECT * FROM agents")?;
    let agents = agents.query_map([], |row| {
        let change = RegistryChange::Agent(row.get("name")?, Some(peer(row)?));
        Ok(Dated { change, unix_ms: row.get("unix_ms")? })
    })?;
    robots.chain(agents).collect()
}

fn peer(row: &Row<'_>) -> rusqlite::Result<Peer> {
    Ok(row.get::<_, Option<Name>>("token")?.map_or(Peer::Owner, Peer::Robot))
}

fn presence(row: &Row<'_>) -> rusqlite::Result<Presence> {
    let run = || row.get("run").map(|run: i64| Run(run.cast_unsigned()));
    Ok(match row.get::<_, String>("presence")?.as_str() {
        "left" => Presence::Left(run()?),
        "retired" => Presence::Retired,
        _ => Presence::Registered(Registration {
            role: row.get("role")?,
            team: row.get("team")?,
            agent: row.get("agent")?,
            peer: peer(row)?,
            run: run()?,
        }),
    })
}

impl Dated {
    fn put_robot(
        &self,
        database: &Connection,
        name: &Name,
        presence: &Presence,
    ) -> rusqlite::Result<usize> {
        let (word, robot, run) = match presence {
            Presence::Registered(robot) => ("member", Some(robot), Some(robot.run)),
            Presence::Left(run) => ("left", None, Some(*run)),
            Presence::Retired => ("retired", None, None),
        };
        let role = robot.map(|robot| &robot.role);
        let team = robot.and_then(|robot| robot.team.as_ref());
        let agent = robot.and_then(|robot| robot.agent.as_ref());
        let token = robot.and_then(|robot| robot.peer.token());
        let run = run.map(|run| run.0.cast_signed());
        let row = params![name, word, role, team, agent, token, run, self.unix_ms];
        put(database, "REPLACE INTO robots", row)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Robot(Name),
    Agent(Name),
}

impl RowChange for Dated {
    type Key = Key;

    fn key(&self) -> Key {
        match &self.change {
            RegistryChange::Robot(name, _) => Key::Robot(name.clone()),
            RegistryChange::Agent(name, _) => Key::Agent(name.clone()),
        }
    }

    fn is_deletion(&self) -> bool {
        matches!(self.change, RegistryChange::Robot(_, None) | RegistryChange::Agent(_, None))
    }

    fn write(&self, database: &Connection) -> rusqlite::Result<usize> {
        match &self.change {
            RegistryChange::Robot(name, Some(presence)) => self.put_robot(database, name, presence),
            RegistryChange::Robot(name, None) => {
                database.execute("DELETE FROM robots WHERE name = ?", [name])
            }
            RegistryChange::Agent(name, Some(peer)) => {
                put(database, "REPLACE INTO agents", params![name, peer.token(), self.unix_ms])
            }
            RegistryChange::Agent(name, None) => {
                database.execute("DELETE FROM agents WHERE name = ?", [name])
            }
        }
    }
}

//! What hosts and hub say to each other, filed by who sends it.
//!
//! States and actions travel as positions, beside the `task_version` that they are positions in. A
//! receiver with another task version ignores them, and checks them even if it has the same.

mod members;
mod monitor;
mod report;
mod version;

use std::sync::Arc;

pub use members::{MOST_MISSING_ASKED, MOST_TEAMS_ASKED, TeamList, TeamLists, TeamQuery};
pub use monitor::{FromMonitor, Guide, Progress, ToMonitor};
pub use report::{
    Asked, Check, DecisionSource, Head, Picture, Report, RobotView, Status, Tally, TimelineEntry,
};
use serde::{Deserialize, Serialize};
pub use version::{Mismatch, PROTOCOL};

use crate::log::Batch;
use crate::recovery::{FromHost, FromHub};
use crate::task::{RoleId, Task};
use crate::{EntryId, Name, State};

/// The longest that either end of a link stays quiet.
pub const HEARTBEAT_MS: u64 = 250;

/// Names one run of one host, across its reconnections. It is drawn at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Run(pub u64);

/// From a host to the hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Up {
    /// Asks for the log after this entry, or from its start.
    Fetch(Option<EntryId>),
    /// How the host's robots are doing.
    Report(Box<Report>),
    /// What its robots tell their teams.
    TeamUpdates(TeamUpdates),
    /// Asks who is in some teams.
    Teams(Vec<TeamQuery>),
    /// What to call an agent with the owner's token until it names a robot.
    Hello(Name),
    /// The reply to a [`Down::Query`] with this number.
    Reply(u64, Reply),
    /// The host has finished, and its robots are gone.
    Bye(Run),
    /// Trials, tables and tracking.
    Monitor(ToMonitor),
    /// About entries that the host holds and the hub lacks.
    Recovery(FromHost),
}

/// From the hub to a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Down {
    /// A stretch of the log, or a heartbeat.
    Log(Arc<Batch>),
    /// A relay's heartbeat while it hears nothing of the hub. The line still carries team updates.
    Away(Missing),
    /// What teammates on other hosts say.
    TeamUpdates(TeamUpdates),
    /// Another host, which is alive, had a robot of this name first. Repeated while that holds.
    Taken(Name),
    /// Who is in the teams that the host asked about.
    Teams(TeamLists),
    /// A teacher has retired this robot. Repeated while the host reports it as offline.
    Retired(Name),
    /// Asks for more than a report holds.
    Query(u64, Query),
    /// Trials, tables and tracking.
    Monitor(FromMonitor),
    /// About entries that the host holds and the hub lacks.
    Recovery(FromHub),
}

/// What a relay cannot reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The hub, though it has the bus.
    Hub,
    /// The bus itself, so another relay may do better.
    Bus,
    /// A hub of its own version. The one on the bus speaks this protocol.
    Version(u32),
}

/// What the hub may ask a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// Robots in order of name.
    Robots {
        /// The name to go on after.
        after: Option<Name>,
        /// The most to list.
        limit: usize,
    },
    /// One robot with its recent decisions. The host keeps more of them for a while after this.
    Robot(Name),
    /// The same, once that robot has been given a guide.
    Guide(Name, Guide),
}

impl Query {
    /// The one robot that it is about, if it is.
    pub fn robot(&self) -> Option<&Name> {
        match self {
            Self::Robots { .. } => None,
            Self::Robot(name) | Self::Guide(name, _) => Some(name),
        }
    }
}

/// A host's reply to a [`Query`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// What the positions refer to.
    pub task_version: EntryId,
    /// The robots asked for, of those that the host has.
    pub robots: Vec<RobotView>,
    /// The recent decisions of the one robot, oldest first.
    pub timeline: Vec<TimelineEntry>,
    /// A built-in world's picture of the one robot's scene, as JSON text.
    pub scene: Option<String>,
    /// The one robot's trial and tracking.
    pub progress: Progress,
}

/// The latest values of some robots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamUpdates {
    /// What the positions refer to.
    pub task_version: EntryId,
    /// One for each robot.
    pub updates: Vec<TeamUpdate>,
}

/// All that a robot tells its team. Each one outdates the last, so losing or doubling one is
/// harmless.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamUpdate {
    /// Who speaks.
    pub robot: Name,
    /// Its role.
    pub role: RoleId,
    /// Who hears.
    pub team: Name,
    /// The run of its host.
    pub run: Run,
    /// Grows with each team update of the run.
    pub sequence: u64,
    /// The sender's monotonic clock, by which a receiver tells how late this came.
    pub clock_ms: i64,
    /// How long before that the robot last observed.
    pub quiet_ms: u64,
    /// The values of its role's spoken features, or `None` once it has left.
    pub said: Option<State>,
}

impl TeamUpdate {
    /// Whether `task` has its role, and admits what it says.
    pub(crate) fn fits(&self, task: &Task) -> bool {
        let Some(role) = task.roles.get(self.role.index()) else { return false };
        self.said.as_ref().is_none_or(|said| {
            let mut values = role.subjects().zip(said);
            said.len() == role.spoken.len() && values.all(|(it, value)| it.kind.admits(*value))
        })
    }
}

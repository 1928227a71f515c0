//! Messages about teams: who is in one, and what its robots tell each other.

use serde::{Deserialize, Serialize};

use super::Run;
use crate::name::check_name;
use crate::task::{RoleId, Task};
use crate::{EntryId, Moment, Name, State};

/// The most teams in one message.
pub const MOST_TEAMS_ASKED: usize = 64;
/// The most teammates that one message asks after.
pub const MOST_MISSING_ASKED: usize = 256;

/// An agent asks who is in one of its teams.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamQuery {
    /// The team.
    pub team: Name,
    /// The name to go on after, for a team that does not fit in one answer.
    pub after: Option<Name>,
    /// Some members that the agent has not heard lately, each with the name of its role.
    pub missing: Vec<(Name, Name)>,
    /// The agent's monotonic clock, by which it tells what it has heard since it asked.
    pub asked_ms: i64,
}

impl TeamQuery {
    pub(crate) fn has_sound_names(&self) -> bool {
        let missing = self.missing.iter().map(|(robot, _)| robot);
        let mut names = missing.chain(&self.after).chain([&self.team]);
        names.all(|name| check_name(name).is_ok())
    }
}

/// The hub's answers to some [`TeamQuery`]s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamLists {
    /// What the positions refer to.
    pub task_version: EntryId,
    /// One for each team.
    pub lists: Vec<TeamList>,
}

/// Who is in a team.
///
/// A name that is merely absent proves nothing, because the hub may have lost its data. Only
/// `gone` takes a member out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamList {
    /// The team.
    pub team: Name,
    /// As in the query.
    pub after: Option<Name>,
    /// Its members in order of name, heard or not.
    pub members: Vec<(Name, RoleId)>,
    /// Whether no members follow these.
    pub is_last: bool,
    /// Those of the missing that have left or were retired.
    pub gone: Vec<Gone>,
    /// As in the query.
    pub asked_ms: i64,
}

/// The hub's word that a robot is out of a team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gone {
    /// Which.
    pub robot: Name,
    /// How long ago the hub learned of it.
    pub age_ms: u64,
    /// The run of the agent that it has left, if that is all that the hub knows.
    pub left: Option<Run>,
}

impl Gone {
    /// Whether it says anything about the robot as it was heard from `run`. A robot that has left
    /// one agent may be at another, of which the hub has not heard.
    pub(crate) fn concerns(&self, run: Run) -> bool {
        self.left.is_none_or(|left| left == run)
    }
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
    /// When the robot last observed, by the sender's clock.
    pub(crate) fn observed(&self) -> Moment {
        Moment(self.clock_ms).ago(self.quiet_ms)
    }

    /// Whether `task` has its role, and admits what it says.
    pub(crate) fn fits(&self, task: &Task) -> bool {
        let Some(role) = task.roles.get(self.role.index()) else { return false };
        self.said.as_ref().is_none_or(|said| {
            let mut values = role.subjects().zip(said);
            said.len() == role.spoken.len()
                && values.all(|(feature, value)| feature.kind.admits(*value))
        })
    }
}

//! Who is in a team: what an agent asks, and what the hub answers.

use serde::{Deserialize, Serialize};

use crate::name::check_name;
use crate::task::RoleId;
use crate::{EntryId, Name};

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
    /// Some members that the agent has not heard lately.
    pub missing: Vec<Name>,
}

impl TeamQuery {
    pub(crate) fn has_sound_names(&self) -> bool {
        let mut names = self.missing.iter().chain(&self.after).chain([&self.team]);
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
    /// Those of the missing that have left or were retired, and how many milliseconds ago.
    pub gone: Vec<(Name, u64)>,
}

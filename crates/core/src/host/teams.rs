//! The teams that a host has robots in.

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::RobotId;
use super::remote::Remote;
use crate::Name;
use crate::monitor::Track;

#[derive(Clone, Copy)]
pub(super) struct TeamId(u32);

pub(super) struct Team {
    pub name: Name,
    /// Its robots on this host.
    pub members: SmallVec<[RobotId; 4]>,
    /// Its robots on other hosts.
    pub remote: Vec<Remote>,
    /// Its poses and rewards, if it is tracked.
    pub track: Option<Box<Track>>,
    /// Whether the monitor has been asked for them.
    is_watched: bool,
}

impl Team {
    pub fn remote_mut(&mut self, robot: &Name) -> Option<&mut Remote> {
        let found = self.remote.binary_search_by(|remote| remote.update.robot.cmp(robot));
        self.remote.get_mut(found.ok()?)
    }
}

#[derive(Default)]
pub(super) struct Teams {
    teams: Slab<Team>,
    by_name: HashMap<Name, TeamId>,
}

impl Teams {
    pub fn get(&self, id: TeamId) -> &Team {
        &self.teams[id.0 as usize]
    }

    pub fn get_mut(&mut self, id: TeamId) -> &mut Team {
        &mut self.teams[id.0 as usize]
    }

    /// The teams that the monitor has not been asked about, or else `all`.
    pub fn take_unwatched(&mut self, all: bool) -> Vec<Name> {
        let due = |team: &mut Team| {
            (!std::mem::replace(&mut team.is_watched, true) || all).then(|| team.name.clone())
        };
        self.iter_mut().filter_map(due).collect()
    }

    pub fn named_mut(&mut self, name: &str) -> Option<&mut Team> {
        self.by_name.get(name).map(|id| &mut self.teams[id.0 as usize])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Team> {
        self.teams.iter_mut().map(|(_, team)| team)
    }

    pub fn join(&mut self, team: &str, robot: RobotId, name: &str) -> TeamId {
        let id = self.by_name.get(team).copied().unwrap_or_else(|| {
            let name = Name::from(team);
            let team = Team {
                name: name.clone(),
                members: SmallVec::new(),
                remote: Vec::new(),
                track: None,
                is_watched: false,
            };
            let id = TeamId(self.teams.insert(team) as u32);
            self.by_name.insert(name, id);
            id
        });
        let team = &mut self.teams[id.0 as usize];
        team.members.push(robot);
        // It has moved here from another host, and must not hear its former self.
        team.remote.retain(|remote| *remote.update.robot != *name);
        id
    }

    /// Returns the team's name if that was its last robot on this host.
    pub fn leave(&mut self, id: TeamId, robot: RobotId) -> Option<Name> {
        let members = &mut self.teams[id.0 as usize].members;
        members.retain(|member| *member != robot);
        if !members.is_empty() {
            return None;
        }
        let name = self.teams.remove(id.0 as usize).name;
        self.by_name.remove(&name);
        Some(name)
    }
}

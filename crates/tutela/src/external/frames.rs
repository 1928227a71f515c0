//! The tracking frames that a world sends with its batches.

use std::collections::HashMap;

use anyhow::Context;
use indexmap::IndexMap;
use serde::Deserialize;
use tutela_core::Name;
use tutela_core::practice::{Frame, Pose};
use tutela_worlds::Member;

use super::hello::Group;

/// A frame as a world writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TeamFrame {
    team: String,
    #[serde(default)]
    poses: IndexMap<Name, Pose>,
    #[serde(default)]
    events: Vec<String>,
}

/// The frames that the host has yet to take.
#[derive(Default)]
pub(super) struct Frames {
    /// Each with a robot of its team.
    waiting: Vec<(usize, Frame)>,
    /// The numbers of the robots that have a team, by name. Most worlds never need them.
    robots: HashMap<String, usize>,
    /// A robot of each team.
    teams: HashMap<String, usize>,
}

impl Frames {
    pub fn add(&mut self, frame: TeamFrame, groups: &[Group]) -> anyhow::Result<()> {
        if self.teams.is_empty() {
            self.list(groups);
        }
        let TeamFrame { team, poses, events } = frame;
        let place = || format!("the frame of team `{team:.256}`");
        let robot = *self.teams.get(&team).context("no robot is in it").with_context(place)?;
        let frame = Frame { poses: poses.into_iter().collect(), events };
        frame.check().with_context(place)?;
        self.waiting.push((robot, frame));
        Ok(())
    }

    fn list(&mut self, groups: &[Group]) {
        let members = groups.iter().flat_map(|group| (0..group.count).map(|row| group.member(row)));
        for (robot, Member { name, team, .. }) in members.enumerate() {
            let Some(team) = team else { continue };
            self.robots.insert(name, robot);
            self.teams.insert(team, robot);
        }
    }

    /// Takes the frames, with each robot under the `name` that its host has given it.
    pub fn take(&mut self, name: &dyn Fn(usize) -> Name) -> Vec<(usize, Frame)> {
        for (thing, _) in self.waiting.iter_mut().flat_map(|(_, frame)| &mut frame.poses) {
            if let Some(&robot) = self.robots.get(&**thing) {
                *thing = name(robot);
            }
        }
        std::mem::take(&mut self.waiting)
    }
}

//! One team that a host has robots in.

use smallvec::SmallVec;

use super::remote::Remote;
use crate::host::RobotId;
use crate::log::LogState;
use crate::practice::{Frame, Track, TrackingState};
use crate::wire::TeamUpdate;
use crate::{Moment, Name};

#[derive(Clone, Copy)]
pub(in crate::host) struct TeamId(pub(super) u32);

#[derive(Default)]
pub(in crate::host) struct Team {
    pub name: Name,
    /// Its robots on this host.
    pub local: SmallVec<[RobotId; 4]>,
    /// Its robots on other hosts, in order of name, so that a mean does not depend on who spoke
    /// first.
    pub remote: Vec<Remote>,
    /// Its poses and rewards, if it is tracked.
    pub track: Option<Box<Track>>,
    /// Whether the monitor has been asked for them.
    pub is_watched: bool,
}

impl Team {
    fn find(&self, robot: &Name) -> Result<usize, usize> {
        self.remote.binary_search_by(|remote| remote.update.robot.cmp(robot))
    }

    pub fn remote_mut(&mut self, robot: &Name) -> Option<&mut Remote> {
        self.find(robot).ok().map(|at| &mut self.remote[at])
    }

    /// Takes an update from another host, and returns its robot.
    pub fn hear(&mut self, update: TeamUpdate, silent_after_ms: u64, now: Moment) -> &Remote {
        let found = self.find(&update.robot);
        match found {
            Ok(at) => self.remote[at].hear(update, silent_after_ms, now),
            Err(at) => self.remote.insert(at, Remote::new(update, now)),
        }
        &self.remote[found.unwrap_or_else(|at| at)]
    }

    /// Takes a frame from a world, whose monitor is on this host.
    pub fn take_frame(&mut self, frame: &Frame, log: &LogState, now: Moment) {
        let held = self.track.take();
        let epoch = held.as_ref().map_or(0, |track| track.last().epoch + 1);
        let begin = || Box::new(Track::new(self.name.clone(), log.task_version(), epoch, now));
        let held = held.filter(|track| track.can_take(frame, log.task_version()));
        self.track.insert(held.unwrap_or_else(begin)).take(frame, log.task(), now);
    }

    /// Takes the word of the hub's monitor, and says whether it was new.
    pub fn take_tracking(&mut self, tracking: TrackingState, now: Moment) -> bool {
        let is_new = self.track.as_ref().is_none_or(|held| !held.last().covers(&tracking));
        if is_new {
            self.track = Some(Box::new(Track::of(tracking, now)));
        }
        is_new
    }
}

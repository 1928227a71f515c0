//! Every team that the hub's monitor tracks, and the frames that it has already taken.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashSet;
use uuid::Uuid;

use super::{Frame, Track, TrackingState};
use crate::name::check_name;
use crate::task::{Misfit, RewardKind, Task};
use crate::{EntryId, Moment, Name};

/// The most teams that are tracked at once.
pub const MAX_TEAMS: usize = 4096;
/// How many frames are remembered, to tell a repeat: this many with a paying event, and this many
/// without.
pub const REMEMBERED_FRAMES: usize = 100_000;

/// The latest frames, by team and id.
#[derive(Default)]
struct Recent {
    order: VecDeque<(Name, Uuid)>,
    all: HashSet<(Name, Uuid)>,
}

impl Recent {
    fn add(&mut self, frame: (Name, Uuid)) {
        if self.order.len() >= REMEMBERED_FRAMES {
            self.order.pop_front().inspect(|oldest| _ = self.all.remove(oldest));
        }
        self.all.insert(frame.clone());
        self.order.push_back(frame);
    }
}

/// What came of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    /// Nothing, because it came before.
    Repeat,
    /// Its poses were noted.
    Moved,
    /// It also named an event that pays, so its id is worth storing.
    Paid,
}

/// The teams that users' trackers follow.
#[derive(Default)]
pub struct Tracks {
    tracks: BTreeMap<Name, Track>,
    moved: Recent,
    paid: Recent,
}

impl Tracks {
    /// Notes a frame that paid an event before the hub last stopped.
    pub fn remember(&mut self, team: Name, frame: Uuid) {
        self.paid.add((team, frame));
    }

    /// Takes a frame, all or nothing. `epoch` is a random number, in case it begins a track.
    pub fn take(
        &mut self,
        (team, id): (Name, Uuid),
        frame: &Frame,
        (task, task_version): (&Task, EntryId),
        epoch: u64,
        now: Moment,
    ) -> Result<Taken, Misfit> {
        check_name(&team).map_err(|cause| Misfit(format!("`team`: {cause}")))?;
        frame.check()?;
        let key = (team.clone(), id);
        if self.moved.all.contains(&key) || self.paid.all.contains(&key) {
            return Ok(Taken::Repeat);
        }
        if !self.tracks.get(&team).is_some_and(|track| track.can_take(frame, task_version)) {
            self.tracks.remove(&team);
            self.make_room(task, now)?;
        }
        let begin = || Track::new(team.clone(), task_version, epoch, now);
        self.tracks.entry(team.clone()).or_insert_with(begin).take(frame, task, now);

        let mut rewards = task.roles.iter().flat_map(|role| &role.rewards);
        let pays = rewards.any(|reward| match &reward.kind {
            RewardKind::Event { event, .. } => frame.events.contains(event),
            RewardKind::Progress { .. } => false,
        });
        (if pays { &mut self.paid } else { &mut self.moved }).add(key);
        Ok(if pays { Taken::Paid } else { Taken::Moved })
    }

    fn make_room(&mut self, task: &Task, now: Moment) -> Result<(), Misfit> {
        if self.tracks.len() >= MAX_TEAMS {
            self.tracks.retain(|_, track| track.age_ms(now) <= task.silent_after_ms);
        }
        if self.tracks.len() >= MAX_TEAMS {
            return Err(Misfit(format!("`team`: at most {MAX_TEAMS} teams are tracked at once")));
        }
        Ok(())
    }

    /// What a team's robots are to be told, if it was ever tracked.
    pub fn tracking_state(&self, team: &str, now: Moment) -> Option<TrackingState> {
        self.tracks.get(team).map(|track| track.tracking_state(now))
    }

    /// The same for every team, in order of name.
    pub fn tracking_states(&self, now: Moment) -> impl ExactSizeIterator<Item = TrackingState> {
        self.tracks.values().map(move |track| track.tracking_state(now))
    }
}

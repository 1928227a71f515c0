//! The hub's rules: it serves the log, queues questions, watches the fleet and carries team updates.
//!
//! A [`Gateway`] takes messages, stored entries and ticks, and gives [`Output`]s. Its shell writes
//! one plan at a time: it stores what a `plan_` method returns, and then [`append`]s it.
//!
//! [`append`]: Gateway::append

mod asking;
mod autonomy;
mod checks;
mod departures;
mod disputes;
mod exchange;
mod fleet;
mod freed;
mod holds;
mod line;
mod listening;
mod log_cache;
mod membership;
mod overview;
mod queries;
mod question;
mod queue;
mod record;
mod recovering;
mod registry;
mod roster;
mod team_router;
mod writing;

use std::collections::BTreeSet;

pub use autonomy::Point;
pub use checks::POOL_SIZE;
pub use disputes::Dispute;
pub use exchange::RelayRouter;
pub use fleet::Unreached;
pub use holds::{HOLD_MS, Seat};
pub use line::{ConnectionId, Output, Peer};
pub use overview::RoleSummary;
pub use queries::Found;
pub use question::{Question, QuestionId};
pub use queue::CROWD_HEAD_START_MS;
pub use record::Score;
pub use registry::{Presence, Registration, RegistryChange};
use uuid::Uuid;

use crate::log::{Change, Entry, LogError, LogState, Standing};
use crate::task::Task;
use crate::wire::HEARTBEAT_MS;
use crate::{Lesson, Mode, Moment, Name};

/// All that the hub knows and decides.
pub struct Gateway {
    mode: Mode,
    log_state: LogState,
    log_cache: log_cache::LogCache,
    /// Pauses that hold, and that the log lacks. `None` is the fleet's.
    unsaved: BTreeSet<Option<Name>>,
    record: record::Record,
    disputes: disputes::Disputes,
    lines: line::Connections,
    registry: registry::Registry,
    queries: queries::Queries,
    recovery: recovering::Recovery,
    /// When the last heartbeat was, and how many there have been.
    beat: Moment,
    beats: usize,
    soft: Soft,
}

/// What hosts have reported. It is in one task's positions, and they report it again.
struct Soft {
    queue: queue::Queue,
    checks: checks::Checks,
    holds: holds::Holds,
    fleet: fleet::Fleet,
    autonomy: autonomy::Autonomy,
    freed: freed::Freed,
    team_router: team_router::TeamRouter,
}

impl Soft {
    fn new(task: &Task, mode: Mode) -> Self {
        Self {
            queue: queue::Queue::new(mode),
            checks: checks::Checks::new(mode),
            holds: holds::Holds::default(),
            fleet: fleet::Fleet::new(task),
            autonomy: autonomy::Autonomy::new(task),
            freed: freed::Freed::default(),
            team_router: team_router::TeamRouter::default(),
        }
    }
}

impl Gateway {
    /// Starts from a log's first entry. [`append`](Self::append) the rest.
    pub fn new(first: &Entry, mode: Mode) -> Result<Self, LogError> {
        let log_state = LogState::read([first])?;
        let mut log_cache = log_cache::LogCache::default();
        log_cache.push(first);
        log_cache.publish();
        Ok(Self {
            mode,
            log_cache,
            unsaved: BTreeSet::new(),
            record: record::Record::default(),
            disputes: disputes::Disputes::default(),
            lines: line::Connections::default(),
            registry: registry::Registry::default(),
            queries: queries::Queries::default(),
            recovery: recovering::Recovery::new(first),
            beat: Moment::default(),
            beats: 0,
            soft: Soft::new(log_state.task(), mode),
            log_state,
        })
    }

    /// What the log adds up to.
    pub fn log(&self) -> &LogState {
        &self.log_state
    }

    /// A lesson by name, and what has become of it. An undone one is as it was written, since it
    /// may not fit today's task.
    pub fn lesson(&self, id: Uuid) -> Option<(Lesson, Standing)> {
        let (taught, standing) = self.log_state.lesson(id)?;
        let Standing::Undone(_) = standing else {
            return Some((taught.lesson(self.log_state.task()), standing));
        };
        let Entry { mark, teacher, at, change } = self.log_cache.entry(taught.revision.0 as usize);
        let Change::Teach(written) = change else { return None };
        let (teacher, at) = (Some(teacher.to_string()), Some(at.to_string()));
        Some((Lesson { revision: Some(mark.revision), teacher, at, ..*written }, standing))
    }

    /// The agents' robots that are in `team`, even those not heard since the hub started.
    pub fn team_members(&self, team: &str) -> Vec<Name> {
        self.registry.in_team(team).cloned().collect()
    }

    /// Lets time pass. Call it several times in each [`HEARTBEAT_MS`].
    pub fn tick(&mut self, now: Moment) {
        for host in self.soft.fleet.silent(self.log_state.task(), now) {
            self.lose(&host);
        }
        let Soft { checks, holds, autonomy, team_router, .. } = &mut self.soft;
        holds.lapse(now);
        checks.refresh(now, |id| holds.holder(id, now).is_some());
        team_router.make_room(now);
        let roles = self.log_state.task().roles.iter();
        autonomy.plot(roles.map(|role| self.log_state.count(role.id)).sum());
        self.queries.give_up(now, &mut self.lines);
        self.request_entries(now);
        // Early rather than late, so that no gap is longer than a heartbeat.
        if now.since(self.beat) >= HEARTBEAT_MS * 3 / 4 {
            (self.beat, self.beats) = (now, self.beats + 1);
            self.push_log(self.log_state.head());
            self.send_refusals();
            self.lines.dead(now).into_iter().for_each(|line| self.hang_up(line));
        }
    }

    /// What the shell is to do, in order.
    pub fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.lines.outputs)
    }
}

//! The robots of one host: what they know, hear, ask and tell the hub.

mod coaching;
mod counts;
mod deciding;
mod history;
mod learning;
mod members;
mod membership;
mod offset;
mod records;
mod remote;
mod reporting;
mod resumes;
mod seats;
mod teammates;
mod teams;
mod tracking;
mod updates;
mod viewing;
mod waiting;

use std::collections::BTreeMap;

pub use membership::TeamChange;
pub use records::StoreOp;
pub use remote::SILENCE_SLACK_MS;
use slab::Slab;
pub(crate) use tracking::Tracker;

use self::coaching::PracticeRobots;
use self::counts::Counts;
use self::membership::Membership;
use self::records::TrialOutbox;
use self::reporting::Outbox;
use self::resumes::Resumes;
use self::seats::Seat;
use self::teams::Teams;
use self::updates::Speaking;
use self::waiting::Waiting;
use crate::log::{LogState, Pauses};
use crate::task::Role;
use crate::wire::{Run, Tally};
use crate::{Mode, Moment, Name};

/// A robot's position in its host. It is given to another after the robot has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RobotId(pub u32);

impl RobotId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The robots of one host.
pub struct HostState {
    run: Run,
    mode: Mode,
    log_state: LogState,
    /// Not the log state's, because a pause may come ahead of its entry or from another log.
    pauses: Pauses,
    resumes: Resumes,
    seats: Slab<Seat>,
    by_name: BTreeMap<Name, RobotId>,
    teams: Teams,
    membership: Membership,
    waiting: Waiting,
    counts: Counts,
    outbox: Outbox,
    speaking: Speaking,
    coaching: PracticeRobots,
    records: TrialOutbox,
    /// Robots whose name another host holds, and until when.
    taken: BTreeMap<RobotId, Moment>,
    /// Robots with a long timeline for now, and until when.
    watched: BTreeMap<RobotId, Moment>,
    /// Spares an allocation for each entry of a history.
    scratch: Vec<u8>,
}

impl HostState {
    /// A host with no robots yet.
    pub fn new(run: Run, mode: Mode, log_state: LogState, pauses: Pauses) -> Self {
        Self {
            run,
            mode,
            counts: Counts::new(log_state.task()),
            log_state,
            pauses,
            resumes: Resumes::default(),
            seats: Slab::new(),
            by_name: BTreeMap::new(),
            teams: Teams::default(),
            membership: Membership::default(),
            waiting: Waiting::default(),
            outbox: Outbox::default(),
            speaking: Speaking::default(),
            coaching: PracticeRobots::default(),
            records: TrialOutbox::default(),
            taken: BTreeMap::new(),
            watched: BTreeMap::new(),
            scratch: Vec::new(),
        }
    }

    /// The host's run.
    pub fn run(&self) -> Run {
        self.run
    }

    /// The log so far.
    pub fn log(&self) -> &LogState {
        &self.log_state
    }

    /// How many robots it has.
    pub fn count(&self) -> usize {
        self.seats.len()
    }

    /// The robot with this name.
    pub fn robot(&self, name: &str) -> Option<RobotId> {
        self.by_name.get(name).copied()
    }

    /// A robot's name.
    pub fn name(&self, robot: RobotId) -> &Name {
        &self.seats[robot.index()].name
    }

    /// A robot's role.
    pub fn role(&self, robot: RobotId) -> &Role {
        self.log_state.task().role(self.seats[robot.index()].role)
    }

    /// A robot's team.
    pub fn team(&self, robot: RobotId) -> Option<&Name> {
        self.seats[robot.index()].team.map(|team| &self.teams.get(team).name)
    }

    /// Whether a teacher has told a robot to wait.
    pub fn is_paused(&self, robot: RobotId) -> bool {
        self.pauses.holds(self.name(robot))
    }

    /// Who is paused.
    pub fn pauses(&self) -> &Pauses {
        &self.pauses
    }

    /// Whether a robot has a question that no lesson answers yet.
    pub fn is_asking(&self, robot: RobotId) -> bool {
        self.waiting.is_asking(robot)
    }

    /// Where robots have waited longest for a lesson.
    pub fn oldest_question(&self) -> Option<&crate::Situation> {
        self.waiting.oldest().map(|question| &question.situation)
    }

    /// Whether a robot's question was answered, and it has not observed since.
    pub fn is_freed(&self, robot: RobotId) -> bool {
        self.waiting.is_freed(robot)
    }

    /// The counts for each role.
    pub fn tallies(&self, now: Moment) -> Vec<Tally> {
        self.counts.tallies(now)
    }
}

//! A host's account of its robots. Its size is bounded, whatever their number.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Use;
use crate::log::LogState;
use crate::outcomes::Outcomes;
use crate::policy::{Reason, Verdict};
use crate::ranking::{Benefit, Region};
use crate::rules::Activity;
use crate::shadow::Sighting;
use crate::task::{RoleId, Task};
use crate::{ActionId, ActionSet, EntryId, Name, Revision, Situation, State};

/// Names one run of one host, across its reconnections. It is drawn at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Run(pub u64);

/// How a host's robots are doing now. Each report takes the place of the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Who sends it, and what it knows.
    pub head: Head,
    /// Counts for each role, in the task's order.
    pub tallies: Vec<Tally>,
    /// The best and the oldest of its questions, and some that it keeps.
    pub questions: Vec<Asked>,
    /// How many it has in all.
    pub question_count: u64,
    /// How many of those it only keeps.
    pub kept_count: u64,
    /// The regions in which most of its robots wait, each with how many.
    pub crowds: Vec<(Region, u32)>,
    /// A sample of the checks drawn since the last report.
    pub checks: Vec<Check>,
    /// Some robots. An agent with more than fit takes them in turn.
    pub robots: Vec<RobotView>,
    /// Robots that have lately said `leave`, and in turn a few that said it earlier.
    pub left: Vec<Leaver>,
    /// How many robots each of the latest lessons and rules freed here.
    pub freed: Vec<(Revision, u64)>,
    /// The lessons behind a sample of the decisions since the last report.
    pub uses: Vec<Use>,
    /// What its robots have decided since the last report, and by which rules.
    pub activity: Activity,
    /// What their own programs have chosen in shadow mode, and no report has had yet.
    pub sightings: Vec<Sighting>,
    /// What they have achieved since the run began.
    pub outcomes: Outcomes,
}

/// A robot that has left a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leaver {
    /// Its name.
    pub robot: Name,
    /// How long ago it last observed there.
    pub quiet_ms: u64,
}

impl Report {
    /// The report without all that has to do with teaching.
    pub(crate) fn without_questions(mut self) -> Self {
        self.questions.clear();
        self.question_count = 0;
        self.kept_count = 0;
        self.crowds.clear();
        self.checks.clear();
        self.freed.clear();
        self.uses.clear();
        self.activity = Activity::default();
        self
    }
}

/// Who sends a report, and what it knows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// The host's run.
    pub run: Run,
    /// Grows with each report of the run.
    pub sequence: u64,
    /// The host's monotonic clock, by which the hub tells how late this came.
    pub clock_ms: i64,
    /// What the positions refer to.
    pub task_version: EntryId,
    /// The newest entry that the host has.
    pub revision: Revision,
    /// If it has stored a pause of the whole fleet, the entry as of which that holds.
    pub paused: Option<Revision>,
    /// Whether its robots live in a simulation, and so go when it goes.
    pub simulated: bool,
}

/// What a robot is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It chose its last action.
    Acting,
    /// It does its waiting action until it knows better.
    Waiting,
    /// A teacher told it to wait.
    Paused,
    /// Its program or its agent has gone quiet.
    Offline,
}

/// Counts for one role: robots by status now, and totals since the run or the task began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Robots, indexed by [`Status`].
    pub robots: [u64; 4],
    /// Actions chosen, messages included.
    pub decisions: u64,
    /// Those of them that a robot first had to ask about.
    pub helped: u64,
    /// Replies that told a robot to wait, other than for a pause or the end of a trial.
    pub waits: u64,
    /// What robots sent to their teams.
    pub messages: u64,
    /// The time that robots have spent on questions.
    pub waited_ms: u64,
    /// The time that they have spent acting.
    pub acted_ms: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        let totals = [
            (&mut self.decisions, other.decisions),
            (&mut self.helped, other.helped),
            (&mut self.waits, other.waits),
            (&mut self.acted_ms, other.acted_ms),
            (&mut self.messages, other.messages),
            (&mut self.waited_ms, other.waited_ms),
        ];
        for (sum, more) in totals.into_iter().chain(self.robots.iter_mut().zip(other.robots)) {
            *sum = sum.saturating_add(more);
        }
    }
}

/// A PNG or JPEG file.
pub type Picture = std::sync::Arc<serde_bytes::ByteBuf>;

/// A situation in which some of a host's robots wait, or one was unsure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    /// Where.
    pub situation: Situation,
    /// Why.
    pub reason: Reason,
    /// How many wait. With none, the question is kept for a teacher who has time.
    pub waiting: u64,
    /// A few of them.
    pub robots: Vec<Name>,
    /// A few of the teammates whose silence leaves a feature null.
    pub silent: Vec<Name>,
    /// How long it has had someone waiting, or been kept.
    pub waited_ms: u64,
    /// Words from the robot's program.
    pub context: Option<String>,
    /// What the policy is torn between, if it is unsure.
    pub close_call: Option<CloseCall>,
    /// Sent once on each connection; the hub keeps it while the question lasts.
    pub picture: Option<Picture>,
    /// What its answer may do for other states.
    pub benefit: Option<Benefit>,
}

/// A policy's two best actions, where it is unsure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CloseCall {
    /// The best.
    pub guess: ActionId,
    /// The next best, if any other has support.
    pub runner_up: Option<ActionId>,
}

impl CloseCall {
    /// The close call that `log` finds in `situation`, if it is one.
    pub fn of(situation: &Situation, log: &LogState) -> Option<Self> {
        let Verdict::Unsure(Reason::Unsure, Some(best)) = log.judge(situation) else { return None };
        let role = log.task().role(situation.policy.role);
        let runner_up = log.policy(&situation.policy).runner_up(role, situation, best.action);
        Some(Self { guess: best.action, runner_up })
    }

    /// Both actions, in the task's order, which gives neither away as the guess.
    pub fn pair(self) -> Option<[ActionId; 2]> {
        let other = self.runner_up?;
        Some([self.guess.min(other), self.guess.max(other)])
    }
}

/// A decision for the teacher to look at, which no robot waits on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// Where.
    pub situation: Situation,
    /// Who.
    pub robot: Name,
    /// What it chose alone. `None` in shadow mode, whose checks are no fair sample.
    pub chose: Option<ActionId>,
    /// The newest entry that its host had at the time.
    pub revision: Revision,
    /// A random number. Keeping the lowest at each step keeps the sample uniform.
    #[serde(rename = "ticket")]
    pub rank: u32,
    /// Words from the robot's program.
    pub context: Option<String>,
    /// What the robot saw.
    pub picture: Option<Picture>,
}

/// One robot, now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RobotView {
    /// Its name.
    pub name: Name,
    /// Its role.
    pub role: RoleId,
    /// Its team.
    pub team: Option<Name>,
    /// What it is doing.
    pub status: Status,
    /// Whether its host has it paused, even if it is offline.
    pub paused: bool,
    /// If its host has stored a pause of it by name, the entry as of which that holds.
    pub paused_by_name: Option<Revision>,
    /// The state of its last decision.
    pub state: State,
    /// What it was last told to do.
    pub action: ActionId,
    /// The revision that its policy is fitted to.
    pub revision: Revision,
    /// How long its host has had it.
    pub age_ms: u64,
    /// How long ago it last observed.
    pub quiet_ms: u64,
}

impl RobotView {
    /// Whether its positions all exist in `task`.
    pub fn fits(&self, task: &Task) -> bool {
        let role = task.roles.get(self.role.index());
        role.is_some_and(|role| {
            role.admits(&self.state) && self.action.index() < role.actions.len()
        })
    }
}

/// How a robot came to an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecisionSource {
    /// It asked, and did its waiting action.
    Asked,
    /// It did what it had just been taught.
    Taught,
    /// It chose alone.
    Alone,
    /// Its own program chose.
    Shadow,
    /// It was paused.
    Paused,
}

/// One or more equal decisions in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimelineEntry {
    /// How long ago the first was.
    pub age_ms: u64,
    /// How many there were.
    pub count: u32,
    /// What the robot knew.
    pub state: State,
    /// What it could not do.
    pub barred: ActionSet,
    /// What it did, which may be a message.
    pub action: ActionId,
    /// How it came to that.
    pub source: DecisionSource,
    /// Whether its own program chose, and the policy was sure of another action.
    pub differs: bool,
    /// Whether its shared features had just changed, and gone to the team.
    pub shared: bool,
}

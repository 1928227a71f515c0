//! How the fleet and the teaching are going.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use tutela_core::gateway::{
    CloseCallStatus, Done, Gateway, OutcomeCount, Rising, RoleSummary, Unreached,
};
use tutela_core::policy::Score;
use tutela_core::practice::Stage;
use tutela_core::recovery::Gap;
use tutela_core::shadow::ShadowScore;
use tutela_core::task::Role;
use tutela_core::wire::Tally;
use tutela_core::{Moment, Revision};
use utoipa::ToSchema;

/// How the fleet and the teaching are going. Counts of what robots did start with their hosts.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Status {
    /// The log's newest entry.
    pub revision: Revision,
    /// The entry that set the task.
    pub task_revision: Revision,
    /// Live lessons.
    pub lessons: usize,
    /// Live rules.
    pub rules: usize,
    /// Whether the whole fleet is paused.
    pub paused: bool,
    /// The robots that are paused by name.
    pub paused_robots: Vec<String>,
    /// The robots that a pause is not known to have reached.
    pub unreached: Unreached,
    /// Some of the agents that have connected, and have named no robot.
    pub unidentified_agents: Vec<String>,
    /// The addresses of agents that were lately turned away for their tokens.
    pub refused_agents: Vec<String>,
    /// The robots, by what they are doing.
    pub robots: Robots,
    /// Open questions and checks.
    pub questions: u64,
    /// Those of them on which no robot waits: checks, second looks and kept questions.
    pub optional: u64,
    /// What robots have achieved, as their programs or their worlds count it.
    pub outcomes: BTreeMap<String, OutcomeCount>,
    /// Actions chosen.
    pub decisions: u64,
    /// What robots sent to their teams.
    pub messages: u64,
    /// The time that robots have spent on questions.
    pub waited_ms: u64,
    /// The median time of recent answers.
    pub ms_per_answer: Option<u64>,
    /// All blind checks whose answers are live.
    pub checks: Score,
    /// The score in shadow mode.
    pub shadow: ShadowScore,
    /// Why the last write failed, until one succeeds.
    pub store_error: Option<String>,
    /// Entries that the hub lacks: those that stop robots first, and then the longest.
    pub missing: Vec<Gap>,
    /// The same for each role, in the task's order.
    pub roles: IndexMap<String, RoleStatus>,
}

/// How one role is doing.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RoleStatus {
    /// Live lessons.
    pub lessons: usize,
    /// Its robots, by what they are doing.
    pub robots: Robots,
    /// Actions chosen.
    pub decisions: u64,
    /// The share of recent replies that robots decided alone. Waiting counts against it.
    pub autonomy: Option<f64>,
    /// The share of robots' recent time at work in which they waited.
    pub waiting_share: f64,
    /// The time since it last had a new question.
    pub since_new_ms: Option<u64>,
    /// The blind checks of the policy that runs now.
    pub checks: Score,
    /// Whether its close calls go ahead, and how its guesses have done.
    pub close_calls: CloseCallStatus,
    /// How many of its states are disputed.
    pub disputes: usize,
    /// Those of them whose live lessons still contradict each other.
    pub unsettled: usize,
    /// Its stage, if it has the `q` learner.
    pub stage: Option<Stage>,
    /// The score in shadow mode.
    pub shadow: ShadowScore,
    /// The states in which it disagrees with a robot's own program, and that await a teacher.
    pub disagreements: usize,
    /// What has got worse after a quiet time.
    pub rising: Rising,
    /// Whether the teacher can walk away, and if not, why.
    pub done: Done,
}

/// Robots, by what they are doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Robots {
    /// They chose their last action.
    pub acting: u64,
    /// They wait for a lesson.
    pub waiting: u64,
    /// A teacher told them to wait.
    pub paused: u64,
    /// They have gone quiet.
    pub offline: u64,
}

impl Status {
    pub(crate) fn new(
        gateway: &Gateway,
        store_error: Option<String>,
        refused_agents: Vec<String>,
        now: Moment,
    ) -> Self {
        let mut unreached = gateway.unreached();
        if gateway.log().pauses().scopes().next().is_some() {
            for address in &refused_agents {
                unreached.add(format!("refused agent at {address}").into());
            }
        }
        let log_state = gateway.log();
        let roles = gateway.roles(now);
        let mut total = Tally::default();
        roles.iter().for_each(|role| total += role.tally);
        let mut shadow = ShadowScore::default();
        roles.iter().for_each(|role| shadow += role.shadow);
        let named =
            |(role, summary): (&Role, _)| (role.name.clone(), RoleStatus::new(role, summary));
        Self {
            revision: log_state.head().revision,
            task_revision: log_state.task_version().revision,
            lessons: roles.iter().map(|role| role.lessons).sum(),
            rules: gateway.log().rules().count(),
            paused: log_state.pauses().fleet(),
            paused_robots: log_state.pauses().robots().map(ToString::to_string).collect(),
            unreached,
            refused_agents,
            unidentified_agents: gateway
                .unidentified_agents()
                .iter()
                .map(ToString::to_string)
                .collect(),
            robots: total.into(),
            questions: gateway.question_count(),
            optional: gateway.optional_count(),
            outcomes: gateway.outcomes(now),
            decisions: total.decisions,
            messages: total.messages,
            waited_ms: total.waited_ms,
            ms_per_answer: gateway.ms_per_answer(),
            checks: gateway.checks(),
            shadow,
            store_error,
            missing: gateway.gaps(),
            roles: log_state.task().roles.iter().zip(&roles).map(named).collect(),
        }
    }
}

impl RoleStatus {
    fn new(role: &Role, summary: &RoleSummary) -> Self {
        Self {
            lessons: summary.lessons,
            robots: summary.tally.into(),
            decisions: summary.tally.decisions,
            autonomy: summary.autonomy,
            waiting_share: summary.waiting_share,
            since_new_ms: summary.since_new_ms,
            checks: summary.checks,
            close_calls: summary.close_calls,
            disputes: summary.disputes,
            unsettled: summary.unsettled,
            stage: summary.stage,
            shadow: summary.shadow,
            disagreements: summary.disagreements,
            rising: summary.rising,
            done: Done::judge(role, summary),
        }
    }
}

impl From<Tally> for Robots {
    fn from(Tally { robots: [acting, waiting, paused, offline], .. }: Tally) -> Self {
        Self { acting, waiting, paused, offline }
    }
}

//! Trials, their trajectories and Q tables, by name.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::log::LogState;
use tutela_core::practice::results::Goals;
use tutela_core::practice::{
    Advice, AdvisedTable, CompactPose, Ending, Point, Pose, QSnapshot, QTable, Row, Stage,
    Trajectory,
};
use tutela_core::task::Role;
use tutela_core::{ActionId, ActionSet, Name, PolicyKey, Readings, Situation, State};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::Order;
use super::advice::{AdviceView, advised_states};
use crate::practice::Recorded;

/// Which trials to list.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
pub struct TrialQuery {
    /// Only this robot's.
    pub robot: Option<String>,
    /// Only this role's.
    pub role: Option<String>,
    /// Only those of this stage: `imitate`, `practise` or `perform`.
    pub stage: Option<String>,
    /// Only those with a greater `number`.
    pub after: Option<i64>,
    /// Only those with a smaller `number`.
    pub before: Option<i64>,
    /// The most to list. Fewer come if their tables are large.
    pub limit: Option<usize>,
    /// By default, oldest first.
    #[param(inline)]
    pub order: Option<Order>,
    /// Whether to list undone trials too.
    pub undone: Option<bool>,
    /// Whether to list interrupted and undone trials too.
    pub all: Option<bool>,
    /// Whether to give each trial's table. By default, yes.
    pub q: Option<bool>,
}

/// Some trials.
#[derive(Debug, Serialize, ToSchema)]
pub struct TrialList {
    /// In the order asked for.
    pub trials: Vec<TrialView>,
    /// Whether there are more.
    pub more: bool,
}

/// A recorded trial.
#[derive(Debug, Serialize, ToSchema)]
pub struct TrialView {
    /// Its id.
    pub id: Uuid,
    /// Grows with each trial of the hub.
    pub number: i64,
    robot: String,
    role: String,
    stage: Stage,
    ending: Ending,
    /// Whether it reached a goal.
    goal: bool,
    steps: u32,
    /// The observations that the robot met with a question.
    asked: u32,
    reward: f64,
    at: String,
    undone: bool,
    /// Whether a rollback, or a crash of its agent, has left it out of its robot's present table.
    rolled_back: bool,
    /// Whether its trajectories are kept.
    trajectory: bool,
    /// The robot's table afterwards, unless its agent had no room for that or damage has lost it.
    #[serde(skip_serializing_if = "Option::is_none")]
    q: Option<Vec<Values>>,
}

/// What has become of a trial.
pub struct TrialStanding {
    pub undone: bool,
    pub rolled_back: bool,
}

/// The Q values of one state.
#[derive(Debug, Serialize, ToSchema)]
pub struct Values {
    state: Readings,
    /// For every action. One that was never tried has 0.
    values: IndexMap<String, f64>,
    tried: Vec<String>,
}

impl Values {
    fn new(Row { state, entries }: Row, role: Option<&Role>) -> Self {
        let actions = role.into_iter().flat_map(|role| &role.actions);
        let mut values: IndexMap<_, _> = actions.map(|action| (action.name.clone(), 0.0)).collect();
        values.extend(entries.iter().map(|(action, entry)| (action.clone(), entry.value)));
        Self { state, values, tried: entries.into_keys().collect() }
    }
}

impl TrialView {
    pub(crate) fn new(
        recorded: Recorded,
        role: Option<&Role>,
        TrialStanding { undone, rolled_back }: TrialStanding,
        rows: Option<Vec<Row>>,
    ) -> Self {
        let Recorded { number, at, trial, has_trajectory } = recorded;
        let goal = role.is_some_and(|role| Goals::of(role).include(&trial));
        Self {
            id: trial.id,
            number,
            robot: trial.robot.to_string(),
            role: trial.table.role,
            stage: trial.stage,
            ending: trial.ending,
            goal,
            steps: trial.steps,
            asked: trial.asked,
            reward: trial.reward,
            at,
            undone,
            rolled_back,
            trajectory: has_trajectory,
            q: rows.map(|rows| rows.into_iter().map(|row| Values::new(row, role)).collect()),
        }
    }
}

/// Where things went during a trial.
#[derive(Serialize, ToSchema)]
pub struct TrajectoryView {
    /// Oldest first.
    points: Vec<Moment>,
}

/// The latest poses at one step.
#[derive(Serialize, ToSchema)]
struct Moment {
    step: u32,
    /// What the robot then did. Null at the trial's end.
    action: Option<String>,
    poses: IndexMap<String, Pose>,
}

impl From<Trajectory> for TrajectoryView {
    fn from(Trajectory { names, actions, points, .. }: Trajectory) -> Self {
        // To a tenth of a millimetre, so that JSON is not filled with the noise of widening.
        let wide = |value: f32| (f64::from(value) * 1e4).round() / 1e4;
        let named = |(name, spot): (&Name, Option<CompactPose>)| {
            let CompactPose(x, y, heading) = spot?;
            Some((name.to_string(), Pose { x: wide(x), y: wide(y), heading: heading.map(wide) }))
        };
        let moment = |Point(step, action, spots)| Moment {
            step,
            action: action.and_then(|action| actions.get(action.index()).cloned()),
            poses: names.iter().zip(spots).filter_map(named).collect(),
        };
        Self { points: points.into_iter().map(moment).collect() }
    }
}

/// A robot's table as of its last recorded trial, with what has been taught and undone since.
#[derive(Serialize, ToSchema)]
pub struct TableView {
    role: String,
    /// How many practice trials are in it.
    practised: u64,
    /// Whether it is provisional, because an undo or a redo is still being learned.
    relearning: bool,
    q: Vec<Choice>,
}

/// The Q values of one state, and what they make the robot do.
#[derive(Serialize, ToSchema)]
pub(super) struct Choice {
    #[serde(flatten)]
    values: Values,
    /// What it does in `perform`, unless it asks.
    best: Option<String>,
    /// The same by teaching alone.
    taught: Option<String>,
    /// The lesson or rule that speaks here, if one does.
    advice: Option<AdviceView>,
}

impl Choice {
    /// A row for each state that `table` holds or a policy has advice for. The table comes from
    /// `practised` trials.
    pub fn rows(table: &QTable, practised: u64, policy: &PolicyKey, log: &LogState) -> Vec<Self> {
        let role = log.task().role(policy.role);
        let name = |action: usize| role.actions[action].name.clone();
        let row = |state: State| {
            let situation =
                Situation { policy: policy.clone(), state, barred: ActionSet::default() };
            let bound = &*log.rules().bind(&situation);
            let Situation { state, barred, .. } = bound;
            let advice = Advice::of(log, bound);
            let entries = (0..table.actions()).map(|action| (action, table.entry(state, action)));
            let tried = entries.filter(|(_, entry)| entry.tried);
            let entries = IndexMap::from_iter(tried.map(|(action, entry)| (name(action), entry)));
            let allows = |action: usize| !barred.contains(ActionId(action as u16));
            let advised = AdvisedTable { table, practised, advice: advice.as_ref() };
            (advice.is_some() || !entries.is_empty()).then(|| Self {
                values: Values::new(Row { state: role.readings(state), entries }, Some(role)),
                best: advised.greedy(state, allows).map(name),
                taught: log.taught_to_practise(bound).map(|action| name(action.index())),
                advice: advice.as_ref().map(|advice| AdviceView::new(advice, role)),
            })
        };
        let mut states = advised_states(policy, log);
        states.extend(table.rows().map(|(state, _)| state.clone()));
        states.into_iter().filter_map(row).collect()
    }
}

impl TableView {
    /// The table of `robot`, whose last recorded one is `own`. `log` has the lessons of its policy.
    pub fn new(role: &Role, robot: Name, own: Option<&QSnapshot>, log: &LogState) -> Self {
        let (table, history) = log.practice_log().table(role, &robot, own, log.head().revision);
        let policy = role.policy_of(&robot);
        let q = Choice::rows(&table, history.practised, &policy, log);
        Self {
            role: role.name.clone(),
            practised: history.practised,
            relearning: history.is_provisional,
            q,
        }
    }
}

//! What a policy does, and why: in one state, as a table, or as a map over two features.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tutela_core::log::LogState;
use tutela_core::policy::{Reason, Verdict};
use tutela_core::rules::sentence;
use tutela_core::task::{Feature, Kind, Misfit, Packed, Role};
use tutela_core::{
    ActionSet, Lesson, PolicyKey, Reading, Readings, Situation, State, Taught, Value,
};
use utoipa::ToSchema;
use uuid::Uuid;

/// The most lessons behind an explanation.
const MOST_BEHIND: usize = 12;
/// The most rows of a table.
const MOST_ROWS: usize = 512;
/// The steps of a map along a number, and the most values of a choice on it.
const STEPS: usize = 32;
/// The most lessons that a map draws, and takes its ranges and defaults from.
const MOST_DRAWN: usize = 1000;

/// What a policy does in one state.
#[derive(Serialize, ToSchema)]
pub struct Outcome {
    /// What a robot does alone, or null if it asks.
    action: Option<String>,
    /// The best allowed action, sure or not.
    guess: Option<String>,
    confidence: f32,
    /// Why it asks.
    reason: Option<Reason>,
}

impl Outcome {
    fn new(verdict: Verdict, role: &Role) -> Self {
        let guess = verdict.guess().map(|guess| role.action(guess.action).name.clone());
        let reason = match verdict {
            Verdict::Sure(_) => None,
            Verdict::Unsure(reason, _) => Some(reason),
            Verdict::Refitting => Some(Reason::Unsure),
        };
        let confidence = verdict.guess().map_or(0.0, |guess| guess.confidence);
        Self { action: guess.clone().filter(|_| reason.is_none()), guess, confidence, reason }
    }
}

/// What a policy does in one state, and the lessons behind that.
#[derive(Serialize, ToSchema)]
pub struct Explanation {
    #[serde(flatten)]
    outcome: Outcome,
    /// The weightiest first.
    lessons: Vec<Lesson>,
    /// The rule that decides, if one does.
    rule: Option<Uuid>,
    /// That rule in words.
    sentence: Option<String>,
    /// The `never` rules that hold.
    never: Vec<Uuid>,
}

impl Explanation {
    pub fn new(situation: &Situation, log_state: &LogState) -> Self {
        let situation = &*log_state.rules().bind(situation);
        let task = log_state.task();
        let policy = log_state.policy(&situation.policy);
        let role = task.role(situation.policy.role);
        let verdict = match log_state.judge(situation) {
            Verdict::Unsure(reason, None) => Verdict::Unsure(reason, policy.guess(role, situation)),
            verdict => verdict,
        };
        let rule = log_state.deciding_rule(situation);
        let behind = match rule {
            Some(_) => Vec::new(),
            None => policy.behind(role, situation, MOST_BEHIND),
        };
        let nevers = log_state.rules().list(role.id).barring(situation);
        let lessons = behind.iter().map(|lesson| lesson.lesson(task)).collect();
        Self {
            outcome: Outcome::new(verdict, role),
            lessons,
            rule: rule.map(|rule| rule.id),
            sentence: rule.map(|rule| sentence(&rule.written, role)),
            never: nevers.map(|rule| rule.id).collect(),
        }
    }
}

/// Which policy to draw, and how.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyRequest {
    pub role: Option<String>,
    pub robot: Option<String>,
    /// The feature across a map. Without it, the picture is a table.
    x: Option<String>,
    /// The feature up a map. Without it, the map has one row.
    y: Option<String>,
    /// Values for a map's other features. By default, what is typical of the lessons.
    state: Option<Readings>,
}

/// A policy as a table or a map.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum PolicyPicture {
    Table {
        /// Taught states first.
        rows: Vec<Row>,
        /// How many states there are.
        total: u64,
    },
    Map {
        x: Vec<Reading>,
        y: Vec<Reading>,
        state: Readings,
        /// By y, then by x.
        cells: Vec<Vec<Outcome>>,
        lessons: Vec<Dot>,
    },
}

#[derive(Serialize, ToSchema)]
pub struct Row {
    state: Readings,
    #[serde(flatten)]
    outcome: Outcome,
}

/// A lesson on a map.
#[derive(Serialize, ToSchema)]
pub struct Dot {
    x: Reading,
    y: Reading,
    action: String,
}

impl PolicyPicture {
    pub fn new(
        request: &PolicyRequest,
        policy: &PolicyKey,
        log_state: &LogState,
    ) -> Result<Self, Misfit> {
        let painter = Painter { log_state, policy, role: log_state.task().role(policy.role) };
        match &request.x {
            Some(x) => painter.map(x, request.y.as_deref(), request.state.as_ref()),
            None => painter.table(),
        }
    }
}

struct Painter<'a> {
    log_state: &'a LogState,
    policy: &'a PolicyKey,
    role: &'a Role,
}

impl Painter<'_> {
    fn outcome(&self, state: State) -> Outcome {
        let situation =
            Situation { policy: self.policy.clone(), state, barred: ActionSet::default() };
        Outcome::new(self.log_state.judge(&situation), self.role)
    }

    fn table(&self) -> Result<PolicyPicture, Misfit> {
        let levels: Option<Vec<_>> =
            self.role.features.iter().map(|feature| feature.kind.levels()).collect();
        let needs_axes =
            || Misfit("`x` is needed, because the role has a number, a scan or a vector".into());
        let levels = levels.ok_or_else(needs_axes)?;
        let count = levels.iter().fold(1_u64, |count, &level| count.saturating_mul(level as u64));
        let taught =
            self.log_state.policy(self.policy).lessons().map(|lesson| &lesson.situation.state);
        let taught: BTreeSet<_> = taught.collect();
        let with_nulls = taught.iter().filter(|state| state.contains(&Value::NULL)).count();
        let every = (0..count as usize).map(|number| nth_state(number, &levels));
        let untaught = every.filter(|state| !taught.contains(state));
        let states = taught.iter().map(|&state| state.clone()).chain(untaught).take(MOST_ROWS);
        let rows = states
            .map(|state| Row { state: self.role.readings(&state), outcome: self.outcome(state) });
        Ok(PolicyPicture::Table {
            rows: rows.collect(),
            total: count.saturating_add(with_nulls as u64),
        })
    }

    fn map(
        &self,
        x: &str,
        y: Option<&str>,
        fixed: Option<&Readings>,
    ) -> Result<PolicyPicture, Misfit> {
        let role = self.role;
        let policy = self.log_state.policy(self.policy);
        let x = role.feature_named(x)?.index();
        let y = y.map(|y| role.feature_named(y)).transpose()?.map(|y| y.index());
        if y == Some(x) {
            return Err(Misfit("`x` and `y` must be different features".into()));
        }
        if let Some(at) = [x].into_iter().chain(y).find(|&at| role.features[at].kind.is_array()) {
            let Feature { name, kind, .. } = &role.features[at];
            return Err(Misfit(format!("`{name}` is a {}, which cannot be an axis", kind.word())));
        }
        let stride = policy.count().div_ceil(MOST_DRAWN).max(1);
        let drawn: Vec<&Taught> =
            policy.lessons().step_by(stride).map(|lesson| &**lesson).collect();
        let column = |at: usize| {
            let values = drawn.iter().map(|lesson| lesson.situation.state[at]);
            let mut values: Vec<_> = values.filter(|value| !value.is_null()).collect();
            values.sort_unstable();
            values
        };
        let kind = |at: usize| &role.features[at].kind;
        // No array is typical, so the newest lesson's stands in.
        let newest = drawn.iter().max_by_key(|lesson| lesson.revision);
        let usual = (0..role.features.len()).map(|at| match newest {
            Some(lesson) if kind(at).is_array() => role.feature_value(at, &lesson.situation.state),
            _ => kind(at).single(typical(kind(at), &column(at))),
        });
        let usual = Packed::from_iter(usual).0;
        let mut readings = role.readings(&usual);
        readings.0.extend(fixed.into_iter().flat_map(|fixed| fixed.0.clone()));
        let base = role.state(&readings)?;

        let across = axis(kind(x), &column(x));
        let up = y.map_or(vec![Value::NULL], |y| axis(kind(y), &column(y)));
        let cell = |x_value: Value, y_value: Value| {
            let mut state = base.clone();
            state[x] = x_value;
            y.into_iter().for_each(|y| state[y] = y_value);
            self.outcome(state)
        };
        let y_reading = |value: Value| y.map_or(Reading::Null, |y| kind(y).reading(value));
        let dots = drawn.iter().map(|Taught { situation, action, .. }| Dot {
            x: kind(x).reading(situation.state[x]),
            y: y_reading(situation.state[y.unwrap_or(x)]),
            action: role.action(*action).name.clone(),
        });
        Ok(PolicyPicture::Map {
            cells: up.iter().map(|&y| across.iter().map(|&x| cell(x, y)).collect()).collect(),
            x: across.iter().map(|&value| kind(x).reading(value)).collect(),
            y: up.into_iter().map(y_reading).collect(),
            state: role.readings(&base),
            lessons: dots.collect(),
        })
    }
}

/// The state with this number, counting with the last feature fastest.
pub(super) fn nth_state(mut number: usize, levels: &[usize]) -> State {
    let mut state = State::from_elem(Value::NULL, levels.len());
    for (value, level) in state.iter_mut().zip(levels).rev() {
        (*value, number) = ((number % level).into(), number / level);
    }
    state
}

/// The median of a number's sorted values, or the commonest of another feature's.
fn typical(kind: &Kind, sorted: &[Value]) -> Value {
    let found = match kind {
        Kind::Number { .. } => sorted.get(sorted.len() / 2),
        _ => sorted.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| &run[0]),
    };
    found.copied().unwrap_or(0.0.into())
}

/// The values along one side of a map: over the taught range, or failing that the declared one.
fn axis(kind: &Kind, sorted: &[Value]) -> Vec<Value> {
    let Kind::Number { min, max, .. } = *kind else {
        return (0..kind.levels().unwrap_or(0).min(STEPS)).map(Value::from).collect();
    };
    let end = |value: Option<&Value>| value.and_then(|value| value.get());
    let (low, high) = match (end(sorted.first()), end(sorted.last())) {
        (Some(low), Some(high)) if low < high => (low, high),
        (only, _) => {
            let centre = only.or(min).or(max).unwrap_or(0.0);
            (min.unwrap_or(centre - 1.0), max.unwrap_or(centre + 1.0))
        }
    };
    let shares = (0..STEPS).map(|step| step as f64 / (STEPS - 1) as f64);
    shares.map(|share| (low * (1.0 - share) + high * share).into()).collect()
}

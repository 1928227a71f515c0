//! A role: a kind of robot within a task.

use serde::Serialize;
use tutela_learn::Method;
use utoipa::ToSchema;

use super::{Feature, FeatureId, FeatureValue, Packed, QSettings, Reward, RoleId, Source};
use crate::{ActionId, ActionSet, Name, PolicyKey, State, Value};

/// A kind of robot within a task.
#[derive(Clone, Debug, PartialEq)]
pub struct Role {
    /// Its position in the task.
    pub id: RoleId,
    /// Its name, unique in the task.
    pub name: String,
    /// What its robots are for, in the task author's words.
    pub description: Option<String>,
    /// The observed features, then the sent ones, then the heard ones.
    pub features: Vec<Feature>,
    /// How many of the features are observed.
    pub observed: usize,
    /// How many values its scans and vectors have in all. Only observed features are arrays.
    pub array_values: usize,
    /// The features whose values the team hears: shared observed ones, then sent ones.
    pub spoken: Vec<FeatureId>,
    /// Features that the role once had. Input that still carries them is accepted.
    pub retired: Vec<String>,
    /// The robot's own actions, then its messages.
    pub actions: Vec<Action>,
    /// What a robot does while it asks or is paused.
    pub while_waiting: ActionId,
    /// Whose lessons a robot learns from.
    pub policy: Scope,
    /// How lessons become a policy.
    pub learner: Learner,
    /// How often decisions made alone are checked.
    pub checks: Checks,
    /// The confidence at which a robot acts alone.
    pub sure_above: f32,
    /// Whether `sure_above` also overrules the thresholds that a mixture works out.
    pub one_threshold: bool,
    /// The share of decisions made alone that may be wrong.
    pub max_error: f32,
    /// How many failures in a row bar an action.
    pub ask_after_failures: u32,
    /// What the monitor pays, for the `q` learner.
    pub rewards: Vec<Reward>,
    /// The `q` learner's settings.
    pub q: QSettings,
}

/// A behaviour of the robot's own program, or a message.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    /// Its name, unique in the role.
    pub name: String,
    /// The sent features that it brings up to date. Only a message has any.
    pub sends: Vec<FeatureId>,
    /// Words for the teacher.
    pub help: Option<String>,
}

impl Action {
    /// Whether the runtime carries this out, rather than the robot's program.
    pub fn is_message(&self) -> bool {
        !self.sends.is_empty()
    }
}

/// Whose lessons a robot learns from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// The role's robots pool their lessons.
    Role,
    /// Each robot has a policy of its own.
    Own,
}

/// How lessons become a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Learner {
    /// One lesson for each distinct state.
    Table,
    /// A vote of decision trees.
    Forest,
    /// A Gaussian mixture for each action.
    Mixture,
    /// Q(λ), from guided trials and practice.
    Q,
}

impl Learner {
    /// How it generalises from lessons, if it does.
    pub fn method(self) -> Option<Method> {
        match self {
            Self::Forest => Some(Method::Forest),
            Self::Mixture => Some(Method::Mixture),
            Self::Table | Self::Q => None,
        }
    }

    /// Whether it generalises from lessons, and so needs fitting.
    pub fn is_fitted(self) -> bool {
        self.method().is_some()
    }
}

/// How often decisions made alone are checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checks {
    /// Often at first, and less as checks agree.
    Auto,
    /// A fixed share of decisions.
    Share(f64),
}

impl Role {
    /// How many values a state has, those of its arrays included.
    pub fn width(&self) -> usize {
        self.features.len() + self.array_values
    }

    /// The state in which every feature is unknown.
    pub fn unknown_state(&self) -> State {
        Packed::from_iter(self.features.iter().map(|it| it.kind.single(Value::NULL))).0
    }

    /// All that `state` holds of the feature at this position.
    pub fn feature_value(&self, at: usize, state: &[Value]) -> FeatureValue {
        FeatureValue { value: state[at], array: self.features[at].place.of(state).to_vec() }
    }

    /// Whether a scan or a vector is unknown in `state`.
    pub fn is_blind(&self, state: &[Value]) -> bool {
        let mut values = self.features.iter().zip(state);
        values.any(|(feature, value)| feature.kind.is_array() && value.is_null())
    }

    /// The policy that one of its robots follows.
    pub fn policy_of(&self, robot: &Name) -> PolicyKey {
        PolicyKey { role: self.id, owner: (self.policy == Scope::Own).then(|| robot.clone()) }
    }

    /// Whether its robots practise, with a Q table.
    pub fn learns_from_rewards(&self) -> bool {
        self.learner == Learner::Q
    }

    /// Whether its robots draw blind checks, if it has this many rules that choose an action.
    pub fn is_checked(&self, rules: usize) -> bool {
        match self.checks {
            Checks::Share(share) => share > 0.0,
            Checks::Auto => self.learner.is_fitted() || rules > 0,
        }
    }

    /// The action with this id.
    pub fn action(&self, id: ActionId) -> &Action {
        &self.actions[id.index()]
    }

    /// Every action's id.
    pub fn action_ids(&self) -> impl Iterator<Item = ActionId> + use<> {
        (0..self.actions.len() as u16).map(ActionId)
    }

    /// Whether `action` may be done in `state`. A message that would change nothing may not.
    pub fn allows(&self, action: ActionId, state: &[Value], barred: &ActionSet) -> bool {
        !barred.contains(action) && !self.is_needless(action, state)
    }

    /// Whether `action` is a message that would tell the team nothing new in `state`.
    pub fn is_needless(&self, action: ActionId, state: &[Value]) -> bool {
        let action = self.action(action);
        let current = |sent: &FeatureId| state[sent.index()] == state[self.subject(*sent).index()];
        action.is_message() && action.sends.iter().all(current)
    }

    /// Brings the features that `message` sends up to date in `state`.
    pub fn send(&self, message: ActionId, state: &mut [Value]) {
        for &sent in &self.action(message).sends {
            state[sent.index()] = state[self.subject(sent).index()];
        }
    }

    /// The observed feature that a spoken one tells of.
    pub fn subject(&self, spoken: FeatureId) -> FeatureId {
        match self.features[spoken.index()].source {
            Source::Sent { of, .. } => of,
            _ => spoken,
        }
    }

    /// What the team assumes of the spoken features before a robot has said anything.
    pub fn unspoken(&self) -> State {
        let assumed = |id: &FeatureId| match self.features[id.index()].source {
            Source::Sent { initial, .. } => initial,
            _ => Value::NULL,
        };
        self.spoken.iter().map(assumed).collect()
    }

    /// Whether `state` has a value of the right kind for each feature.
    pub fn admits(&self, state: &[Value]) -> bool {
        self.all_admit(&self.features, state)
    }

    /// The same for the observed features alone.
    pub fn admits_observed(&self, observed: &[Value]) -> bool {
        self.all_admit(&self.features[..self.observed], observed)
    }

    fn all_admit(&self, features: &[Feature], values: &[Value]) -> bool {
        let admitted = |(Feature { kind, place, .. }, &value): (&Feature, &Value)| {
            kind.admits(value) && (!kind.is_array() || kind.admits_array(value, place.of(values)))
        };
        values.len() == features.len() + self.array_values
            && features.iter().zip(values).all(admitted)
    }

    /// Whether two states are the same situation: equal within each feature's tolerance.
    pub fn same_situation(&self, first: &[Value], second: &[Value]) -> bool {
        self.features.iter().zip(first.iter().zip(second)).all(|(feature, (a, b))| {
            a == b
                || a.get().zip(b.get()).is_some_and(|(a, b)| {
                    (a - b).abs() <= feature.kind.tolerance() || feature.arrays_match(first, second)
                })
        })
    }
}

//! A task as the API shows it, with its derived features and actions.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Action, Feature, FeatureId, Kind, Learner, QSettings, Reward, Role, Scope, Source, Task,
};

/// A task, with its derived features and actions.
#[derive(Debug, Serialize, ToSchema)]
pub struct TaskView {
    name: String,
    description: Option<String>,
    silent_after_ms: u64,
    roles: IndexMap<String, RoleView>,
}

/// A role, with its derived features and actions.
#[derive(Debug, Serialize, ToSchema)]
pub struct RoleView {
    description: Option<String>,
    features: Vec<FeatureView>,
    actions: Vec<ActionView>,
    while_waiting: String,
    policy: Scope,
    learner: Learner,
    sure_above: f32,
    /// The share of decisions made alone that may be wrong.
    max_error: f32,
    retired: Vec<String>,
    rewards: Vec<Reward>,
    q: Option<QSettings>,
}

/// A feature of a role.
#[derive(Debug, Serialize, ToSchema)]
pub struct FeatureView {
    name: String,
    #[serde(flatten)]
    kind: Kind,
    /// `observed`, `sent` or `heard`.
    source: &'static str,
    /// Whether the team hears of every change.
    shared: bool,
    help: Option<String>,
}

/// An action of a role.
#[derive(Debug, Serialize, ToSchema)]
pub struct ActionView {
    name: String,
    /// Whether it is a message to the team.
    message: bool,
    help: Option<String>,
}

impl From<&Task> for TaskView {
    fn from(task: &Task) -> Self {
        Self {
            name: task.name.clone(),
            description: task.description.clone(),
            silent_after_ms: task.silent_after_ms,
            roles: task.roles.iter().map(|role| (role.name.clone(), role.into())).collect(),
        }
    }
}

impl From<&Role> for RoleView {
    fn from(role: &Role) -> Self {
        let feature = |(feature, id): (&Feature, u16)| FeatureView {
            name: feature.name.clone(),
            kind: feature.kind.clone(),
            source: match feature.source {
                Source::Observed => "observed",
                Source::Sent { .. } => "sent",
                Source::Heard { .. } => "heard",
            },
            shared: feature.source == Source::Observed && role.spoken.contains(&FeatureId(id)),
            help: feature.help.clone(),
        };
        let action = |action: &Action| ActionView {
            name: action.name.clone(),
            message: action.is_message(),
            help: action.help.clone(),
        };
        Self {
            description: role.description.clone(),
            features: role.features.iter().zip(0..).map(feature).collect(),
            actions: role.actions.iter().map(action).collect(),
            while_waiting: role.action(role.while_waiting).name.clone(),
            policy: role.policy,
            learner: role.learner,
            sure_above: role.sure_above,
            max_error: role.max_error,
            retired: role.retired.clone(),
            rewards: role.rewards.clone(),
            q: role.learns_from_rewards().then_some(role.q),
        }
    }
}

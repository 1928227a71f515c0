//! A robot, by name.

use serde::Serialize;
use tutela_core::gateway::Found;
use tutela_core::practice::Tracking;
use tutela_core::task::{Learner, Role, Task};
use tutela_core::wire::{DecisionSource, RobotView, Status, TimelineEntry};
use tutela_core::{Name, Readings, Revision};
use utoipa::ToSchema;
use uuid::Uuid;

/// One robot, now.
#[derive(Serialize, ToSchema)]
pub struct Robot {
    name: String,
    role: String,
    #[schema(value_type = Option<String>)]
    team: Option<Name>,
    #[schema(inline)]
    status: Status,
    /// Whether its host has it paused, even if it is offline.
    paused: bool,
    /// The state of its last decision.
    state: Readings,
    /// What it was last told to do.
    action: String,
    /// The revision that its policy is fitted to.
    revision: Revision,
}

/// One robot, with its recent decisions.
#[derive(Serialize, ToSchema)]
pub struct RobotDetail {
    robot: Robot,
    /// Oldest first.
    timeline: Vec<Decisions>,
    /// A built-in world's picture of its scene.
    scene: Option<serde_json::Value>,
    /// The latest poses of its team, as its host has them.
    tracking: Option<Tracking>,
    /// Its trial so far, if its role has the `q` learner and its host answered.
    trial: Option<TrialSoFar>,
    /// Its guide and its demonstration, if its host answered.
    showing: Option<ShowingSoFar>,
}

/// How a robot is being shown what to do.
#[derive(Serialize, ToSchema)]
struct ShowingSoFar {
    /// The action that it is guided to.
    guide: Option<String>,
    /// The `import` of the demonstration that is under way.
    demonstration: Option<Uuid>,
    /// How many of its steps are still to be handed in.
    queued: u64,
    /// How many steps its agent has had to drop, for all its robots.
    missed: u64,
}

/// A trial under way.
#[derive(Serialize, ToSchema)]
struct TrialSoFar {
    steps: u32,
    reward: f64,
    /// The action that the robot is guided to.
    guide: Option<String>,
}

/// One or more equal decisions in a row.
#[derive(Serialize, ToSchema)]
struct Decisions {
    age_ms: u64,
    count: u32,
    state: Readings,
    allowed: Vec<String>,
    action: String,
    /// Whether the action is a message.
    message: bool,
    #[serde(rename = "deed")]
    source: DecisionSource,
    /// Whether its own program chose, and the policy was then sure of another action.
    differs: bool,
    /// Whether its shared features had just gone to the team.
    shared: bool,
}

impl Robot {
    pub fn new(view: &RobotView, task: &Task) -> Self {
        let role = task.role(view.role);
        Self {
            name: view.name.to_string(),
            role: role.name.clone(),
            team: view.team.clone(),
            status: view.status,
            paused: view.paused,
            state: role.readings(&view.state),
            action: role.action(view.action).name.clone(),
            revision: view.revision,
        }
    }
}

impl RobotDetail {
    pub fn new(found: &Found, task: &Task) -> Option<Self> {
        let view = found.robots.first()?;
        let role = task.role(view.role);
        let progress = found.progress.as_ref();
        Some(Self {
            robot: Robot::new(view, task),
            timeline: found.timeline.iter().map(|entry| Decisions::new(entry, role)).collect(),
            scene: found.scene.as_deref().and_then(|json| serde_json::from_str(json).ok()),
            tracking: progress.and_then(|known| known.tracking.as_deref().cloned()),
            showing: progress.map(|known| ShowingSoFar {
                guide: known.guide.clone(),
                demonstration: known.showing.demonstration,
                queued: known.showing.unsent,
                missed: known.showing.missed,
            }),
            trial: progress.filter(|_| role.learner == Learner::Q).map(|known| TrialSoFar {
                steps: known.steps,
                reward: known.reward,
                guide: known.guide.clone(),
            }),
        })
    }
}

impl Decisions {
    fn new(entry: &TimelineEntry, role: &Role) -> Self {
        let action = role.action(entry.action);
        Self {
            age_ms: entry.age_ms,
            count: entry.count,
            state: role.readings(&entry.state),
            allowed: role.allowed(&entry.state, &entry.barred),
            action: action.name.clone(),
            message: action.is_message(),
            source: entry.source,
            differs: entry.differs,
            shared: entry.shared,
        }
    }
}

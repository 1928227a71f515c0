//! Contradictions, side by side.

use serde::Serialize;
use tutela_core::gateway;
use tutela_core::task::Task;
use tutela_core::{Lesson, Name, Readings};
use utoipa::ToSchema;
use uuid::Uuid;

/// The most lessons of a side that are shown in full.
const MOST_SHOWN: usize = 5;
/// The most ids of a side, so that a lesson that replaces them fits in a request.
const MOST_IDS: usize = 10_000;

/// States whose lessons contradict each other, or whose answer keeps being replaced.
#[derive(Serialize, ToSchema)]
pub struct Disputes {
    disputes: Vec<Dispute>,
    total: usize,
}

#[derive(Serialize, ToSchema)]
struct Dispute {
    role: String,
    #[schema(value_type = Option<String>)]
    robot: Option<Name>,
    state: Readings,
    sides: Vec<Side>,
    /// How often its answer has been replaced, and how many lessons go against the largest side.
    changes: usize,
    /// Whether that is so often that a feature is probably missing.
    missing_feature: bool,
}

/// The live lessons for one action.
#[derive(Serialize, ToSchema)]
struct Side {
    action: String,
    count: usize,
    ids: Vec<Uuid>,
    /// The lessons that contradict these. Undoing them settles the dispute for this side.
    against: Vec<Uuid>,
    lessons: Vec<Lesson>,
}

impl Disputes {
    pub fn new(listed: Vec<gateway::Dispute>, total: usize, task: &Task) -> Self {
        let disputes = listed.into_iter().map(|dispute| Dispute::new(dispute, task));
        Self { disputes: disputes.collect(), total }
    }
}

impl Dispute {
    fn new(dispute: gateway::Dispute, task: &Task) -> Self {
        let role = task.role(dispute.policy.role);
        let sides = dispute.sides.iter().map(|gateway::Side { action, lessons, against }| Side {
            action: role.action(*action).name.clone(),
            count: lessons.len(),
            ids: lessons.iter().take(MOST_IDS).map(|lesson| lesson.id).collect(),
            against: against.iter().take(MOST_IDS).copied().collect(),
            lessons: lessons.iter().take(MOST_SHOWN).map(|lesson| lesson.lesson(task)).collect(),
        });
        Self {
            role: role.name.clone(),
            robot: dispute.policy.owner,
            state: role.readings(&dispute.state),
            sides: sides.collect(),
            changes: dispute.changes,
            missing_feature: dispute.missing_feature,
        }
    }
}

//! Where the policy and robots' own programs disagree, by name.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tutela_core::Readings;
use tutela_core::shadow::{Comparison, Disagreement};
use tutela_core::task::{RoleId, Task};
use utoipa::ToSchema;
use uuid::Uuid;

/// The most groups that are listed.
const MOST_GROUPS: usize = 200;

/// The disagreements of shadow mode.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Disagreements {
    /// Those that await a teacher first, and then those with the most decisions.
    pub groups: Vec<DisagreementGroup>,
    /// How many groups there are.
    pub total: usize,
}

/// The states of one role in which its program does one thing, and the policy another.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DisagreementGroup {
    /// The role.
    pub role: String,
    /// What the program did.
    pub did: String,
    /// What the policy would do.
    pub action: String,
    /// Whether a teacher has sided with the policy in these states.
    pub settled: bool,
    /// The program's decisions in all of them.
    pub decisions: u64,
    /// How many states there are.
    pub total: usize,
    /// The commonest of them.
    pub states: Vec<DisagreementState>,
}

/// One state of a group.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DisagreementState {
    /// Whose policy it is, if each robot has its own.
    pub robot: Option<String>,
    /// A value for every feature.
    pub state: Readings,
    /// The actions to choose among.
    pub allowed: Vec<String>,
    /// The last robot that was there.
    pub seen_by: String,
    /// The program's decisions there.
    pub decisions: u64,
    /// The matching lesson that decides, if one does.
    pub lesson: Option<Uuid>,
    /// The rule that decides, if one does.
    pub rule: Option<Uuid>,
}

impl Disagreements {
    pub(crate) fn new(roles: &BTreeMap<RoleId, Comparison>, limit: usize, task: &Task) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (role, comparison) in roles {
            for found in &comparison.disagreements {
                let key = (role, found.sighting.did, found.action, found.is_settled);
                groups.entry(key).or_default().push(found);
            }
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_cached_key(|group| (group[0].is_settled, Reverse(decisions(group))));
        let total = groups.len();
        let listed = groups.into_iter().take(MOST_GROUPS);
        Self {
            groups: listed.map(|group| DisagreementGroup::new(group, limit, task)).collect(),
            total,
        }
    }
}

fn decisions(group: &[&Disagreement]) -> u64 {
    group.iter().map(|found| found.sighting.decisions).fold(0, u64::saturating_add)
}

impl DisagreementGroup {
    fn new(mut group: Vec<&Disagreement>, limit: usize, task: &Task) -> Self {
        group.sort_by_key(|&found| (Reverse(found.sighting.decisions), &found.situation));
        let role = task.role(group[0].situation.policy.role);
        let state = |Disagreement { sighting, situation, lesson, rule, .. }: &Disagreement| {
            DisagreementState {
                robot: situation.policy.owner.as_deref().map(String::from),
                state: role.readings(&situation.state),
                allowed: role.allowed(&situation.state, &situation.barred),
                seen_by: sighting.robot.to_string(),
                decisions: sighting.decisions,
                lesson: lesson.as_ref().map(|lesson| lesson.id),
                rule: *rule,
            }
        };
        Self {
            role: role.name.clone(),
            did: role.action(group[0].sighting.did).name.clone(),
            action: role.action(group[0].action).name.clone(),
            settled: group[0].is_settled,
            decisions: decisions(&group),
            total: group.len(),
            states: group.into_iter().take(limit).map(state).collect(),
        }
    }
}

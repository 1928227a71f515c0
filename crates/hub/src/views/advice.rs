//! What lessons and rules tell a `q` role, by name.

use std::collections::BTreeSet;

use serde::Serialize;
use tutela_core::log::LogState;
use tutela_core::practice::{Advice, AdviceSource};
use tutela_core::task::Role;
use tutela_core::{ActionId, PolicyKey, State};
use utoipa::ToSchema;
use uuid::Uuid;

use super::policy::nth_state;

/// The most states that are listed for their lessons, and the most that are tried for rules.
const MOST_STATES: usize = 4096;

/// What a lesson or a rule says in one state.
#[derive(Serialize, ToSchema)]
pub struct AdviceView {
    /// What says so.
    #[schema(inline)]
    from: AdviceSource,
    /// Its id.
    id: Uuid,
    /// The first choice.
    action: String,
    /// Other actions that are as good.
    also: Vec<String>,
    /// Whether it holds against practice. Otherwise it is a start.
    correction: bool,
}

impl AdviceView {
    pub(super) fn new(advice: &Advice, role: &Role) -> Self {
        let name = |action: &ActionId| role.action(*action).name.clone();
        Self {
            from: advice.source,
            id: advice.id,
            action: name(&advice.actions[0]),
            also: advice.actions[1..].iter().map(name).collect(),
            correction: advice.is_correction,
        }
    }
}

/// The states in which a policy may have advice.
pub(super) fn advised_states(policy: &PolicyKey, log: &LogState) -> BTreeSet<State> {
    let lessons = log.policy(policy).lessons().take(MOST_STATES);
    let mut states = BTreeSet::from_iter(lessons.map(|lesson| lesson.situation.state.clone()));
    if log.rules().list(policy.role).choosing() > 0 {
        let features = log.task().role(policy.role).features.iter();
        let levels = Vec::from_iter(features.filter_map(|feature| feature.kind.levels()));
        let count = levels.iter().fold(1_usize, |count, &level| count.saturating_mul(level));
        states.extend((0..count.min(MOST_STATES)).map(|number| nth_state(number, &levels)));
    }
    states
}

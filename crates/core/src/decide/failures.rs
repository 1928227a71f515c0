//! Actions that keep failing.

use super::noise::{Standstill, differ_only_in_measurements};
use crate::task::Role;
use crate::{ActionId, ActionSet, EntryId, Situation, State};

/// The most failures that are looked back over to tell whether a robot is stuck.
const MOST_STEPS: usize = 16;

/// What came of a robot's last decision.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LastAction {
    Failed(ActionId),
    Succeeded,
    /// It waited, or sent a message.
    None,
}

/// What has failed in the state that a robot is in. It is forgotten when the state changes.
pub(super) struct Failures {
    task_version: EntryId,
    state: State,
    /// The action that failed last, and how often in a row.
    streak: Option<(ActionId, u32)>,
    /// The latest states, oldest first.
    recent: Vec<State>,
    barred: ActionSet,
    /// Where the robot was when an action was first barred.
    standstill: Option<Standstill>,
}

impl Failures {
    pub fn new(task_version: EntryId, state: State) -> Self {
        let recent = vec![state.clone()];
        Self {
            task_version,
            state,
            streak: None,
            recent,
            barred: ActionSet::default(),
            standstill: None,
        }
    }

    /// Whether the robot is still where these happened. After a success, no change counts as noise.
    pub fn hold_in(
        &self,
        task_version: EntryId,
        role: &Role,
        state: &State,
        last: LastAction,
    ) -> bool {
        if self.task_version != task_version
            || !differ_only_in_measurements(role, &self.state, state)
        {
            return false;
        }
        match (&self.standstill, last) {
            (Some(_), LastAction::Succeeded) => role.same_situation(&self.state, state),
            (Some(standstill), _) => standstill.covers(state),
            (None, last) => matches!(last, LastAction::Failed(_)),
        }
    }

    /// Counts the last action, if it failed, and bars it once it has failed often enough.
    pub fn count(&mut self, role: &Role, state: &State, last: LastAction) {
        let LastAction::Failed(action) = last else {
            self.streak = None;
            return;
        };
        let times = match self.streak {
            Some((earlier, times)) if earlier == action => times.saturating_add(1),
            _ => 1,
        };
        self.streak = Some((action, times));
        let steps = MOST_STEPS.min(role.ask_after_failures as usize);
        self.recent.push(state.clone());
        self.recent.drain(..self.recent.len().saturating_sub(2 * steps + 1));
        if times < role.ask_after_failures {
            return;
        }
        // Noise can look like progress over a few steps, and seldom does over more.
        let mut starts = (0..self.recent.len().saturating_sub(steps)).rev();
        let found = || starts.find_map(|start| Standstill::of(role, &self.recent[start..]));
        self.standstill = self.standstill.take().or_else(found);
        if self.standstill.is_some() {
            self.barred.insert(action);
        }
    }

    /// Bars what keeps failing, and says whether there is any.
    pub fn bar(&self, role: &Role, situation: &mut Situation) -> bool {
        self.barred.iter().for_each(|action| situation.barred.insert(action));
        // A question needs at least one answer.
        if !role.action_ids().any(|action| role.allows(action, &situation.state, &situation.barred))
        {
            let is_other = |action: &ActionId| *action != role.while_waiting;
            situation.barred = situation.barred.iter().filter(is_other).collect();
        }
        !self.barred.is_empty()
    }

    /// Takes the noise out of a stuck robot's state, so that it has one question, which one lesson
    /// answers.
    pub fn steady(&self, state: &mut State) {
        self.standstill.iter().for_each(|standstill| standstill.steady(state));
    }
}

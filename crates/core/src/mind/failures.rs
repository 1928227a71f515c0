//! Actions that keep failing.

use crate::task::Role;
use crate::{ActionId, ActionSet, Mark, Situation, State};

/// What has failed in the state that a robot is in. It is forgotten when the state changes.
pub(super) struct Failures {
    layout: Mark,
    state: State,
    /// The action that failed last, and how often in a row.
    streak: Option<(ActionId, u32)>,
    barred: ActionSet,
}

impl Failures {
    pub fn new(layout: Mark, state: State) -> Self {
        Self { layout, state, streak: None, barred: ActionSet::default() }
    }

    /// Whether the robot is still where these happened.
    pub fn hold_in(&self, layout: Mark, role: &Role, situation: &Situation) -> bool {
        self.layout == layout && role.same_situation(&self.state, &situation.state)
    }

    /// Counts the last action, if it failed, and bars it once it has failed often enough.
    pub fn count(&mut self, role: &Role, failed: Option<ActionId>) {
        self.streak = failed.map(|action| match self.streak {
            Some((last, times)) if last == action => (action, times.saturating_add(1)),
            _ => (action, 1),
        });
        if let Some((action, times)) = self.streak
            && times >= role.ask_after_failures
        {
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
}

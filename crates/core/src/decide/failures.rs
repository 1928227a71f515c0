//! Actions that keep failing.

use super::View;
use super::noise::{Standstill, differ_only_in_measurements};
use crate::policy::Verdict;
use crate::task::Role;
use crate::{ActionId, ActionSet, EntryId, Situation, State};

/// The most failures that are looked back over to tell whether a robot is stuck.
const MOST_STEPS: usize = 16;

/// Watches one robot for actions that keep failing. It takes no room until one has failed.
#[derive(Default)]
pub(super) struct FailureWatch(Option<Box<Failures>>);

impl FailureWatch {
    /// Bars what keeps failing in `situation`, and says whether there is any.
    pub fn bar(&mut self, view: &View, situation: &mut Situation, failed: bool) -> bool {
        if !failed && self.0.is_none() {
            return false;
        }
        let role = view.role;
        let task_version = view.log.task_version();
        let choice = view.history.last_choice(role);
        let last = match &choice {
            Some((_, action)) if failed => LastAction::Failed(*action),
            Some((_, action)) if !role.action(*action).is_message() => LastAction::Succeeded,
            _ => LastAction::None,
        };
        let begun = || Some(Box::new(Failures::new(task_version, choice?.0)));
        let held = self.0.take().or_else(begun);
        self.0 = held.filter(|held| held.hold_in(task_version, role, &situation.state, last));
        let Some(failures) = &mut self.0 else { return false };
        failures.count(role, &situation.state, last);
        let is_stuck = failures.bar(role, situation);
        if is_stuck && !matches!(view.log.judge(situation), Verdict::Sure(_)) {
            failures.steady(role, &mut situation.state);
        }
        is_stuck
    }
}

/// What came of a robot's last decision.
#[derive(Clone, Copy, PartialEq)]
enum LastAction {
    Failed(ActionId),
    Succeeded,
    /// It waited, or sent a message.
    None,
}

/// What has failed in the state that a robot is in. It is forgotten when the state changes.
struct Failures {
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
    fn new(task_version: EntryId, state: State) -> Self {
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
    fn hold_in(&self, task_version: EntryId, role: &Role, state: &State, last: LastAction) -> bool {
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
    fn count(&mut self, role: &Role, state: &State, last: LastAction) {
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
    fn bar(&self, role: &Role, situation: &mut Situation) -> bool {
        self.barred.iter().for_each(|action| situation.barred.insert(action));
        situation.leave_an_answer(role);
        !self.barred.is_empty()
    }

    /// Takes the noise out of a stuck robot's state, so that it has one question, which one lesson
    /// answers.
    fn steady(&self, role: &Role, state: &mut State) {
        self.standstill.iter().for_each(|standstill| standstill.steady(role, state));
    }
}

//! How a table learns from transitions.

use super::{Table, Traces, Transition, saturate};

/// A robot is stuck once it has held an action in one state for so long that the discount leaves
/// less than this of whatever comes next.
const STUCK_BELOW: f64 = 0.25;

/// The constants of Q(λ), each from 0 to 1. The defaults are the paper's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    /// β: how far a value moves towards what was just seen.
    pub rate: f64,
    /// γ: what a reward is worth when it comes one transition later.
    pub discount: f64,
    /// λ: how much credit reaches one transition further back.
    pub trace_decay: f64,
    /// ε: the share of choices in practice that are made at random.
    pub explore: f64,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { rate: 0.1, discount: 0.9, trace_decay: 0.9, explore: 0.01 }
    }
}

impl<S: Clone + Ord> Table<S> {
    /// The offline update: learns a whole guided trial in order, and marks its pairs as taught.
    ///
    /// # Panics
    /// If a transition's action is not one of the table's.
    pub fn imitate(&mut self, trial: &[Transition<S>], parameters: &Parameters) {
        let mut traces = Traces::default();
        for transition in trial {
            self.update(transition, &mut traces, parameters);
            let row = self.row(&transition.state).unwrap_or_default();
            let has_practised = row.iter().any(|entry| entry.stays > 0);
            let entry = self.entry_mut(&transition.state, transition.action);
            entry.is_retaught = has_practised;
            entry.taught = entry.taught.saturating_add(1);
        }
    }

    /// The online update for one transition, whose reward must be finite. It also counts the
    /// stay, which changes no choice of this table's, but is what a [`Pool`](super::Pool) goes by.
    ///
    /// # Panics
    /// If the transition's action is not one of the table's.
    pub fn practise(
        &mut self,
        transition: &Transition<S>,
        traces: &mut Traces<S>,
        parameters: &Parameters,
    ) {
        let Transition { state, action, reward, .. } = transition;
        let discount = parameters.discount;
        let is_stuck = discount.powf(traces.hold(state, *action).into()) < STUCK_BELOW;
        let entry = self.entry_mut(state, *action);
        entry.stays = entry.stays.saturating_add(1);
        if is_stuck {
            entry.stuck = entry.stuck.saturating_add(1);
            let error = saturate(reward / (1.0 - discount) - entry.stuck_value);
            entry.stuck_value = saturate(entry.stuck_value + error / f64::from(entry.stuck));
        }
        self.update(transition, traces, parameters);
    }

    /// Equations 3 and 2.
    fn update(
        &mut self,
        transition: &Transition<S>,
        traces: &mut Traces<S>,
        parameters: &Parameters,
    ) {
        let Transition { state, action, reward, next } = transition;
        let Parameters { rate, discount, trace_decay, .. } = parameters;

        let ahead = next.as_ref().map_or(0.0, |next| self.best_value(next));
        let visited = self.entry_mut(state, *action);
        visited.tried = true;
        let td_error = saturate(reward + discount * ahead - visited.value);

        traces.visit(state, *action, discount * trace_decay);
        for trace in traces.iter() {
            let entry = self.entry_mut(&trace.state, trace.action);
            entry.value = saturate(entry.value + rate * td_error * trace.weight);
        }
    }

    /// The maximum of equation 2. It is over every action, so an untried one counts as 0.
    fn best_value(&self, state: &S) -> f64 {
        let values = self.row(state).into_iter().flatten().map(|entry| entry.value);
        values.reduce(f64::max).unwrap_or(0.0)
    }
}

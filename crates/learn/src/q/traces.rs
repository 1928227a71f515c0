//! Eligibility traces: which earlier choices share in a TD error.

use std::collections::BTreeMap;

/// The replacing traces of one trial. Start each trial with new ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Traces<S> {
    traces: Vec<Trace<S>>,
    /// The state that the robot is in, and the stays of each action since it came there.
    held: Option<(S, BTreeMap<usize, u32>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trace<S> {
    pub state: S,
    pub action: usize,
    pub weight: f64,
}

impl<S> Default for Traces<S> {
    fn default() -> Self {
        Self { traces: Vec::new(), held: None }
    }
}

impl<S: Clone + Eq> Traces<S> {
    /// Equation 3: the visited pair's trace becomes 1 and the others decay.
    pub(super) fn visit(&mut self, state: &S, action: usize, decay: f64) {
        self.traces.retain_mut(|trace| {
            trace.weight *= decay;
            // Dropping what has faded to rounding error keeps an update's cost independent of
            // the trial's length.
            trace.weight > f64::EPSILON && (trace.action != action || trace.state != *state)
        });
        self.traces.push(Trace { state: state.clone(), action, weight: 1.0 });
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Trace<S>> {
        self.traces.iter()
    }

    /// Counts a stay, and gives how many of that action came before it in this visit to `state`.
    pub(super) fn hold(&mut self, state: &S, action: usize) -> u32 {
        self.held.take_if(|(held, _)| held != state);
        let (_, stays) = self.held.get_or_insert_with(|| (state.clone(), BTreeMap::new()));
        let stays = stays.entry(action).or_default();
        std::mem::replace(stays, stays.saturating_add(1))
    }
}

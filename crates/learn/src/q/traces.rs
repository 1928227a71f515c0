//! Eligibility traces: which earlier choices share in a TD error.

/// The replacing traces of one trial. Start each trial with new ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Traces<S>(Vec<Trace<S>>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trace<S> {
    pub state: S,
    pub action: usize,
    pub weight: f64,
}

impl<S> Default for Traces<S> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S: Clone + Eq> Traces<S> {
    /// Equation 3: the visited pair's trace becomes 1 and the others decay.
    pub(super) fn visit(&mut self, state: &S, action: usize, decay: f64) {
        self.0.retain_mut(|trace| {
            trace.weight *= decay;
            // Dropping what has faded to rounding error keeps an update's cost independent of
            // the trial's length.
            trace.weight > f64::EPSILON && (trace.action != action || trace.state != *state)
        });
        self.0.push(Trace { state: state.clone(), action, weight: 1.0 });
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Trace<S>> {
        self.0.iter()
    }
}

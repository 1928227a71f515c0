//! One fitted learner, in the task's terms.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;
use tutela_learn::{Certainty, Evidence, Method, Predictor, Settings, Training};

use super::inputs::Inputs;
use super::{Guess, Reason, Verdict};
use crate::task::Role;
use crate::{ActionId, Situation, Taught, Value};

/// A learner, fitted to some lessons that all have the same nulls.
pub(super) struct Voter {
    lessons: Vec<Arc<Taught>>,
    /// What the learner's action numbers stand for.
    actions: Vec<ActionId>,
    /// For each, how many lessons name it first.
    first_choices: Vec<usize>,
    inputs: Inputs,
    predictor: Predictor,
}

impl Voter {
    pub fn fit(role: &Role, lessons: Vec<Arc<Taught>>) -> Self {
        let (training, actions, inputs) = training(role, &lessons);
        let settings = Settings {
            method: role.learner.method().unwrap_or(Method::Forest),
            sure_above: role.sure_above,
            one_threshold: role.one_threshold,
            max_error: role.max_error,
        };
        let mut counts = vec![0; role.actions.len()];
        lessons.iter().for_each(|lesson| counts[lesson.action.index()] += 1);
        let first_choices = actions.iter().map(|action| counts[action.index()]).collect();
        Self {
            lessons,
            actions,
            first_choices,
            inputs,
            predictor: Predictor::fit(training, settings),
        }
    }

    /// The actions that were taught.
    pub fn actions(&self) -> &[ActionId] {
        &self.actions
    }

    pub fn prepare(&self) {
        self.predictor.prepare();
    }

    pub fn is_chance(&self) -> bool {
        self.predictor.is_chance()
    }

    /// The action with the most support, allowed or not.
    pub fn favourite(&self, state: &[Value]) -> ActionId {
        self.best_supported(state, |_| true).unwrap_or(self.actions[0])
    }

    /// The action with the most support among those that pass `keep`, if any of them has some.
    pub fn best_supported(
        &self,
        state: &[Value],
        keep: impl Fn(ActionId) -> bool,
    ) -> Option<ActionId> {
        let support = self.predictor.predict(&self.inputs.row(state)).support;
        let best = self.best(&support, |at| support[at] > 0.0 && keep(self.actions[at]));
        best.map(|at| self.actions[at])
    }

    pub fn judge(&self, role: &Role, Situation { state, barred, .. }: &Situation) -> Verdict {
        let row = self.inputs.row(state);
        let prediction = self.predictor.predict(&row);
        let support = &prediction.support;
        let certainty = |at| self.predictor.certainty(&row, &prediction, at);
        let is_allowed = |at: usize| role.allows(self.actions[at], state, barred);
        let guess = |at: usize| Guess { action: self.actions[at], confidence: support[at] };
        let favourite = self.best(support, |_| true).unwrap_or(0);
        // Where either of two actions is fine, both can have most of the support.
        let is_candidate = |&at: &usize| support[at] >= support[favourite] || support[at] > 0.5;
        let candidates = (0..support.len()).filter(is_candidate).filter(|&at| is_allowed(at));
        let judged = candidates.map(|at| (certainty(at), at));
        let chosen = judged.max_by(|a, b| a.0.cmp(&b.0).then(self.compare(support, a.1, b.1)));
        match chosen {
            Some((Certainty::Sure, at)) => Verdict::Sure(guess(at)),
            Some((Certainty::Unsure, at)) => Verdict::Unsure(Reason::Unsure, Some(guess(at))),
            Some((Certainty::New, at)) => Verdict::Unsure(Reason::New, Some(guess(at))),
            None => {
                let is_new = certainty(favourite) == Certainty::New;
                let reason = if is_new { Reason::New } else { Reason::NotAllowed };
                Verdict::Unsure(reason, self.best(support, is_allowed).map(guess))
            }
        }
    }

    /// The best action among those that pass `keep`.
    fn best(&self, support: &[f32], keep: impl Fn(usize) -> bool) -> Option<usize> {
        (0..support.len()).filter(|&at| keep(at)).max_by(|&a, &b| self.compare(support, a, b))
    }

    /// The better of two actions has more support, or else was more often the first choice.
    fn compare(&self, support: &[f32], a: usize, b: usize) -> Ordering {
        let preference = |at: usize| (self.first_choices[at], Reverse(at));
        support[a].total_cmp(&support[b]).then(preference(a).cmp(&preference(b)))
    }

    pub fn behind(&self, state: &[Value], limit: usize) -> Vec<Arc<Taught>> {
        let behind = self.predictor.behind(&self.inputs.row(state), limit);
        behind.into_iter().map(|at| self.lessons[at].clone()).collect()
    }
}

/// The lessons as a learner takes them, what its action numbers stand for, and how states
/// become its rows.
pub(super) fn training(role: &Role, lessons: &[Arc<Taught>]) -> (Training, Vec<ActionId>, Inputs) {
    // By name, so that their order in the task changes nothing.
    let name = |action: ActionId| role.action(action).name.as_str();
    let mut named = BTreeMap::new();
    for lesson in lessons {
        named.extend(lesson.answer().actions().map(|action| (name(action), action)));
    }
    let actions = Vec::from_iter(named.into_values());
    let number = |action| actions.partition_point(|&other| name(other) < name(action)) as u16;
    let inputs =
        Inputs::new(role, &Vec::from_iter(lessons.iter().map(|it| &it.situation.state[..])));
    let mut training = Training::new(inputs.columns(), actions.len());
    for lesson in lessons {
        let evidence =
            Evidence { is_check: lesson.chose.is_some(), is_confirmed: lesson.is_confirmed };
        let right: SmallVec<[u16; 4]> = lesson.answer().actions().map(number).collect();
        training.push(&inputs.row(&lesson.situation.state), &right, evidence);
    }
    (training, actions, inputs)
}

//! One fitted learner, in the task's terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;
use tutela_learn::{Certainty, Column, Evidence, Method, Predictor, Settings, Training};

use super::{Guess, Reason, Verdict};
use crate::task::{Kind, Role};
use crate::{ActionId, Situation, Taught, Value};

/// A learner, fitted to some lessons that all have the same nulls.
pub(super) struct Voter {
    lessons: Vec<Arc<Taught>>,
    /// What the learner's action numbers stand for.
    actions: Vec<ActionId>,
    predictor: Predictor,
}

impl Voter {
    pub fn fit(role: &Role, lessons: Vec<Arc<Taught>>) -> Self {
        let (training, actions) = training(role, &lessons);
        let settings = Settings {
            method: role.learner.method().unwrap_or(Method::Forest),
            sure_above: role.sure_above,
            one_threshold: role.one_threshold,
            max_error: role.max_error,
        };
        Self { lessons, actions, predictor: Predictor::fit(training, settings) }
    }

    /// The actions that were taught.
    pub fn actions(&self) -> &[ActionId] {
        &self.actions
    }

    pub fn prepare(&self) {
        self.predictor.prepare();
    }

    /// The action with the most support, allowed or not.
    pub fn favourite(&self, state: &[Value]) -> ActionId {
        let support = self.predictor.predict(&row(state)).support;
        self.actions[best(&support, |_| true).unwrap_or(0)]
    }

    pub fn judge(&self, role: &Role, Situation { state, barred, .. }: &Situation) -> Verdict {
        let row = row(state);
        let prediction = self.predictor.predict(&row);
        let support = &prediction.support;
        let certainty = |at| self.predictor.certainty(&row, &prediction, at);
        let allowed = best(support, |at| role.allows(self.actions[at], state, barred));
        let guess = allowed.map(|at| Guess { action: self.actions[at], confidence: support[at] });
        let favourite = best(support, |_| true).unwrap_or(0);
        let chosen = allowed.filter(|&at| support[at] >= support[favourite]);
        match (certainty(chosen.unwrap_or(favourite)), chosen.and(guess)) {
            (Certainty::New, _) => Verdict::Unsure(Reason::New, guess),
            (_, None) => Verdict::Unsure(Reason::NotAllowed, guess),
            (Certainty::Unsure, _) => Verdict::Unsure(Reason::Unsure, guess),
            (Certainty::Sure, Some(guess)) => Verdict::Sure(guess),
        }
    }

    pub fn behind(&self, state: &[Value], limit: usize) -> Vec<Arc<Taught>> {
        let behind = self.predictor.behind(&row(state), limit);
        behind.into_iter().map(|at| self.lessons[at].clone()).collect()
    }
}

/// The lessons as a learner takes them, and what its action numbers stand for.
pub(super) fn training(role: &Role, lessons: &[Arc<Taught>]) -> (Training, Vec<ActionId>) {
    // By name, so that their order in the task changes nothing.
    let name = |action: ActionId| role.action(action).name.as_str();
    let named = lessons.iter().map(|lesson| (name(lesson.action), lesson.action));
    let actions = Vec::from_iter(BTreeMap::from_iter(named).into_values());
    let number = |action| actions.partition_point(|&other| name(other) < name(action)) as u16;
    let features = role.features.iter().zip(&lessons[0].situation.state);
    let known = features.filter(|(_, value)| !value.is_null());
    let columns = known.map(|(feature, _)| column(&feature.kind)).collect();
    let mut training = Training::new(columns, actions.len());
    for lesson in lessons {
        let evidence = Evidence { is_check: lesson.chose.is_some(), is_confirmed: false };
        training.push(&row(&lesson.situation.state), &[number(lesson.action)], evidence);
    }
    (training, actions)
}

fn column(kind: &Kind) -> Column {
    match kind {
        Kind::Bool => Column::Flag,
        Kind::Choice { .. } => Column::Choice,
        Kind::Number { min, max, .. } => Column::Number {
            range: max.zip(*min).map(|(max, min)| max - min),
            tolerance: kind.tolerance(),
        },
    }
}

/// A state's values that are known.
fn row(state: &[Value]) -> SmallVec<[f64; 32]> {
    state.iter().filter_map(|value| value.get()).collect()
}

/// The first action with the most support, among those that pass `keep`.
fn best(support: &[f32], keep: impl Fn(usize) -> bool) -> Option<usize> {
    let kept = (0..support.len()).rev().filter(|&at| keep(at));
    kept.max_by(|&a, &b| support[a].total_cmp(&support[b]))
}

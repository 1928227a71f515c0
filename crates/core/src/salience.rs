//! Which of a lesson's features most likely decided it, so that a wide state can be shown in short.

use crate::task::{FeatureId, Role};
use crate::{ActionId, Taught, Value};

/// A policy is judged by evenly spaced lessons that have about this many values in all.
const MOST_VALUES: usize = 50_000;
/// The lessons near a number are this share of all on either side of it.
const NEAR: f64 = 0.1;
/// A feature counts once its lessons lean this many standard errors towards the action.
const LEAST_LEAN: f64 = 2.5;
/// Beside a feature that leans far more, it is probably chance.
const LEAST_SHARE_OF_BEST: f64 = 0.3;
const MOST_FEATURES: usize = 4;

/// Compares a lesson with the others of its policy, one feature at a time. It needs no fit.
pub struct Salience {
    /// The actions of a sample of the lessons.
    actions: Vec<ActionId>,
    /// One for each feature that is no scan or vector.
    columns: Vec<Column>,
}

struct Column {
    feature: FeatureId,
    is_number: bool,
    /// The sample's values in order, each with its lesson's action.
    values: Vec<(Value, ActionId)>,
}

impl Salience {
    /// Takes the lessons of one policy.
    pub fn new(role: &Role, lessons: &[&Taught]) -> Self {
        let step = (lessons.len() * role.features.len()).div_ceil(MOST_VALUES).max(1);
        let sample = || lessons.iter().step_by(step);
        let single = (0..).map(FeatureId).zip(&role.features).filter(|(_, it)| !it.kind.is_array());
        let columns = single.map(|(feature, described)| {
            let value = |lesson: &&Taught| (lesson.situation.state[feature.index()], lesson.action);
            let mut values = Vec::from_iter(sample().map(value));
            values.sort_by_key(|(value, _)| *value);
            Column { feature, is_number: described.kind.is_number(), values }
        });
        Self { actions: sample().map(|lesson| lesson.action).collect(), columns: columns.collect() }
    }

    /// The features near whose values in `lesson` its action is taught unusually often, the most
    /// telling first.
    pub fn deciding(&self, lesson: &Taught) -> Vec<FeatureId> {
        let same = self.actions.iter().filter(|&&action| action == lesson.action).count();
        let usual = same as f64 / self.actions.len() as f64;
        let leans = self.columns.iter().map(|column| {
            let near = column.near(lesson.situation.state[column.feature.index()]);
            let same = near.iter().filter(|(_, action)| *action == lesson.action).count();
            let expected = near.len() as f64 * usual;
            (column.feature, (same as f64 - expected) / (expected * (1.0 - usual)).sqrt())
        });
        // With one action or no lesson near, the lean is not a number, and is left out here.
        let mut leans = Vec::from_iter(leans.filter(|(_, lean)| *lean >= LEAST_LEAN));
        leans.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let least = leans.first().map_or(0.0, |(_, best)| best * LEAST_SHARE_OF_BEST);
        let telling = leans.into_iter().filter(|(_, lean)| *lean >= least);
        telling.take(MOST_FEATURES).map(|(feature, _)| feature).collect()
    }
}

impl Column {
    fn near(&self, value: Value) -> &[(Value, ActionId)] {
        let Self { is_number, values, .. } = self;
        let from = values.partition_point(|(other, _)| *other < value);
        let to = values.partition_point(|(other, _)| *other <= value);
        let reach = if *is_number && !value.is_null() { values.len() as f64 * NEAR } else { 0.0 };
        let reach = (reach as usize).saturating_sub((to - from) / 2);
        &values[from.saturating_sub(reach)..values.len().min(to + reach)]
    }
}

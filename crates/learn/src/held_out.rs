//! Judging lessons by a learner that was not given them.

use std::collections::BTreeSet;

use crate::canonical::Order;
use crate::encoding::Encoding;
use crate::voter::{Prediction, Voter};
use crate::{Certainty, Method, Training};

/// Each fold holds out one lesson in this many.
const FOLDS: usize = 3;

/// What a learner made of a lesson that it lacked.
pub(crate) struct HeldOut {
    /// The lesson's position.
    pub lesson: usize,
    pub prediction: Prediction,
    /// The action with the most support.
    pub chose: usize,
    /// Whether the lesson is near what that action was taught with.
    pub is_covered: bool,
}

/// Up to `most` lessons, each judged by those of the other folds. A fold is fitted when it is
/// reached.
pub(crate) fn folds(
    training: &Training,
    method: Method,
    most: usize,
) -> impl Iterator<Item = Vec<HeldOut>> {
    let examples = Encoding::new(training).examples(training);
    let mut order = Order::rows_of(&examples);
    // Equal lessons lie side by side, and one must not vouch for its twin.
    order.dedup_by_key(|lesson| (examples.row(*lesson), examples.classes()[*lesson]));
    // Checks tell most, but must leave room for the lessons that may have spoilt the policy.
    let is_check = |lesson: &usize| training.lessons[*lesson].evidence.is_check;
    let preferred = BTreeSet::from_iter(order.iter().copied().filter(is_check).take(most / 3));
    order.sort_by_key(|lesson| !preferred.contains(lesson));
    order.truncate(most);
    // Class by class, so that each fold has its share of a rare one.
    order.sort_by_key(|&lesson| examples.classes()[lesson]);
    let count = if order.len() < FOLDS { 0 } else { FOLDS };
    (0..count).map(move |fold| {
        let kept = order.iter().enumerate().filter(|(place, _)| place % FOLDS != fold);
        let voter = Voter::fit(&training.only(kept.map(|(_, lesson)| *lesson)), method);
        voter.prepare();
        let held_out = order.iter().skip(fold).step_by(FOLDS);
        held_out.map(|&lesson| judge(&voter, training, lesson)).collect()
    })
}

fn judge(voter: &Voter, training: &Training, lesson: usize) -> HeldOut {
    let row = &training.lessons[lesson].row;
    let prediction = voter.predict(row);
    let ranked = prediction.support.iter().enumerate().rev();
    let chose = ranked.max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(action, _)| action);
    let is_covered = !prediction.novel && voter.coverage(row, chose) != Certainty::New;
    HeldOut { lesson, prediction, chose, is_covered }
}

/// The lessons that the others speak against, each with how firmly, from 0 to 1.
///
/// A lesson at a boundary gets some support, and one in a new place has no neighbours to doubt it.
pub fn doubts(training: &Training, method: Method) -> Vec<(usize, f32)> {
    const FIRMLY: f32 = 0.8;
    let doubt = |held: HeldOut| {
        let actions = &training.lessons[held.lesson].actions;
        let support = |action: &u16| held.prediction.support[usize::from(*action)];
        let against = 1.0 - actions.iter().map(support).fold(0.0, f32::max);
        (held.is_covered && against >= FIRMLY).then_some((held.lesson, against))
    };
    folds(training, method, usize::MAX).flatten().filter_map(doubt).collect()
}

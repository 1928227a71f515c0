//! A learner's record on held-out lessons, which sets how bold it may be.
//!
//! The lessons are judged again at each fit, so the record is that of the policy as it is now.

use crate::held_out::{self, HeldOut};
use crate::{Settings, Training};

/// So many held-out lessons can show that a learner is good, or is no better than chance.
const ENOUGH: usize = 30;
/// Fewer held-out lessons cannot stop a learner, since one slip misleads those beside it too.
const TOO_FEW: f64 = 12.0;
/// Held-out lessons of this much weight show how bad a learner is, so no more folds are fitted.
const PLENTY: f64 = 300.0;
/// Of more lessons than this only a part is used, down to a half. With fewer, the record would be
/// that of a much weaker learner.
const MOST_LESSONS: usize = 1000;
/// The share of answers that a teacher may get wrong by a slip. So many misjudged lessons are
/// excused, unless a second look has confirmed them.
const SLIPS: f64 = 0.05;
/// Questions come where a policy is weakest, and checks are a fair sample. So with more checks than
/// this, answers to questions count for less, by the square of the ratio.
const FEW_CHECKS: f64 = 8.0;
/// By how many standard deviations a count is probably above a rate, and clearly.
const PROBABLY: f64 = 1.0;
const CLEARLY: f64 = 2.0;

/// How a learner did on lessons that it lacked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Calibration {
    /// The support that it needs to act, besides the usual threshold. Above 1 it never acts.
    pub least_support: f32,
    /// Whether its guesses are too often wrong, and no better than always the commonest action.
    pub is_chance: bool,
}

/// How one held-out lesson was judged.
struct Outcome {
    support: f32,
    is_covered: bool,
    /// Whether the commonest action is right there.
    is_commonest: bool,
    /// Whether the learner would have acted.
    is_sure: bool,
    is_wrong: bool,
    is_confirmed: bool,
    weight: f64,
}

/// Some outcomes, added up by weight.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: f64,
    confirmed_wrong: f64,
    unconfirmed: f64,
    unconfirmed_wrong: f64,
}

impl Calibration {
    /// Fits one fold after another, until the record is clearly good or has plenty of evidence.
    pub fn of(training: &Training, settings: &Settings) -> Self {
        let max_error = f64::from(settings.max_error);
        let most = MOST_LESSONS.max(training.lessons.len() / 2);
        let mut all = Vec::new();
        let mut sure = Tally::default();
        for fold in held_out::folds(training, settings.method, most) {
            let judged = outcomes(&fold, training, settings);
            judged.iter().filter(|one| one.is_sure).for_each(|one| sure.add(one, 1.0));
            all.extend(judged);
            let is_good = sure.count >= ENOUGH as f64 && sure.wrong() <= sure.count * max_error;
            let evidence: f64 = all.iter().map(|outcome| outcome.weight).sum();
            if is_good && !is_chance(&all, max_error) || evidence >= PLENTY {
                break;
            }
        }
        let is_chance = is_chance(&all, max_error);
        all.retain(|outcome| outcome.is_sure);
        let mut weighted = Tally::default();
        all.iter().for_each(|outcome| weighted.add(outcome, outcome.weight));
        if is_chance && ![sure, weighted].iter().any(|sure| knows_when_right(sure, max_error)) {
            return Self { least_support: f32::INFINITY, is_chance };
        }
        Self { least_support: least_support(all, max_error), is_chance }
    }
}

/// Whether the learner is seldom wrong where it is sure. Good questions are hard ones, and a
/// teacher wavers on them, so a learner may be so and still guess them no better than chance.
fn knows_when_right(sure: &Tally, max_error: f64) -> bool {
    sure.count >= TOO_FEW && !is_above(sure.wrong(), sure.count, max_error, CLEARLY)
}

fn outcomes(judged: &[HeldOut], training: &Training, settings: &Settings) -> Vec<Outcome> {
    let checks = training.lessons.iter().filter(|lesson| lesson.evidence.is_check).count();
    let question_weight = (FEW_CHECKS / checks as f64).min(1.0).powi(2);
    let by_action = training.rows_by_action();
    let commonest =
        (0..).zip(&by_action).max_by_key(|(_, rows)| rows.len()).map(|(action, _)| action);
    let outcome = |held: &HeldOut| {
        let lesson = &training.lessons[held.lesson];
        let support = held.prediction.support[held.chose];
        Outcome {
            support,
            is_covered: held.is_covered,
            is_commonest: commonest.is_some_and(|action| lesson.actions.contains(&action)),
            is_sure: held.is_covered && support >= settings.threshold(&held.prediction),
            is_wrong: !lesson.actions.contains(&(held.chose as u16)),
            is_confirmed: lesson.evidence.is_confirmed,
            weight: if lesson.evidence.is_check { 1.0 } else { question_weight },
        }
    };
    judged.iter().map(outcome).collect()
}

/// Judged where a guess could be acted on: near the lessons of the action guessed.
fn is_chance(outcomes: &[Outcome], max_error: f64) -> bool {
    let covered = || outcomes.iter().filter(|outcome| outcome.is_covered);
    let mut tally = Tally::default();
    covered().for_each(|outcome| tally.add(outcome, 1.0));
    let right = covered().filter(|outcome| !outcome.is_wrong).count() as f64;
    let by_chance = covered().filter(|outcome| outcome.is_commonest).count() as f64 / tally.count;
    // Few lessons cannot show anything clearly, so less is asked of them.
    let needed = CLEARLY * (tally.count / ENOUGH as f64).min(1.0);
    tally.count >= TOO_FEW
        && is_above(tally.wrong(), tally.count, max_error, CLEARLY)
        && !is_above(right, tally.count, by_chance, needed)
}

/// The lowest support from which the learner keeps within `max_error`. If there is none, it still
/// acts where it is surest, unless that too is clearly wrong too often.
fn least_support(mut sure: Vec<Outcome>, max_error: f64) -> f32 {
    sure.sort_by(|a, b| b.support.total_cmp(&a.support));
    let mut tally = Tally::default();
    let mut levels = Vec::new();
    for level in sure.chunk_by(|a, b| a.support == b.support) {
        level.iter().for_each(|outcome| tally.add(outcome, outcome.weight));
        levels.push((level[0].support, tally));
    }
    let is_within = |tally: &Tally| tally.wrong() <= tally.count * max_error;
    let may_be_within = |tally: &Tally| {
        tally.count < TOO_FEW || !is_above(tally.wrong(), tally.count, max_error, CLEARLY)
    };
    if !is_above(tally.wrong(), tally.count, max_error, PROBABLY) {
        return 0.0;
    }
    let lowest = levels.iter().rfind(|(_, tally)| is_within(tally));
    let surest = levels.first().filter(|(_, tally)| may_be_within(tally));
    lowest.or(surest).map_or(f32::INFINITY, |(support, _)| *support)
}

fn is_above(count: f64, of: f64, rate: f64, deviations: f64) -> bool {
    count > of * rate + deviations * (of * rate * (1.0 - rate)).sqrt()
}

impl Tally {
    fn add(&mut self, outcome: &Outcome, weight: f64) {
        let wrong = if outcome.is_wrong { weight } else { 0.0 };
        self.count += weight;
        if outcome.is_confirmed {
            self.confirmed_wrong += wrong;
        } else {
            self.unconfirmed += weight;
            self.unconfirmed_wrong += wrong;
        }
    }

    /// The misjudged lessons that slips do not explain.
    fn wrong(&self) -> f64 {
        self.confirmed_wrong + (self.unconfirmed_wrong - SLIPS * self.unconfirmed).max(0.0)
    }
}

//! A policy: what a learner makes of the live lessons.

mod agreement;
mod check_record;
mod corrections;
mod effect;
mod inputs;
mod model;
mod policies;
mod score;
mod table;
mod verdict;
mod voter;

use std::sync::Arc;

pub use check_record::CheckRecord;
pub use effect::Effect;
pub use model::{Fit, Fitted, doubtful};
pub(crate) use policies::Policies;
pub use score::Score;
pub use verdict::{Guess, Reason, Verdict};

use self::agreement::Agreement;
use self::corrections::Corrections;
use self::model::Model;
use self::table::Table;
use crate::task::{Checks, Role};
use crate::{ActionId, Answer, Revision, Situation, Taught, Value};

/// Automatic checks never grow rarer than this.
const LEAST_CHECK_RATE: f64 = 0.01;

/// The lessons of a role or a robot, and what was fitted to them.
#[derive(Default)]
pub struct Policy {
    /// Always up to date, so that a robot never asks what it was just told.
    table: Table,
    /// May lack the newest lessons, but never holds one that has gone.
    model: Option<Model>,
    corrections: Corrections,
    changed: Revision,
    shrunk: Revision,
    agreement: Agreement,
}

impl Policy {
    /// Whether to act in `situation`, and how.
    pub fn judge(&self, role: &Role, situation: &Situation) -> Verdict {
        self.judge_by(self.model.as_ref(), role, situation)
    }

    /// The same for a robot that must wait for the next fit, unless a lesson matches.
    pub fn judge_without_model(&self, role: &Role, situation: &Situation) -> Verdict {
        self.judge_by(None, role, situation)
    }

    /// The verdict of the matching lessons that came after `age`, if any has an allowed action.
    pub fn judge_after(
        &self,
        age: Revision,
        role: &Role,
        situation: &Situation,
    ) -> Option<Verdict> {
        let verdict = (self.changed > age).then(|| self.table.judge_after(age, role, situation));
        verdict.filter(|verdict| verdict.guess().is_some())
    }

    fn judge_by(&self, model: Option<&Model>, role: &Role, situation: &Situation) -> Verdict {
        let matched = self.table.judge(role, situation);
        let verdict = match (matched, model) {
            (Verdict::Sure(_) | Verdict::Unsure(Reason::Disputed, _), _) => matched,
            _ if !role.learner.is_fitted() || self.count() == 0 => matched,
            (_, None) => Verdict::Refitting,
            (_, Some(model)) => match (model.judge(role, situation), matched) {
                (Verdict::Unsure(_, guess), Verdict::Unsure(Reason::NotAllowed, _)) => {
                    Verdict::Unsure(Reason::NotAllowed, guess)
                }
                (Verdict::Sure(guess), _) if self.corrections.overrules(guess.action) => {
                    Verdict::Refitting
                }
                (verdict, _) => verdict,
            },
        };
        match verdict {
            Verdict::Unsure(Reason::New | Reason::Unsure, guess)
                if situation.state.iter().any(|value| value.is_null()) =>
            {
                Verdict::Unsure(Reason::Missing, guess)
            }
            verdict => verdict,
        }
    }

    /// The best allowed action, sure or not. A fitted learner has its own, and none during a fit.
    pub fn guess(&self, role: &Role, situation: &Situation) -> Option<Guess> {
        let guess = self.judge(role, situation).guess();
        if guess.is_some() || role.learner.is_fitted() {
            return guess;
        }
        let answer = self.table.nearest(role, situation)?.answer();
        let is_allowed = |&action: &_| role.allows(action, &situation.state, &situation.barred);
        Some(Guess { action: answer.actions().find(is_allowed)?, confidence: 0.0 })
    }

    /// Whether `guess` may go ahead as a close call. It may not if a teacher has just overruled it,
    /// or if the learner's record is both over `max_error` and no better than chance.
    pub fn may_guess(&self, state: &[Value], guess: ActionId) -> bool {
        let is_trusted =
            |model: &Model| !model.is_chance(state) && !self.corrections.overrules_guess(guess);
        self.model.as_ref().is_some_and(is_trusted)
    }

    /// The action that comes second to `guess` in `situation`, if any has support.
    pub fn runner_up(
        &self,
        role: &Role,
        situation: &Situation,
        guess: ActionId,
    ) -> Option<ActionId> {
        self.model.as_ref()?.runner_up(role, situation, guess)
    }

    /// Up to `limit` lessons behind the verdict or guess, the weightiest first.
    pub fn behind(&self, role: &Role, situation: &Situation, limit: usize) -> Vec<Arc<Taught>> {
        let mut lessons = self.table.behind(role, situation, limit);
        if let Some(model) = self.model.as_ref().filter(|_| lessons.is_empty()) {
            lessons = model.behind(role, situation, limit);
        }
        if lessons.is_empty() {
            lessons.extend(self.table.nearest(role, situation).cloned());
        }
        lessons
    }

    /// The lesson that matches `situation` and has a robot do `action` there, if one does.
    pub fn deciding<'a>(
        &'a self,
        role: &'a Role,
        situation: &'a Situation,
        action: ActionId,
    ) -> Option<&'a Arc<Taught>> {
        self.table.deciding(role, situation, action)
    }

    /// The live lessons within the tolerances of `state`, in groups that say the same.
    pub fn matching<'a>(
        &'a self,
        role: &'a Role,
        state: &'a [crate::Value],
    ) -> impl Iterator<Item = &'a [Arc<Taught>]> {
        self.table.matching(role, state)
    }

    /// How many of its live lessons teach `action`.
    pub fn count_of(&self, action: ActionId) -> usize {
        self.table.count_of(action)
    }

    /// The share of decisions made alone that are checked, if its role has checks.
    pub fn check_rate(&self, role: &Role) -> f64 {
        match role.checks {
            Checks::Share(share) => share,
            Checks::Auto => {
                LEAST_CHECK_RATE.max(1.0 / (1.0 + 1.5 * f64::from(self.agreement.count())))
            }
        }
    }

    /// How many live lessons it has.
    pub fn count(&self) -> usize {
        self.table.count()
    }

    /// The revision at which its lessons last changed.
    pub fn changed(&self) -> Revision {
        self.changed
    }

    /// Its live lessons, in no useful order.
    pub fn lessons(&self) -> impl Iterator<Item = &Arc<Taught>> {
        self.table.lessons()
    }

    /// The live lessons of exactly this state, in groups that say the same. No group is empty.
    pub fn answers<'a>(
        &'a self,
        state: &[Value],
    ) -> impl Iterator<Item = &'a [Arc<Taught>]> + use<'a> {
        self.table.exactly(state).map(|group| group.lessons.as_slice())
    }

    /// Whether a live lesson says exactly this.
    pub fn has(&self, state: &[Value], answer: &Answer) -> bool {
        self.table.exactly(state).any(|group| group.answer == *answer)
    }

    /// The live lessons that giving `answer` in `state` contradicts.
    pub fn contradicting<'a>(
        &'a self,
        state: &[Value],
        answer: &'a Answer,
    ) -> impl Iterator<Item = &'a Arc<Taught>> + use<'a> {
        let groups = self.table.exactly(state).filter(|group| answer.contradicts(&group.answer));
        groups.flat_map(|group| &group.lessons)
    }
}

//! How a role has done in blind checks, and which of them speak for the policy that runs now.

use std::collections::VecDeque;

use super::Effect;
use super::score::{Count, Score, Shift, since_last_shift};
use crate::task::Role;
use crate::{Revision, Taught};

/// How many of the latest checks are kept, unless a low `max_error` takes more to prove.
const USUAL_WINDOW: usize = 200;
const LARGEST_WINDOW: usize = 10_000;
/// This many answers to questions in a row retire the largest window.
const LONGEST_STREAK: u32 = 14;
/// Errors have risen only after this many checks, and only while this many latest still show it.
const STRETCH: usize = 20;

#[derive(Clone, Copy)]
struct Checked {
    revision: Revision,
    was_wrong: bool,
}

/// A role's blind checks. It follows from the log alone, so the hub and all hosts agree on it.
#[derive(Clone, Default)]
pub struct CheckRecord {
    /// The checks that speak for the running policy, oldest first.
    evidence: VecDeque<Checked>,
    /// The latest checks of any policy, oldest first.
    latest: VecDeque<Checked>,
    /// All checks whose answers are live.
    live: Count,
    /// The answers to questions of late. Each check halves it.
    streak: u32,
    since: Revision,
}

impl CheckRecord {
    /// Follows a lesson that has become live at `revision`.
    pub(super) fn add(&mut self, role: &Role, lesson: &Taught, revision: Revision) {
        let agrees = lesson.agrees();
        self.live.answered += u64::from(agrees.is_some());
        self.live.wrong += u64::from(agrees == Some(false));
        let checked = agrees.map(|agrees| Checked { revision, was_wrong: !agrees });
        if let Some(checked) = checked.filter(|_| lesson.revision == revision) {
            push(&mut self.latest, checked, USUAL_WINDOW);
        }
        match (lesson.effect_at(revision), checked) {
            (Effect::Correction | Effect::Restart, _) => self.restart(revision),
            (Effect::Gradual, Some(checked)) => {
                self.streak /= 2;
                push(&mut self.evidence, checked, window(role));
            }
            (Effect::Gradual, None) => {
                // A lone answer mends one spot. A run of them teaches ground that no check has seen.
                let retired = self.evidence.len().min((1 << self.streak) - 1);
                self.evidence.drain(..retired);
                self.streak = LONGEST_STREAK.min(self.streak + 1);
            }
        }
    }

    /// Follows a lesson that has stopped being live at `revision`.
    pub(super) fn remove(&mut self, lesson: &Taught, revision: Revision) {
        if let Some(agrees) = lesson.agrees() {
            self.live.answered -= 1;
            self.live.wrong -= u64::from(!agrees);
            self.latest.retain(|checked| checked.revision != lesson.revision);
            self.evidence.retain(|checked| checked.revision != lesson.revision);
            // Robots did the same without it.
            if agrees {
                return;
            }
        }
        let earlier = self.evidence.partition_point(|checked| checked.revision < lesson.revision);
        // Dropping only the later checks would hide errors that this lesson may not have caused.
        let hides_errors = self.evidence.range(earlier..).any(|checked| checked.was_wrong);
        self.evidence.truncate(if hides_errors { 0 } else { earlier });
        self.since = revision;
    }

    /// Forgets the evidence, because another policy runs from `revision` on.
    pub(super) fn restart(&mut self, revision: Revision) {
        self.evidence.clear();
        self.streak = 0;
        self.since = revision;
    }

    /// The same record, for its policy that runs again from `revision` on.
    pub(super) fn resumed(self, revision: Revision) -> Self {
        Self { since: revision, ..self }
    }

    /// A decision from before this revision was another policy's, and is no use as a check.
    pub fn since(&self) -> Revision {
        self.since
    }

    /// The error rate of the policy that runs now.
    pub fn score(&self) -> Score {
        since_last_shift(&outcomes(&self.evidence)).into()
    }

    /// Whether the latest checks are over `max_error`, and clearly worse than those before them.
    pub fn errors_are_rising(&self, role: &Role) -> bool {
        let were_wrong = outcomes(&self.latest);
        let newest = Count::of(&were_wrong[were_wrong.len().saturating_sub(STRETCH)..]);
        let is_rise = |shift: Shift| {
            shift.before.answered >= STRETCH as u64 && shift.after.rate() > shift.before.rate()
        };
        newest.rate() > f64::from(role.max_error) && Shift::all(&were_wrong).any(is_rise)
    }

    /// All checks of `records` whose answers are live.
    pub(super) fn total<'a>(records: impl Iterator<Item = &'a Self>) -> Score {
        let mut total = Count::default();
        for record in records {
            total.answered += record.live.answered;
            total.wrong += record.live.wrong;
        }
        total.into()
    }
}

/// Enough checks to show that a policy with a few errors is within `max_error`.
fn window(role: &Role) -> usize {
    ((10.0 / role.max_error).round() as usize).clamp(USUAL_WINDOW, LARGEST_WINDOW)
}

fn push(checks: &mut VecDeque<Checked>, checked: Checked, most: usize) {
    checks.push_back(checked);
    checks.drain(..checks.len().saturating_sub(most));
}

fn outcomes(checks: &VecDeque<Checked>) -> Vec<bool> {
    checks.iter().map(|checked| checked.was_wrong).collect()
}

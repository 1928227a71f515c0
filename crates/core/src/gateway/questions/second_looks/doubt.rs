//! Why a lesson deserves a second look.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Taught;
use crate::log::{LogState, Standing};

/// A lesson that replaces this many overturns more than one earlier answer could.
const MANY_REPLACED: usize = 3;
/// An action is rare while under one lesson in this many teaches it.
const RARE_ONE_IN: usize = 20;
/// With so few lessons, most robots still wait and every action is rare.
const FIRST_LESSONS: usize = 16;
/// How many lessons that say the same are searched for a confirmed one. A log may repeat a row
/// without end.
const MOST_TWINS: usize = 16;

/// Why a lesson deserves a second look. The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// It takes the place of a confirmed lesson, or goes against one within the tolerances.
    OverrulesConfirmed,
    /// It goes against a rule.
    AgainstRule,
    /// It leaves a robot standing, which hardly any other lesson does.
    Halts,
    /// A robot stays in its state, and does its action over and over.
    Repeated,
    /// It replaces many lessons.
    OverturnsMany,
    /// It was confirmed only after another answer, and drives many decisions.
    Wavered,
    /// It answers a check, and the robot was sure of another action.
    Surprising,
    /// The lessons around it teach another action.
    Neighbours,
    /// It drives many decisions.
    MuchUsed,
}

impl Doubt {
    /// The doubt that a lesson raises as soon as it is taught, if any.
    pub(super) fn of_new(lesson: &Taught, log_state: &LogState) -> Option<Self> {
        if lesson.import.is_some() {
            return None;
        }
        let found = [
            (Self::OverrulesConfirmed, overrules_confirmed(lesson, log_state)),
            (Self::AgainstRule, log_state.rules().is_opposed_by(lesson)),
            (Self::Halts, halts(lesson, log_state)),
            (Self::OverturnsMany, overturns_many(lesson, log_state)),
            (Self::Surprising, lesson.agrees() == Some(false)),
        ];
        found.into_iter().find_map(|(doubt, holds)| holds.then_some(doubt))
    }

    /// Whether robots may be going wrong for as long as nobody looks.
    pub fn is_urgent(self) -> bool {
        self <= Self::Repeated
    }

    /// Whether it is too early to keep a robot waiting for this doubt. Each of a table's first
    /// lessons is much used, and unlike the others.
    pub(super) fn is_premature(self, lesson: &Taught, log_state: &LogState) -> bool {
        let task = log_state.task();
        let lessons: usize = task.roles.iter().map(|role| log_state.count(role.id)).sum();
        matches!(self, Self::Repeated | Self::Neighbours | Self::MuchUsed)
            && !task.role(lesson.situation.policy.role).learner.is_fitted()
            && lessons < FIRST_LESSONS
    }

    /// Whether a second look at a live lesson could still clear this doubt.
    pub(super) fn applies_to(self, lesson: &Taught, log_state: &LogState) -> bool {
        let situation = &lesson.situation;
        let policy = log_state.policy(&situation.policy);
        let answer = lesson.answer();
        // A dispute is asked about as one.
        let is_disputed = policy.contradicting(&situation.state, &answer).next().is_some();
        if is_disputed || log_state.rules().overrules(lesson) {
            return false;
        }
        if lesson.is_confirmed {
            return self == Self::Wavered;
        }
        let twins = policy.answers(&situation.state).filter(|same| same[0].answer() == answer);
        self == Self::AgainstRule || !twins.flatten().take(MOST_TWINS).any(|twin| twin.is_confirmed)
    }
}

/// The lessons that `lesson` replaces, and shares no action with.
fn overturned<'a>(lesson: &'a Taught, log_state: &'a LogState) -> impl Iterator<Item = &'a Taught> {
    let replaced = lesson.replaces.iter().filter_map(|&id| log_state.lesson(id));
    // An undone lesson may be in an older task's positions.
    let kept = replaced.filter(|(_, standing)| !matches!(standing, Standing::Undone(_)));
    kept.map(|(old, _)| &**old).filter(|old| !old.answer().overlaps(&lesson.answer()))
}

fn overturns_many(lesson: &Taught, log_state: &LogState) -> bool {
    overturned(lesson, log_state).count() >= MANY_REPLACED
}

fn overrules_confirmed(lesson: &Taught, log_state: &LogState) -> bool {
    let situation = &lesson.situation;
    let role = log_state.task().role(situation.policy.role);
    let near = log_state.policy(&situation.policy).matching(role, &situation.state);
    let rivals = near
        .flat_map(|same| same.iter().take(MOST_TWINS))
        .filter(|other| lesson.answer().contradicts(&other.answer()));
    rivals.map(|other| &**other).chain(overturned(lesson, log_state)).any(|old| old.is_confirmed)
}

fn halts(lesson: &Taught, log_state: &LogState) -> bool {
    let key = &lesson.situation.policy;
    let policy = log_state.policy(key);
    let others = policy.count_of(lesson.action).saturating_sub(1);
    lesson.action == log_state.task().role(key.role).while_waiting
        && policy.count() > FIRST_LESSONS
        && others * RARE_ONE_IN < policy.count()
}

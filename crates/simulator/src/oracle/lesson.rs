//! A lesson as its teacher meant it, and what a set of lessons supports.

use tutela_core::Lesson;
use uuid::Uuid;

use crate::edition::{ACTIONS, Actions, Edition, FEATURES, Facts, GAP, Kind, PERSON};
use crate::edition::{action_named, facts_in, needless};
use crate::robot::FAR;

#[derive(Clone, Debug)]
pub struct LessonRecord {
    pub id: Uuid,
    pub kind: Kind,
    pub owner: Option<String>,
    pub facts: Facts,
    pub action: usize,
    pub barred: Actions,
    pub replaces: Vec<Uuid>,
}

/// What the lessons that match a state say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Do(usize),
    Disputed,
    Nothing,
}

impl LessonRecord {
    pub fn new(id: Uuid, lesson: &Lesson, edition: Edition) -> Self {
        let kind = Kind::named(lesson.role.as_deref().unwrap_or_default());
        let mut facts = facts_in(&lesson.state);
        if kind == Kind::Sorter && !edition.has(PERSON) {
            facts[PERSON] = Some(0.0);
        }
        let listed = |names: &Vec<String>| names.iter().map(|name| 1 << action_named(name)).sum();
        let allowed: Actions = lesson.allowed.as_ref().map_or(!0, listed);
        Self {
            id,
            kind,
            owner: lesson.robot.clone(),
            facts,
            action: action_named(&lesson.action),
            barred: edition.actions(kind) & !allowed & !needless(&facts),
            replaces: lesson.replaces.clone(),
        }
    }

    /// Whose policy it teaches: a role's, or one robot's own.
    pub fn policy(&self) -> (Kind, Option<&str>) {
        (self.kind, self.owner.as_deref())
    }

    fn bars(&self, other: &Self) -> bool {
        self.barred >> other.action & 1 == 1
    }

    fn matches(&self, facts: &Facts, edition: Edition, tolerance: f64) -> bool {
        features(edition).all(|at| match (self.facts[at], facts[at]) {
            (Some(a), Some(b)) if at == GAP => (a - b).abs() <= tolerance,
            (a, b) => a == b,
        })
    }

    pub fn contradicts(&self, other: &Self, edition: Edition) -> bool {
        self.policy() == other.policy()
            && self.matches(&other.facts, edition, 0.0)
            && self.action != other.action
            && !self.bars(other)
            && !other.bars(self)
    }
}

fn features(edition: Edition) -> impl Iterator<Item = usize> + Clone {
    (0..FEATURES.len()).filter(move |&feature| edition.has(feature))
}

/// Among matching lessons whose action is allowed, second choices yield to first ones, and 80% of
/// the rest must agree.
pub fn rule(lessons: &[&LessonRecord], facts: &Facts, barred: Actions, edition: Edition) -> Ruling {
    let has_say = |lesson: &&LessonRecord| {
        barred >> lesson.action & 1 == 0 && lesson.matches(facts, edition, edition.tolerance)
    };
    let all = Vec::from_iter(lessons.iter().copied().filter(has_say));
    let stands =
        |lesson: &&LessonRecord| !all.iter().any(|first| lesson.bars(first) && !first.bars(lesson));
    let standing = Vec::from_iter(all.iter().copied().filter(stands));
    let voters = if standing.is_empty() { all } else { standing };
    if voters.is_empty() {
        return Ruling::Nothing;
    }
    let votes = |action: usize| voters.iter().filter(|lesson| lesson.action == action).count();
    let agreed = (0..ACTIONS.len()).find(|&action| votes(action) * 5 >= voters.len() * 4);
    agreed.map_or(Ruling::Disputed, Ruling::Do)
}

/// Whether a learner may make `action` of these lessons: five or more have the same nulls, and
/// among them are the action, each bool's value and a gap of that order.
pub fn may_generalise(
    lessons: &[&LessonRecord],
    facts: &Facts,
    action: usize,
    edition: Edition,
) -> bool {
    let features = features(edition);
    let has_nulls = |lesson: &&&LessonRecord| {
        features.clone().all(|at| lesson.facts[at].is_some() == facts[at].is_some())
    };
    let alike = Vec::from_iter(lessons.iter().filter(has_nulls));
    let is_seen = |at: usize| match at {
        GAP if facts[GAP] != Some(FAR) => true,
        _ => alike.iter().any(|lesson| lesson.facts[at] == facts[at]),
    };
    alike.len() >= 5
        && alike.iter().any(|lesson| lesson.action == action)
        && features.clone().all(is_seen)
}

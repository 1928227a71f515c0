//! A lesson as its teacher meant it, and what a set of lessons supports.

use tutela_core::Lesson;
use uuid::Uuid;

use crate::body::FAR;
use crate::edition::{ACTIONS, Actions, Edition, FEATURES, Facts, GAP, Kind, PERSON, TOLERANCE};
use crate::edition::{action_named, facts_in, needless};

#[derive(Clone, Debug)]
pub struct Note {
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

impl Note {
    pub fn new(id: Uuid, lesson: &Lesson, edition: Edition) -> Self {
        let is_sorter = lesson.role.as_deref() == Some(Kind::Sorter.name());
        let kind = if is_sorter { Kind::Sorter } else { Kind::Carrier };
        let mut facts = facts_in(&lesson.state);
        if is_sorter && !edition.has(PERSON) {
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
        (self.kind, &self.owner) == (other.kind, &other.owner)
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
pub fn rule(notes: &[&Note], facts: &Facts, barred: Actions, edition: Edition) -> Ruling {
    let has_say =
        |it: &&Note| barred >> it.action & 1 == 0 && it.matches(facts, edition, TOLERANCE);
    let all = Vec::from_iter(notes.iter().copied().filter(has_say));
    let stands = |it: &&Note| !all.iter().any(|first| it.bars(first) && !first.bars(it));
    let standing = Vec::from_iter(all.iter().copied().filter(stands));
    let voters = if standing.is_empty() { all } else { standing };
    if voters.is_empty() {
        return Ruling::Nothing;
    }
    let votes = |action: usize| voters.iter().filter(|it| it.action == action).count();
    let agreed = (0..ACTIONS.len()).find(|&action| votes(action) * 5 >= voters.len() * 4);
    agreed.map_or(Ruling::Disputed, Ruling::Do)
}

/// Whether a learner may make `action` of these lessons: five or more have the same nulls, and
/// among them are the action, each bool's value and a gap of that order.
pub fn may_generalise(notes: &[&Note], facts: &Facts, action: usize, edition: Edition) -> bool {
    let features = features(edition);
    let has_nulls =
        |it: &&&Note| features.clone().all(|at| it.facts[at].is_some() == facts[at].is_some());
    let alike = Vec::from_iter(notes.iter().filter(has_nulls));
    let is_seen = |at: usize| match at {
        GAP if facts[GAP] != Some(FAR) => true,
        _ => alike.iter().any(|it| it.facts[at] == facts[at]),
    };
    alike.len() >= 5 && alike.iter().any(|it| it.action == action) && features.clone().all(is_seen)
}

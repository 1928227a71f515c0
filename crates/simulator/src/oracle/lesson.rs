//! A lesson as its teacher meant it.

use tutela_core::Lesson;
use uuid::Uuid;

use crate::task::{Actions, Edition, Facts, GAP, Kind, PERSON};
use crate::task::{action_named, actions_named, facts_in, needless};

#[derive(Clone, Debug)]
pub struct LessonRecord {
    pub id: Uuid,
    pub kind: Kind,
    pub owner: Option<String>,
    pub facts: Facts,
    first_choice: usize,
    /// All that it says are right.
    pub actions: Actions,
    pub barred: Actions,
    pub replaces: Vec<Uuid>,
}

impl LessonRecord {
    pub fn new(id: Uuid, lesson: &Lesson, edition: Edition) -> Self {
        let kind = Kind::named(lesson.role.as_deref().unwrap_or_default());
        let mut facts = facts_in(&lesson.state);
        if kind == Kind::Sorter && !edition.has(PERSON) {
            facts[PERSON] = Some(0.0);
        }
        let allowed = lesson.allowed.as_deref().map_or(!0, actions_named);
        let first_choice = action_named(&lesson.action);
        Self {
            id,
            kind,
            owner: lesson.robot.clone(),
            facts,
            first_choice,
            actions: 1 << first_choice | actions_named(&lesson.also),
            barred: edition.actions(kind) & !allowed & !needless(&facts),
            replaces: lesson.replaces.clone(),
        }
    }

    /// Whose policy it teaches: a role's, or one robot's own.
    pub fn policy(&self) -> (Kind, Option<&str>) {
        (self.kind, self.owner.as_deref())
    }

    /// Whether its teacher could have named one of `other`'s actions, and named none.
    pub fn turns_down(&self, other: &Self) -> bool {
        self.actions & other.actions == 0 && other.actions & !self.barred != 0
    }

    pub fn matches(&self, facts: &Facts, edition: Edition, tolerance: f64) -> bool {
        edition.features().all(|at| match (self.facts[at], facts[at]) {
            (Some(a), Some(b)) if at == GAP => (a - b).abs() <= tolerance,
            (a, b) => a == b,
        })
    }

    /// Whether it only says `other` again.
    pub fn repeats(&self, other: &Self, edition: Edition) -> bool {
        self.policy() == other.policy()
            && self.matches(&other.facts, edition, 0.0)
            && self.actions & !other.actions == 0
    }

    pub fn says_same_as(&self, other: &Self, edition: Edition) -> bool {
        self.first_choice == other.first_choice
            && self.actions == other.actions
            && self.barred == other.barred
            && self.matches(&other.facts, edition, 0.0)
    }

    pub fn contradicts(&self, other: &Self, edition: Edition) -> bool {
        self.policy() == other.policy()
            && self.matches(&other.facts, edition, 0.0)
            && self.turns_down(other)
            && other.turns_down(self)
    }
}

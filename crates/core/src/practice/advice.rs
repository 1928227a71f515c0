//! What lessons and rules tell a `q` role, and how that bears on a table's choice.
//!
//! Advice is read from the log at each decision, and never written into a table. So it applies to
//! any table, and an undo takes it back at once.

use rand::Rng;
use serde::Serialize;
use smallvec::SmallVec;
use utoipa::ToSchema;
use uuid::Uuid;

use super::QTable;
use crate::log::LogState;
use crate::policy::Verdict;
use crate::rules::{Ruling, TaughtRule};
use crate::task::Role;
use crate::{ActionId, Revision, Situation, State};

/// For how many practice trials a start goes before the table, as the paper has five guided ones.
/// Until a goal has paid, any small cost would make an action that was never tried look better.
pub const START_TRIALS: u64 = 5;

/// What gives a piece of advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AdviceSource {
    /// A lesson.
    Lesson,
    /// A rule.
    Rule,
}

/// What a lesson or a rule says to do in one situation.
#[derive(Clone, Debug)]
pub struct Advice {
    /// The actions that are right and allowed, the first choice first. There is at least one.
    pub actions: SmallVec<[ActionId; 4]>,
    /// What says so.
    pub source: AdviceSource,
    /// That lesson's or rule's id.
    pub id: Uuid,
    /// Whether it corrects practice, and so holds until it is undone. Otherwise it is a start.
    pub is_correction: bool,
    /// Whether the role has been in the stage `practise` since it was given.
    is_practised: bool,
}

impl Advice {
    /// The advice in a situation that `never` rules have bound. There is none where a later guided
    /// trial has done something else.
    pub fn of(log: &LogState, bound: &Situation) -> Option<Self> {
        let role = log.task().role(bound.policy.role);
        let rule = covering_rule(log, role, bound);
        let by_rule =
            || rule.map(|rule| (rule.meaning.choices(role, bound).collect(), rule.id, rule.age));
        let age = rule.map_or(Revision(0), |rule| rule.age);
        let (source, (actions, id, given)): (_, (SmallVec<_>, _, _)) =
            match log.policy(&bound.policy).judge_after(age, role, bound) {
                Some(Verdict::Sure(best)) => {
                    (AdviceSource::Lesson, by_lessons(log, role, bound, best.action, age)?)
                }
                Some(_) => return None,
                None => (AdviceSource::Rule, by_rule()?),
            };
        let practice_log = log.practice_log();
        let stages = practice_log.stage_history(role);
        let is_displaced = practice_log
            .guided_in(bound)
            .any(|(action, at)| *at > given && !actions.contains(action));
        (!is_displaced).then(|| Self {
            actions,
            source,
            id,
            is_correction: stages.is_some_and(|stages| stages.is_correction(given)),
            is_practised: stages.is_some_and(|stages| stages.has_practised_since(given)),
        })
    }
}

/// A robot that has practised, or was guided in the state, would go by its table rather than ask
/// about a value that a rule has not met. There the rule is the better guess.
fn covering_rule<'a>(log: &'a LogState, role: &Role, bound: &Situation) -> Option<&'a TaughtRule> {
    let list = log.rules().list(role.id);
    let practice_log = log.practice_log();
    let has_table = || {
        practice_log.stage_history(role).is_some_and(|it| it.has_practised_since(Revision(0)))
            || practice_log.guided_in(bound).next().is_some()
    };
    match list.ruling(role, bound) {
        Ruling::Decides(rule, _) => Some(rule),
        Ruling::Doubts(rule) if has_table() => list.may_presume(rule, bound).then_some(rule),
        _ => None,
    }
}

/// The actions that are as good as `best` by all lessons after `age` that accept it, and the
/// newest of those lessons.
fn by_lessons(
    log: &LogState,
    role: &Role,
    bound: &Situation,
    best: ActionId,
    age: Revision,
) -> Option<(SmallVec<[ActionId; 4]>, Uuid, Revision)> {
    let groups = log.policy(&bound.policy).matching(role, &bound.state).filter_map(<[_]>::last);
    let agreeing: SmallVec<[_; 4]> =
        groups.filter(|lesson| lesson.revision > age && lesson.accepts(best)).collect();
    let newest = agreeing.iter().max_by_key(|lesson| lesson.revision)?;
    let is_as_good = |&action: &ActionId| {
        action != best
            && role.allows(action, &bound.state, &bound.barred)
            && agreeing.iter().all(|lesson| lesson.accepts(action))
    };
    let actions = [best].into_iter().chain(role.action_ids().filter(is_as_good));
    Some((actions.collect(), newest.id, newest.revision))
}

/// A table that chooses with the advice for one state, if there is any.
pub struct AdvisedTable<'a> {
    /// The values.
    pub table: &'a QTable,
    /// How many practice trials they come from.
    pub practised: u64,
    /// The advice.
    pub advice: Option<&'a Advice>,
}

impl AdvisedTable<'_> {
    /// The choice in `perform`: the advised action, unless one that was tried has proved better.
    pub fn greedy(&self, state: &State, allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let best = self.table.greedy(state, allowed);
        self.advised(state, best.into_iter()).or(best)
    }

    /// The choice in `practise`, where an action that was never tried is a rival too.
    pub fn epsilon_greedy(
        &self,
        state: &State,
        allowed: impl Fn(usize) -> bool,
        explore: f64,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let rivals = (0..self.table.actions()).filter(|&action| allowed(action));
        match self.advised(state, rivals) {
            Some(advised) if !rng.random_bool(explore) => Some(advised),
            Some(advised) => self.table.epsilon_greedy(state, allowed, 1.0, rng).or(Some(advised)),
            None => self.table.epsilon_greedy(state, allowed, explore, rng),
        }
    }

    /// The best advised action, unless practice has put it to the test and a rival is worth more.
    fn advised(&self, state: &State, mut rivals: impl Iterator<Item = usize>) -> Option<usize> {
        let advice = self.advice?;
        let entry = |action| self.table.entry(state, action);
        let actions = || advice.actions.iter().map(|action| action.index());
        // Reversed, because `max_by` keeps the last of equals.
        let best = actions().rev().max_by(|&a, &b| entry(a).value.total_cmp(&entry(b).value))?;
        let is_tested = advice.is_practised
            && self.practised >= START_TRIALS
            && actions().any(|action| entry(action).tried);
        let is_overruled = is_tested
            && !advice.is_correction
            && rivals.any(|rival| entry(rival).value > entry(best).value);
        (!is_overruled).then_some(best)
    }
}

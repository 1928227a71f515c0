//! One role's live rules, in order, and what they make of a situation.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use smallvec::SmallVec;
use uuid::Uuid;

use super::index::Index;
use super::met::{LaterAnswers, Level, Levels};
use super::region::Truth;
use super::{Meaning, Rule, sentence};
use crate::policy::{Guess, Policy, Reason, Verdict};
use crate::task::{Feature, Misfit, Role, Task};
use crate::{ActionId, Name, Revision, Situation, Taught, Value};

/// A rule in the log.
#[derive(Clone, Debug)]
pub struct TaughtRule {
    /// Its id.
    pub id: Uuid,
    /// The rule by name.
    pub written: Rule,
    /// The rule in the current task's positions.
    pub meaning: Meaning,
    /// Its place in the log.
    pub revision: Revision,
    /// Lessons after this revision are newer than the rule. It is the rule's own, unless the rule
    /// replaced one that said the same.
    pub age: Revision,
    /// Who taught it.
    pub teacher: Name,
    /// When, for display.
    pub at: jiff::Timestamp,
}

impl TaughtRule {
    /// The same rule in the positions of another task.
    pub(crate) fn in_terms_of(&self, task: &Task) -> Result<Self, Misfit> {
        let meaning = Meaning::new(&self.written, task)?;
        let met = meaning.written(&self.written, task.role(meaning.role)).met;
        Ok(Self { written: Rule { met, ..self.written.clone() }, meaning, ..self.clone() })
    }

    /// The rule as it is listed. Its role is `None` if the task has lost that.
    pub fn listed(&self, role: Option<&Role>) -> Rule {
        Rule {
            sentence: role.map(|role| sentence(&self.written, role)),
            revision: Some(self.revision),
            teacher: Some(self.teacher.to_string()),
            at: Some(self.at.to_string()),
            before: None,
            ..self.written.clone()
        }
    }
}

/// What a role's rules make of a situation.
#[derive(Clone, Copy, Debug)]
pub enum Ruling<'a> {
    /// This is the first rule that covers it, and this is the action.
    Decides(&'a TaughtRule, ActionId),
    /// This rule may be meant, but a value is unknown or new to it. No rule decides.
    Doubts(&'a TaughtRule),
    /// The only rules that hold are those whose actions are all barred.
    Barred,
    /// No rule holds.
    Silent,
}

/// One role's live rules, in order.
#[derive(Clone, Debug, Default)]
pub struct RuleList {
    rules: Vec<Arc<TaughtRule>>,
    choosing: usize,
    /// Built when first needed, so that an import of many rules pays once.
    indexes: OnceLock<Indexes>,
    /// By the rule's age.
    answers: HashMap<Revision, LaterAnswers>,
    /// For each lesson that `answers` remembers, the ages of the rules that it is about.
    remembered: HashMap<Revision, Vec<Revision>>,
}

#[derive(Clone, Debug)]
struct Indexes {
    choosing: Index,
    barring: Index,
}

impl RuleList {
    /// The rules, in order.
    pub fn rules(&self) -> &[Arc<TaughtRule>] {
        &self.rules
    }

    /// How many of them choose an action, as a `never` does not.
    pub fn choosing(&self) -> usize {
        self.choosing
    }

    pub(super) fn set_rules(&mut self, rules: Vec<Arc<TaughtRule>>) {
        self.choosing = rules.iter().filter(|rule| !rule.meaning.is_never).count();
        self.rules = rules;
        self.indexes.take();
    }

    fn indexes(&self) -> &Indexes {
        let index = |is_never| {
            let meanings = self.rules.iter().map(|rule| &rule.meaning).enumerate();
            let of_kind = meanings.filter(|(_, meaning)| meaning.is_never == is_never);
            Index::new(of_kind.map(|(at, meaning)| (at, &meaning.region)))
        };
        self.indexes.get_or_init(|| Indexes { choosing: index(false), barring: index(true) })
    }

    /// The `never` rules that hold, as they also do where that is unknown.
    pub fn barring<'a>(&'a self, situation: &Situation) -> impl Iterator<Item = &'a TaughtRule> {
        let candidates = self.indexes().barring.candidates(&situation.state);
        let candidates = candidates.map(|at| &*self.rules[at]);
        candidates.filter(|rule| rule.meaning.holds(situation) != Truth::No)
    }

    /// The situation, with what `never` rules forbid among its barred actions.
    pub fn bind<'a>(&self, situation: &'a Situation) -> Cow<'a, Situation> {
        let mut bound = Cow::Borrowed(situation);
        if self.rules.is_empty() {
            return bound;
        }
        for &action in self.barring(situation).flat_map(|rule| &rule.meaning.actions) {
            if !bound.barred.contains(action) {
                bound.to_mut().barred.insert(action);
            }
        }
        bound
    }

    /// Which rule decides in a situation that has been through [`bind`](Self::bind).
    pub fn ruling(&self, role: &Role, situation: &Situation) -> Ruling<'_> {
        let mut otherwise = Ruling::Silent;
        if self.rules.is_empty() {
            return otherwise;
        }
        let state = &situation.state;
        let mut doubting = SmallVec::<[(&TaughtRule, ActionId); 2]>::new();
        for rule in self.indexes().choosing.candidates(state).map(|at| &*self.rules[at]) {
            let meaning = &rule.meaning;
            let truth = meaning.holds(situation);
            if truth == Truth::No {
                continue;
            }
            let Some(action) = meaning.choice(role, situation) else {
                if truth == Truth::Yes && situation.barred.contains(meaning.actions[0]) {
                    otherwise = Ruling::Barred;
                }
                continue;
            };
            if truth == Truth::Unknown || !meaning.region.accepts_unknowns(state) {
                return Ruling::Doubts(doubting.first().map_or(rule, |(first, _)| first));
            }
            if self.strange_levels(rule, role, state).next().is_some() {
                doubting.push((rule, action));
                continue;
            }
            // "Near a wall, turn" must not give way to "otherwise, forward" just because a value
            // is new to the first. It gives way to a rule that is about that value.
            let stands_in_the_way = |(earlier, its_action): &&(&TaughtRule, ActionId)| {
                let mut strange = self.strange_levels(earlier, role, state);
                *its_action != action && strange.any(|level| !meaning.region.names(level.feature()))
            };
            let earlier = doubting.iter().find(stands_in_the_way);
            return earlier.map_or(Ruling::Decides(rule, action), |(rule, _)| Ruling::Doubts(rule));
        }
        doubting.first().map_or(otherwise, |(first, _)| Ruling::Doubts(first))
    }

    /// Whether all that keeps a rule in doubt is a value that it has not met, against which no answer
    /// has spoken.
    pub(crate) fn may_presume(&self, rule: &TaughtRule, situation: &Situation) -> bool {
        let state = &situation.state;
        rule.meaning.holds(situation) == Truth::Yes
            && rule.meaning.region.accepts_unknowns(state)
            && !self.answers.get(&rule.age).is_some_and(|answers| answers.opposes(state))
    }

    /// What to do in a bound situation, and the rule that says so, if one does. `otherwise` gives
    /// the verdict of the lessons and the learner, for where no rule decides.
    pub fn judge(
        &self,
        role: &Role,
        policy: &Policy,
        situation: &Situation,
        otherwise: impl FnOnce() -> Verdict,
    ) -> (Verdict, Option<&TaughtRule>) {
        match self.ruling(role, situation) {
            Ruling::Decides(rule, action) => match policy.judge_after(rule.age, role, situation) {
                Some(verdict) => (verdict, None),
                None => (Verdict::Sure(Guess { action, confidence: 1.0 }), Some(rule)),
            },
            Ruling::Barred => match otherwise() {
                Verdict::Unsure(Reason::New, guess) => {
                    (Verdict::Unsure(Reason::NotAllowed, guess), None)
                }
                verdict => (verdict, None),
            },
            Ruling::Doubts(_) | Ruling::Silent => (otherwise(), None),
        }
    }

    /// The rule that would decide in a lesson's situation, if no lesson matched there.
    pub fn covering(&self, role: &Role, lesson: &Taught) -> Option<&TaughtRule> {
        match self.ruling(role, &self.bind(&lesson.situation)) {
            Ruling::Decides(rule, _) => Some(rule),
            _ => None,
        }
    }

    /// The rule that keeps robots from doing what a lesson says, if one does.
    pub fn overruling(&self, role: &Role, lesson: &Taught) -> Option<&TaughtRule> {
        let bound = self.bind(&lesson.situation);
        if lesson.answer().actions().all(|action| bound.barred.contains(action)) {
            let barring = self.barring(&lesson.situation);
            let barring = barring.filter(|never| never.meaning.actions.contains(&lesson.action));
            return barring.max_by_key(|never| never.revision);
        }
        let rule = self.covering(role, lesson)?;
        (rule.age > lesson.revision && !rule.meaning.agrees_with(lesson)).then_some(rule)
    }

    /// A bool or a choice of which `rule` covers no value yet, so that it decides nothing.
    pub fn unmet_feature<'a>(&self, rule: &TaughtRule, role: &'a Role) -> Option<&'a Feature> {
        let covered = self.covered_levels(rule).0;
        let is_unmet = |&(at, feature): &(usize, &Feature)| {
            feature.kind.levels().is_some()
                && !rule.meaning.region.names(at)
                && !covered.iter().any(|level| level.feature() == at)
        };
        let unmet = role.features.iter().enumerate().find(is_unmet);
        unmet.filter(|_| !rule.meaning.is_never).map(|(_, feature)| feature)
    }

    /// The values of `state` that keep `rule` from covering it.
    fn strange_levels(
        &self,
        rule: &TaughtRule,
        role: &Role,
        state: &[Value],
    ) -> impl Iterator<Item = Level> {
        unmet(&rule.meaning, role, state).filter(|&level| {
            !self.answers.get(&rule.age).is_some_and(|answers| answers.admits(level, state))
        })
    }

    /// The values that `rule` covers in every state without naming them.
    pub(super) fn covered_levels(&self, rule: &TaughtRule) -> Levels {
        let mut levels = rule.meaning.met.clone();
        levels.0.extend(self.answers.get(&rule.age).into_iter().flat_map(LaterAnswers::admitted));
        levels
    }

    pub(super) fn opposed_levels(&self, rule: &TaughtRule) -> impl Iterator<Item = Level> {
        self.answers.get(&rule.age).into_iter().flat_map(LaterAnswers::opposed)
    }

    /// Notes a lesson that has become live, and says whether that may change what a rule covers.
    pub(super) fn add_lesson(&mut self, role: &Role, lesson: &Taught) -> bool {
        let situation = self.bind(&lesson.situation);
        let candidates = Vec::from_iter(self.indexes().choosing.candidates(&situation.state));
        let holding = candidates.into_iter().map(|at| &self.rules[at]).filter(|rule| {
            rule.meaning.holds(&situation) == Truth::Yes
                && rule.meaning.choice(role, &situation).is_some()
        });
        for (rank, rule) in holding.enumerate() {
            let agrees = rule.meaning.agrees_with(lesson);
            // An answer where an earlier rule holds is nothing against a later one.
            if lesson.revision < rule.age || (rank > 0 && !agrees) {
                continue;
            }
            let unmet = Vec::from_iter(unmet(&rule.meaning, role, &situation.state));
            if !unmet.is_empty()
                && self.answers.entry(rule.age).or_default().add(lesson.revision, agrees, &unmet)
            {
                self.remembered.entry(lesson.revision).or_default().push(rule.age);
            }
        }
        self.remembers(lesson)
    }

    pub(super) fn remembers(&self, lesson: &Taught) -> bool {
        self.remembered.contains_key(&lesson.revision)
    }

    pub(super) fn remove_lesson(&mut self, lesson: &Taught) {
        for age in self.remembered.remove(&lesson.revision).unwrap_or_default() {
            self.answers.entry(age).or_default().remove(lesson.revision);
        }
    }
}

/// The values of `state` that a rule does not name, and had not met when it was made.
fn unmet(meaning: &Meaning, role: &Role, state: &[Value]) -> impl Iterator<Item = Level> {
    Level::all_in(role, state)
        .filter(|level| !meaning.met.0.contains(level) && !meaning.region.names(level.feature()))
}

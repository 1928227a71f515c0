//! A rule as its teacher meant it, and the order of a log's rules.

use uuid::Uuid;

use crate::task::{Actions, Edition, Facts, GAP, Kind, PERSON};

/// What one feature must be. A bool counts as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    Is(bool),
    Below(f64),
    From(f64),
    Outside(f64, f64),
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clause {
    pub feature: usize,
    pub test: Test,
    pub or_unknown: bool,
}

/// What a rule says. Two rules that say the same have equal contents.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleContent {
    pub kind: Kind,
    pub robot: Option<String>,
    pub when: Vec<Clause>,
    /// The first choice first, or else what is forbidden.
    pub actions: Vec<usize>,
    pub is_never: bool,
}

#[derive(Clone, Debug)]
pub struct RuleRecord {
    pub id: Uuid,
    pub content: RuleContent,
    /// The edition of whose bools it has met both values, unless it leaves that to the hub.
    pub met: Option<Edition>,
    pub before: Option<Uuid>,
    pub replaces: Option<Uuid>,
}

impl Clause {
    /// `None` if that cannot be told.
    fn holds(self, facts: &Facts) -> Option<bool> {
        let Some(value) = facts[self.feature] else { return self.or_unknown.then_some(true) };
        Some(match self.test {
            Test::Is(flag) => value == f64::from(flag),
            Test::Below(bound) => value < bound,
            Test::From(bound) => value >= bound,
            Test::Outside(from, below) => value < from || value >= below,
            Test::Anything => true,
        })
    }
}

impl RuleContent {
    /// Whether it is for this robot, and none of its conditions is known to be false.
    pub fn may_hold(&self, kind: Kind, robot: &str, facts: &Facts) -> bool {
        self.kind == kind
            && self.robot.as_deref().is_none_or(|own| own == robot)
            && self.when.iter().all(|clause| clause.holds(facts) != Some(false))
    }

    /// Whether it names values of a feature. Accepting anything names none.
    pub fn tests(&self, feature: usize) -> bool {
        self.when.iter().any(|clause| clause.feature == feature && clause.test != Test::Anything)
    }

    /// Whether a value is unknown, and it does not say that that is fine.
    pub fn lacks_a_value(&self, facts: &Facts, edition: Edition) -> bool {
        let accepts = |at| self.when.iter().any(|clause| clause.feature == at && clause.or_unknown);
        edition.features_of(self.kind).any(|at| facts[at].is_none() && !accepts(at))
    }

    pub fn forbids(&self) -> Actions {
        let forbidden = self.actions.iter().filter(|_| self.is_never);
        forbidden.map(|&action| 1 << action).sum()
    }
}

impl RuleRecord {
    /// Whether it is sure to have met each bool's value that it does not name. `person` is false in
    /// what was taught without it.
    pub fn has_met(&self, facts: &Facts, edition: Edition) -> bool {
        let mut unnamed =
            edition.features_of(self.content.kind).filter(|&at| !self.content.tests(at));
        unnamed.all(|at| match self.met {
            _ if at == GAP => true,
            Some(met) => met.has(at) || at == PERSON && facts[at] == Some(0.0),
            None => false,
        })
    }
}

/// A rule that is not undone.
#[derive(Clone, Debug)]
pub struct PlacedRule {
    pub rule: RuleRecord,
    /// Lessons in entries with a higher number are newer.
    pub age: usize,
    /// The rules that it replaces, directly or through a chain.
    hides: Vec<Uuid>,
}

/// A log's rules in order. One that is replaced keeps its place, in case it comes back.
#[derive(Clone, Default)]
pub struct RuleOrder(Vec<PlacedRule>);

impl RuleOrder {
    fn place_of(&self, id: Option<Uuid>) -> Option<usize> {
        self.0.iter().position(|placed| Some(placed.rule.id) == id)
    }

    /// Adds the rule of the entry with this number.
    pub fn add(&mut self, rule: &RuleRecord, number: usize) {
        let old = self.place_of(rule.replaces).map(|at| &self.0[at]);
        let age = old.filter(|old| old.rule.content == rule.content).map_or(number, |old| old.age);
        let hides = old.iter().flat_map(|old| &old.hides).copied().chain(rule.replaces).collect();
        let place = self.place_of(rule.before).or(self.place_of(rule.replaces));
        self.0.insert(place.unwrap_or(self.0.len()), PlacedRule { rule: rule.clone(), age, hides });
    }

    pub fn shift(&mut self, id: Uuid, before: Option<Uuid>) {
        let Some(moved) = self.place_of(Some(id)).map(|at| self.0.remove(at)) else { return };
        self.0.insert(self.place_of(before).unwrap_or(self.0.len()), moved);
    }

    pub fn undo(&mut self, ids: &[Uuid]) {
        self.0.retain(|placed| !ids.contains(&placed.rule.id));
    }

    /// The live rules, and those that an undo may bring back.
    pub fn kept(&self) -> impl Iterator<Item = &RuleRecord> {
        self.0.iter().map(|placed| &placed.rule)
    }

    pub fn live(&self) -> impl Iterator<Item = &PlacedRule> {
        self.0.iter().filter(|one| self.0.iter().all(|other| !other.hides.contains(&one.rule.id)))
    }

    pub fn find_live(&self, id: Uuid) -> Option<&RuleRecord> {
        self.live().map(|placed| &placed.rule).find(|rule| rule.id == id)
    }

    /// What the `never` rules forbid a robot.
    pub fn forbids(&self, kind: Kind, robot: &str, facts: &Facts) -> Actions {
        let contents = self.live().map(|placed| &placed.rule.content);
        let holding = contents.filter(|content| content.may_hold(kind, robot, facts));
        holding.fold(0, |all, content| all | content.forbids())
    }
}

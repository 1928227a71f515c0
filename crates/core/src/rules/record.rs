//! How each rule has fared against the teacher's answers, and how to mend one that is contested.

use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

use super::cuts::{Search, Stance};
use super::{Meaning, Rule, RuleList, TaughtRule, sentence};
use crate::Taught;
use crate::limits::MAX_CONDITIONS;
use crate::task::Role;

/// How many confirmed answers against a rule contest it.
const CONTESTING: usize = 2;
/// The most conditions that a narrower rule adds.
const MOST_CUTS: usize = 8;
/// How many of the newest lessons shape a narrower rule, besides the objections.
const MOST_EXAMPLES: usize = 2000;

/// What the live lessons say about one rule.
#[derive(Debug, Default)]
pub struct Record {
    /// The answers since the rule that agree with it.
    pub agreeing: usize,
    /// Those that do not.
    pub against: usize,
    /// The older lessons that it overrules.
    pub overruled: usize,
    /// The answers against it that have survived a second look, oldest first.
    pub objections: Vec<Arc<Taught>>,
    /// If it is contested, a rule to replace it that covers none of the objections.
    pub narrower: Option<Rule>,
}

impl Record {
    /// Whether so much speaks against the rule that slips cannot explain it.
    pub fn is_contested(&self) -> bool {
        self.objections.len() >= CONTESTING
    }
}

/// The record of each of a role's rules, in order. `lessons` are the live ones, oldest first.
pub fn records(list: &RuleList, role: &Role, lessons: &[Arc<Taught>]) -> Vec<Record> {
    let mut covered = HashMap::<Uuid, Vec<&Arc<Taught>>>::default();
    for lesson in lessons.iter().filter(|lesson| lesson.situation.policy.role == role.id) {
        for rule in list.barring(&lesson.situation).chain(list.covering(role, lesson)) {
            covered.entry(rule.id).or_default().push(lesson);
        }
    }
    let record = |rule: &Arc<TaughtRule>| {
        let mut record = Record::default();
        let mut examples = Vec::new();
        for lesson in covered.remove(&rule.id).unwrap_or_default() {
            let is_newer = lesson.revision > rule.age;
            let stance = if rule.meaning.agrees_with(lesson) {
                record.agreeing += usize::from(is_newer);
                Stance::For
            } else if !is_newer {
                record.overruled += 1;
                continue;
            } else if lesson.is_confirmed {
                record.against += 1;
                record.objections.push(lesson.clone());
                Stance::Against
            } else {
                record.against += 1;
                Stance::Doubtful
            };
            examples.push((&**lesson, stance));
        }
        if record.is_contested() {
            record.narrower = narrower(list, role, rule, &examples);
        }
        record
    };
    list.rules().iter().map(record).collect()
}

fn narrower(
    list: &RuleList,
    role: &Role,
    rule: &TaughtRule,
    lessons: &[(&Taught, Stance)],
) -> Option<Rule> {
    let newest_first = lessons.iter().rev().enumerate();
    let kept = newest_first
        .filter(|(age, (_, stance))| *age < MOST_EXAMPLES || *stance == Stance::Against);
    let examples = kept.map(|(_, (lesson, stance))| (&lesson.situation.state[..], *stance));
    let mut met = list.covered_levels(rule);
    met.0.extend(rule.meaning.named_levels(role));
    let may_name = |level| rule.meaning.is_never || met.0.contains(&level);
    let search = Search { role, examples: examples.collect(), anchor: None, may_name: &may_name };
    let region = search.exclude_all(rule.meaning.region.clone(), MOST_CUTS)?;
    let when = Some(region.conditions(role)).filter(|when| when.len() <= MAX_CONDITIONS)?;
    let meaning = Meaning { region, met, ..rule.meaning.clone() };
    let narrower = meaning.written(&Rule { when, ..rule.written.content() }, role);
    let sentence = Some(sentence(&narrower, role));
    Some(Rule { replaces: vec![rule.id], sentence, ..narrower })
}

//! Rules in lesson files.
//!
//! A file lists lessons and rules by age, so that an import gives them the same ages. The order of
//! the rules is in their `before`, which always names a rule on an earlier line.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::met::{Level, Levels};
use super::plan::addition;
use super::{Meaning, Rule, RuleList, RuleLog, RuleRefusal, TaughtRule};
use crate::limits::MAX_RULES;
use crate::log::{Change, Refusal};
use crate::task::{Misfit, Role, RoleId};
use crate::{ActionId, Revision, Situation};

impl RuleList {
    /// The rules as a file has them, oldest first, each with its age.
    pub fn exported(&self) -> Vec<(Revision, Rule)> {
        let mut by_age = Vec::from_iter(self.rules().iter().enumerate());
        by_age.sort_by_key(|(_, rule)| rule.age);
        let mut written = BTreeSet::<usize>::new();
        let lines = by_age.into_iter().map(|(place, rule)| {
            let before = written.range(place..).next().map(|&next| self.rules()[next].id);
            written.insert(place);
            (rule.age, Rule { id: Some(rule.id), before, ..rule.written.content() })
        });
        lines.collect()
    }
}

/// What a file's rule is to this log.
pub(crate) enum ImportedRule<'a> {
    /// It is new, and this adds it.
    New(Change),
    /// It says the same as this live one.
    Live(&'a TaughtRule),
}

/// What an import has planned so far that bears on its rules.
#[derive(Debug, Default)]
pub struct ImportedRules {
    roles: BTreeMap<RoleId, OfRole>,
    /// What each id of the file stands for in this log.
    ids: HashMap<Uuid, (RoleId, Uuid)>,
    /// The live rules that a line has been found to repeat.
    repeated: HashSet<Uuid>,
}

#[derive(Debug, Default)]
struct OfRole {
    added: Vec<Meaning>,
    met: Levels,
}

impl ImportedRules {
    /// How many rules are new.
    pub fn added(&self) -> usize {
        self.roles.values().map(|role| role.added.len()).sum()
    }

    /// How many were live already.
    pub fn skipped(&self) -> usize {
        self.repeated.len()
    }

    /// Notes a lesson of the import, whose values later rules have then met.
    pub(crate) fn add_lesson(&mut self, role: &Role, situation: &Situation) {
        self.roles.entry(role.id).or_default().met.0.extend(Level::all_in(role, &situation.state));
    }

    /// Whether a new rule may overrule this answer, which must then be written again to stay newer.
    pub(crate) fn may_overrule(&self, situation: &Situation, action: ActionId) -> bool {
        let mut added =
            self.roles.get(&situation.policy.role).into_iter().flat_map(|role| &role.added);
        added.any(|rule| rule.may_overrule(situation, action))
    }

    /// Plans to add `rule` under `id`, unless a live rule says the same.
    pub(crate) fn plan<'a>(
        &mut self,
        log: &'a RuleLog,
        rule: &Rule,
        id: Uuid,
        import: Uuid,
    ) -> Result<ImportedRule<'a>, Refusal> {
        let mut meaning = Meaning::new(rule, log.task())?;
        let role = log.task().role(meaning.role);
        let live = log.list(role.id).rules();
        let mut unmatched = live.iter().filter(|known| !self.repeated.contains(&known.id));
        if let Some(known) = unmatched.find(|known| known.meaning.says_same_as(&meaning)) {
            self.repeated.insert(known.id);
            self.ids.extend(rule.id.map(|in_file| (in_file, (role.id, known.id))));
            return Ok(ImportedRule::Live(known));
        }
        let before = rule.before.map(|before| self.find(before, role.id, log)).transpose()?;
        let of_role = self.roles.entry(role.id).or_default();
        if live.len() + of_role.added.len() >= MAX_RULES {
            return Err(RuleRefusal::Full.into());
        }
        if rule.met.is_none() {
            meaning.met = log.met(role.id);
            meaning.met.0.extend(&of_role.met.0);
        }
        let written =
            Rule { id: Some(id), before, import: Some(import), ..meaning.written(rule, role) };
        of_role.met.0.extend(meaning.named_levels(role));
        of_role.added.push(meaning);
        self.ids.extend(rule.id.map(|in_file| (in_file, (role.id, id))));
        Ok(ImportedRule::New(addition(written)?))
    }

    /// The change that replaces a live rule by a newer copy, which covers the same states.
    pub(crate) fn renew(
        &mut self,
        log: &RuleLog,
        known: &TaughtRule,
        id: Uuid,
        import: Uuid,
    ) -> Result<Change, Refusal> {
        let role = log.task().role(known.meaning.role);
        let meaning =
            Meaning { met: log.list(role.id).covered_levels(known), ..known.meaning.clone() };
        self.ids.values_mut().filter(|(_, it)| *it == known.id).for_each(|(_, it)| *it = id);
        let content = meaning.written(&known.written, role);
        Ok(addition(Rule {
            id: Some(id),
            replaces: vec![known.id],
            import: Some(import),
            ..content
        })?)
    }

    fn find(&self, before: Uuid, role: RoleId, log: &RuleLog) -> Result<Uuid, Misfit> {
        match self.ids.get(&before) {
            Some(&(its_role, id)) if its_role == role => Ok(id),
            _ => Ok(log.neighbour(before, role, "before")?.id),
        }
    }
}

//! Suggests simple rules that cover a question, and agree with the lessons so far.

use std::cmp::Reverse;
use std::sync::Arc;

use uuid::Uuid;

use super::cuts::{Example, Search, Stance};
use super::region::{Region, Test, Truth};
use super::spans::Spans;
use super::subject::Subject;
use super::{Preview, Rule, RuleChange, RuleLog, Ruling, sentence};
use crate::log::{Change, Plan};
use crate::task::Role;
use crate::{ActionId, Situation, Taught};

const MOST_SUGGESTED: usize = 5;
/// The most conditions that are found for one rule.
const MOST_CUTS: usize = 4;
/// The actions with the most lessons are tried, each with a few different first conditions.
const MOST_ACTIONS: usize = 16;
const FIRST_CUTS: usize = 3;
/// A search reads about this many values. What it finds is then held against every lesson.
const MOST_VALUES: usize = 32_000;

struct Candidate {
    action: ActionId,
    region: Region,
    /// How many lessons it covers.
    support: usize,
    /// How many rules for the same action are better.
    rank: usize,
}

/// A few rules for `asked`, best first. `lessons` are the live ones, of any policy.
pub fn suggest(log: &RuleLog, asked: &Situation, lessons: &[Arc<Taught>]) -> Vec<Rule> {
    let role = log.task().role(asked.policy.role);
    let asked = &*log.list(role.id).bind(asked);
    let mut base = Region::default();
    for unknown in (0..role.features.len()).filter(|&at| asked.state[at].is_null()) {
        let subject = Subject::whole(role, unknown);
        base.narrow(Test { subject, spans: Spans::all(), or_unknown: true });
    }
    let lessons = Vec::from_iter(lessons.iter().map(|lesson| &**lesson).filter(|lesson| {
        lesson.situation.policy == asked.policy && base.accepts_unknowns(&lesson.situation.state)
    }));
    let mut taught = vec![0_usize; role.actions.len()];
    for lesson in &lessons {
        lesson.answer().actions().for_each(|id| taught[id.index()] += 1);
    }
    let mut actions = Vec::from_iter(role.action_ids());
    actions.retain(|&id| taught[id.index()] > 0 && role.allows(id, &asked.state, &asked.barred));
    actions.sort_by_key(|id| Reverse(taught[id.index()]));
    actions.truncate(MOST_ACTIONS);

    let found =
        actions.into_iter().flat_map(|action| candidates(role, asked, &base, action, &lessons));
    let mut found = Vec::from_iter(found);
    // Each action's best comes first, so that the list does not lean towards one answer.
    found.sort_by_key(|candidate| (candidate.rank, Reverse(candidate.support)));
    let rules = found.iter().filter_map(|candidate| place(log, role, asked, candidate));
    rules.take(MOST_SUGGESTED).collect()
}

fn candidates(
    role: &Role,
    asked: &Situation,
    base: &Region,
    action: ActionId,
    lessons: &[&Taught],
) -> Vec<Candidate> {
    let offered = lessons
        .iter()
        .filter(|lesson| role.allows(action, &lesson.situation.state, &lesson.situation.barred));
    let all: Vec<Example> = Vec::from_iter(offered.map(|lesson| {
        let agrees = lesson.accepts(action);
        (&lesson.situation.state[..], if agrees { Stance::For } else { Stance::Against })
    }));
    let covered = |region: &Region, wanted: Stance| {
        let is_covered =
            |&(state, stance): &Example| stance == wanted && region.holds(state) == Truth::Yes;
        Vec::from_iter(all.iter().copied().filter(is_covered))
    };
    let stride = (all.len() * Subject::suggestible(role).len()).div_ceil(MOST_VALUES).max(1);
    let examples = all.iter().copied().step_by(stride).collect();
    let mut search = Search { role, examples, anchor: Some(&asked.state), may_name: &|_| false };
    let mut starts = search.narrowings(base);
    starts.truncate(FIRST_CUTS);
    starts.push(base.clone());

    let mut found = Vec::<Candidate>::new();
    for start in starts {
        let Some(region) = search.exclude_all(start, MOST_CUTS - 1) else { continue };
        // The lessons that the sample lacked may move the bounds.
        search.examples.extend(covered(&region, Stance::Against).into_iter().take(MOST_VALUES));
        let Some(region) = search.exclude_all(region, MOST_CUTS) else { continue };
        let support = covered(&region, Stance::For).len();
        let is_simple = region.tests().len() <= base.tests().len() + MOST_CUTS;
        let is_new = found.iter().all(|known| !known.region.is_same(&region));
        if support > 0 && is_simple && is_new && covered(&region, Stance::Against).is_empty() {
            found.push(Candidate { action, region, support, rank: 0 });
        }
    }
    found.sort_by_key(|candidate| (Reverse(candidate.support), candidate.region.tests().len()));
    found.into_iter().enumerate().map(|(rank, candidate)| Candidate { rank, ..candidate }).collect()
}

/// The candidate as a rule that decides for `asked`: last, or before the rule that is in its way.
fn place(log: &RuleLog, role: &Role, asked: &Situation, candidate: &Candidate) -> Option<Rule> {
    let mut rule = Rule {
        role: Some(role.name.clone()),
        robot: asked.policy.owner.as_deref().map(String::from),
        when: candidate.region.conditions(role),
        action: Some(role.action(candidate.action).name.clone()),
        ..Rule::default()
    };
    rule.sentence = Some(sentence(&rule, role));
    let id = (0..).map(Uuid::from_u128).find(|&id| log.get(id).is_none())?;
    // Each turn moves it before an earlier rule, so this ends.
    loop {
        let plan = log.plan(id, &rule, Some(asked)).ok()?;
        let Plan::Write(Change::Rule(RuleChange::Add(written))) = plan else { return None };
        match Preview::new(log, &written).ok()?.ruling(asked) {
            Ruling::Decides(first, _) if first.id == id => return Some(rule),
            Ruling::Decides(first, _) | Ruling::Doubts(first) if first.id != id => {
                rule.before = Some(first.id);
            }
            _ => return None,
        }
    }
}

//! Every rule ever taught, which of them are live, and in what order.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use uuid::Uuid;

use super::met::{Level, LevelCounts, Levels};
use super::{Meaning, Rule, RuleChange, RuleList, TaughtRule};
use crate::log::{Entry, Standing};
use crate::task::{Misfit, RoleId, Task, TaskChangeError};
use crate::{ActionSet, Revision, Situation, Taught};

#[derive(Clone, Default)]
struct OfRole {
    /// All its rules. The replaced and the undone ones return to their places if they come back.
    order: Vec<Uuid>,
    list: Arc<RuleList>,
    lessons_with: LevelCounts,
    changed: Revision,
}

/// What the log's entries about rules add up to.
#[derive(Clone)]
pub struct RuleLog {
    task: Arc<Task>,
    /// Oldest first. An undone rule keeps the positions of its day.
    rules: IndexMap<Uuid, (Arc<TaughtRule>, Standing), RandomState>,
    roles: Vec<OfRole>,
}

impl RuleLog {
    pub(crate) fn new(task: Arc<Task>) -> Self {
        let roles = vec![OfRole::default(); task.roles.len()];
        Self { task, rules: IndexMap::default(), roles }
    }

    /// The task whose positions the rules are in.
    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    /// A role's live rules.
    pub fn list(&self, role: RoleId) -> &Arc<RuleList> {
        &self.roles[role.index()].list
    }

    /// The situation, with what `never` rules forbid among its barred actions.
    pub fn bind<'a>(&self, situation: &'a Situation) -> Cow<'a, Situation> {
        self.list(situation.policy.role).bind(situation)
    }

    /// The actions that `never` rules have barred in a bound situation, apart from those that the
    /// robot itself could not do.
    pub(crate) fn ruled_out(&self, bound: &Situation, own: &ActionSet) -> ActionSet {
        if bound.barred == *own {
            return ActionSet::default();
        }
        let nevers = self.list(bound.policy.role).barring(bound);
        let actions = nevers.flat_map(|never| never.meaning.actions.iter().copied());
        actions.filter(|&action| !own.contains(action)).collect()
    }

    /// Whether a lesson goes against an older rule that covers it.
    pub fn is_opposed_by(&self, lesson: &Taught) -> bool {
        let role = self.task.role(lesson.situation.policy.role);
        let covering = self.list(role.id).covering(role, lesson);
        covering.is_some_and(|rule| rule.age < lesson.revision && !rule.meaning.agrees_with(lesson))
    }

    /// Whether a rule keeps robots from doing what a lesson says.
    pub fn overrules(&self, lesson: &Taught) -> bool {
        let role = self.task.role(lesson.situation.policy.role);
        self.list(role.id).overruling(role, lesson).is_some()
    }

    /// How many rules are live.
    pub fn count(&self) -> usize {
        self.roles.iter().map(|role| role.list.rules().len()).sum()
    }

    /// The revision from which a role's rules have decided as they do.
    pub fn changed(&self, role: RoleId) -> Revision {
        self.roles[role.index()].changed
    }

    /// The rule with this id, and what has become of it.
    pub fn get(&self, id: Uuid) -> Option<(&Arc<TaughtRule>, Standing)> {
        self.rules.get(&id).map(|(rule, standing)| (rule, *standing))
    }

    pub(super) fn live(&self, id: Uuid) -> Option<&Arc<TaughtRule>> {
        self.get(id).and_then(|(rule, standing)| (standing == Standing::Live).then_some(rule))
    }

    /// Every rule ever taught, oldest first.
    pub fn all(&self) -> impl Iterator<Item = &Arc<TaughtRule>> {
        self.rules.values().map(|(rule, _)| rule)
    }

    pub(super) fn has_rule_at(&self, revision: Revision) -> bool {
        self.rules.binary_search_by_key(&revision, |_, (rule, _)| rule.revision).is_ok()
    }

    /// The values that a role's live lessons have, and those that its live rules name.
    pub(super) fn met(&self, role: RoleId) -> Levels {
        let of_role = &self.roles[role.index()];
        let rules = of_role.list.rules().iter();
        let named = rules.flat_map(|rule| rule.meaning.named_levels(self.task.role(role)));
        Levels(of_role.lessons_with.met().chain(named).collect())
    }

    /// Follows an entry, and returns its role. After an error nothing has changed.
    pub(crate) fn apply(&mut self, change: &RuleChange, entry: &Entry) -> Result<RoleId, Misfit> {
        let role = match change {
            RuleChange::Add(rule) => {
                let taught = Arc::new(self.taught(rule, entry)?);
                let role = taught.meaning.role;
                self.roles[role.index()].order = self.order_with(&taught);
                for id in &rule.replaces {
                    self.rules[id].1 = Standing::Replaced;
                }
                self.rules.insert(taught.id, (taught, Standing::Live));
                role
            }
            RuleChange::Move { id, before } => {
                let rule = self.live(*id).ok_or(Misfit("it moves no live rule".into()))?;
                let role = rule.meaning.role;
                let order = &mut self.roles[role.index()].order;
                order.retain(|other| other != id);
                let place = order.iter().position(|other| Some(other) == before.as_ref());
                order.insert(place.unwrap_or(order.len()), *id);
                role
            }
        };
        self.relist(role, entry.mark.revision);
        Ok(role)
    }

    /// The rule that an entry adds.
    pub(super) fn taught(&self, rule: &Rule, entry: &Entry) -> Result<TaughtRule, Misfit> {
        let id = rule.id.filter(|id| !self.rules.contains_key(id));
        let id = id.ok_or(Misfit("its rule has no id of its own".into()))?;
        let meaning = Meaning::new(rule, &self.task)?;
        let revision = entry.mark.revision;
        let mut age = revision;
        for &id in &rule.replaces {
            let replaced = self.neighbour(id, meaning.role, "replaces")?;
            // An import replaces a rule only to make it newer.
            if replaced.meaning.says_same_as(&meaning) && rule.import.is_none() {
                age = replaced.age;
            }
        }
        let teacher = entry.teacher.clone();
        Ok(TaughtRule { id, written: rule.clone(), meaning, revision, age, teacher, at: entry.at })
    }

    /// The live rule of `role` that another names in `field`.
    pub(super) fn neighbour(
        &self,
        id: Uuid,
        role: RoleId,
        field: &str,
    ) -> Result<&TaughtRule, Misfit> {
        let cause = match self.get(id) {
            None => "was never taught",
            Some((_, Standing::Undone(_))) => "was undone",
            Some((_, Standing::Replaced)) => "has been replaced",
            Some((rule, _)) if rule.meaning.role != role => "is of another role",
            Some((rule, _)) => return Ok(rule),
        };
        Err(Misfit(format!("`{field}`: rule {id} {cause}")))
    }

    fn order_with(&self, rule: &TaughtRule) -> Vec<Uuid> {
        let Rule { before, replaces, .. } = &rule.written;
        let mut order = self.roles[rule.meaning.role.index()].order.clone();
        let place = order.iter().position(|id| Some(id) == before.as_ref());
        let place = place.or_else(|| order.iter().position(|id| replaces.contains(id)));
        order.insert(place.unwrap_or(order.len()), rule.id);
        order
    }

    /// A role's list as it would be with one more rule.
    pub(super) fn list_with(&self, rule: &Arc<TaughtRule>) -> RuleList {
        let stays = |id: &Uuid| !rule.written.replaces.contains(id);
        let order = self.order_with(rule).into_iter().filter(stays);
        let rules = order.filter_map(|id| if id == rule.id { Some(rule) } else { self.live(id) });
        let mut list = RuleList::clone(self.list(rule.meaning.role));
        list.set_rules(rules.cloned().collect());
        list
    }

    /// Undoes a rule, and returns it if there was one to undo.
    pub(crate) fn undo(&mut self, id: Uuid, revision: Revision) -> Option<Arc<TaughtRule>> {
        let (rule, standing) = self.rules.get_mut(&id)?;
        if standing.undone_at().is_some() {
            return None;
        }
        *standing = Standing::Undone(revision);
        let rule = rule.clone();
        if !rule.written.replaces.is_empty() {
            self.mark_replaced();
        }
        self.relist(rule.meaning.role, revision);
        Some(rule)
    }

    /// Brings back an undone rule, which is given in today's positions.
    pub(crate) fn redo(&mut self, rule: Arc<TaughtRule>, revision: Revision) {
        let order = &mut self.roles[rule.meaning.role.index()].order;
        // Its place is lost if the task was without its role for a time.
        if !order.contains(&rule.id) {
            order.push(rule.id);
        }
        self.rules[&rule.id] = (rule.clone(), Standing::Live);
        self.mark_replaced();
        self.relist(rule.meaning.role, revision);
    }

    /// A rule is replaced while one that is not undone replaces it, directly or through a chain.
    fn mark_replaced(&mut self) {
        let mut replaced = HashSet::<Uuid>::default();
        for (rule, standing) in self.rules.values_mut().rev() {
            let is_replaced = replaced.contains(&rule.id);
            let is_undone = standing.undone_at().is_some();
            if is_replaced || !is_undone {
                replaced.extend(&rule.written.replaces);
            }
            if !is_undone {
                *standing = if is_replaced { Standing::Replaced } else { Standing::Live };
            }
        }
    }

    fn relist(&mut self, role: RoleId, revision: Revision) {
        let order = self.roles[role.index()].order.iter();
        let rules = order.filter_map(|&id| self.live(id)).cloned().collect();
        let of_role = &mut self.roles[role.index()];
        Arc::make_mut(&mut of_role.list).set_rules(rules);
        of_role.changed = revision;
    }

    /// Notes a lesson that has become live.
    pub(crate) fn add_lesson(&mut self, lesson: &Taught, revision: Revision) {
        let role = self.task.role(lesson.situation.policy.role);
        let of_role = &mut self.roles[role.id.index()];
        let mut has_levels = false;
        for level in Level::all_in(role, &lesson.situation.state) {
            *of_role.lessons_with.of(level) += 1;
            has_levels = true;
        }
        if has_levels
            && !of_role.list.rules().is_empty()
            && Arc::make_mut(&mut of_role.list).add_lesson(role, lesson)
        {
            of_role.changed = revision;
        }
    }

    /// Notes a lesson that is no longer live.
    pub(crate) fn remove_lesson(&mut self, lesson: &Taught, revision: Revision) {
        let role = self.task.role(lesson.situation.policy.role);
        let of_role = &mut self.roles[role.id.index()];
        for level in Level::all_in(role, &lesson.situation.state) {
            *of_role.lessons_with.of(level) -= 1;
        }
        if of_role.list.remembers(lesson) {
            Arc::make_mut(&mut of_role.list).remove_lesson(lesson);
            of_role.changed = revision;
        }
    }

    /// The rules that are live or may be again, in the terms of `task`, unless that would alter one.
    pub(crate) fn carried_to(&self, task: &Task) -> Result<Vec<TaughtRule>, TaskChangeError> {
        let kept = self.roles.iter().flat_map(|role| &role.order).map(|id| &self.rules[id]);
        let kept = kept.filter(|(_, standing)| standing.undone_at().is_none());
        let carry = |old: &TaughtRule| {
            let old_role = self.task.role(old.meaning.role);
            let refused = |cause: &str| {
                let id = old.id;
                let difference =
                    format!("rule {id} would not be the same ({cause}); undo it first");
                TaskChangeError::new(old_role, difference)
            };
            let carried = old.in_terms_of(task).map_err(|misfit| refused(&misfit.0))?;
            let role = task.role(carried.meaning.role);
            let opposed = self.list(old_role.id).opposed_levels(old);
            let mut names = opposed.map(|level| &old_role.features[level.feature()].name);
            if let Some(name) = names.find(|name| role.find_feature(name).is_none()) {
                return Err(refused(&format!("an answer keeps it from a value of `{name}`")));
            }
            Ok(carried)
        };
        kept.map(|(rule, _)| carry(rule)).collect()
    }

    /// Goes on with `task`. The roles in `alike` keep what they know of their lessons, and the
    /// others must be told of theirs again. After an error nothing has changed.
    pub(crate) fn retask(
        &mut self,
        task: Arc<Task>,
        alike: &BTreeSet<RoleId>,
        revision: Revision,
    ) -> Result<(), TaskChangeError> {
        let carried = self.carried_to(&task)?;
        let old = std::mem::replace(self, Self::new(task.clone()));
        self.rules = old.rules;
        for (role, of_role) in old.task.roles.iter().zip(old.roles) {
            let Ok(namesake) = task.role_named(&role.name) else { continue };
            self.roles[namesake.id.index()] = match alike.contains(&role.id) {
                true => of_role,
                false => OfRole { order: of_role.order, ..OfRole::default() },
            };
        }
        for rule in carried {
            let id = rule.id;
            self.rules[&id].0 = Arc::new(rule);
        }
        task.roles.iter().for_each(|role| self.relist(role.id, revision));
        Ok(())
    }
}

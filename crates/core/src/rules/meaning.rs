//! What a rule says, in the task's positions.

use super::Rule;
use super::met::{Level, Levels};
use super::region::{Region, Truth};
use crate::task::{Misfit, Role, RoleId, Task};
use crate::{ActionId, Name, Situation, Taught};

/// A rule that fits a task, in that task's positions.
#[derive(Clone, Debug)]
pub struct Meaning {
    /// Whose rule it is.
    pub role: RoleId,
    pub(super) owner: Option<Name>,
    pub(super) region: Region,
    /// What to do, the first choice first. For a `never`, what not to do.
    pub(super) actions: Vec<ActionId>,
    pub(super) is_never: bool,
    /// The values that had been met when it was made.
    pub(super) met: Levels,
}

impl Meaning {
    /// Looks up a rule's names, or says why it does not fit the task.
    pub fn new(rule: &Rule, task: &Task) -> Result<Self, Misfit> {
        let role = task.role_or_only(rule.role.as_deref())?;
        let owner = match &rule.robot {
            Some(robot) => role.owner(Some(robot))?,
            None => None,
        };
        let met = rule.met.as_ref().map(|met| Levels::named(met, role)).transpose()?;
        Ok(Self {
            role: role.id,
            owner,
            region: Region::new(&rule.when, role)?,
            actions: actions(rule, role)?,
            is_never: !rule.never.is_empty(),
            met: met.unwrap_or_default(),
        })
    }

    /// `rule`, which means this, as the log holds it: complete, and with each action once.
    pub(super) fn written(&self, rule: &Rule, role: &Role) -> Rule {
        let mut names = self.actions.iter().map(|&action| role.action(action).name.clone());
        let named = Rule {
            role: Some(role.name.clone()),
            robot: rule.robot.clone(),
            when: rule.when.clone(),
            ..Rule::default()
        };
        if self.is_never {
            return Rule { never: names.collect(), ..named };
        }
        let met = self.met.names(role, |feature| !self.region.names(feature));
        Rule { action: names.next(), also: names.collect(), met: Some(met), ..named }
    }

    /// Whether both have the same conditions and actions, for the same robots.
    pub(super) fn says_same_as(&self, other: &Self) -> bool {
        self.role == other.role
            && self.owner == other.owner
            && self.is_never == other.is_never
            && self.actions == other.actions
            && self.region.is_same(&other.region)
    }

    pub(super) fn holds(&self, situation: &Situation) -> Truth {
        if self.owner.is_some() && self.owner != situation.policy.owner {
            return Truth::No;
        }
        self.region.holds(&situation.state)
    }

    /// The first of its actions that may be done.
    pub(super) fn choice(&self, role: &Role, situation: &Situation) -> Option<ActionId> {
        self.choices(role, situation).next()
    }

    /// All of its actions that may be done.
    pub(crate) fn choices(&self, role: &Role, at: &Situation) -> impl Iterator<Item = ActionId> {
        self.actions.iter().copied().filter(|&action| role.allows(action, &at.state, &at.barred))
    }

    /// Whether it would have a robot do something other than `action`, were it the newer of the two.
    pub(crate) fn may_overrule(&self, situation: &Situation, action: ActionId) -> bool {
        !self.is_never
            && self.role == situation.policy.role
            && self.actions[0] != action
            && self.holds(situation) == Truth::Yes
    }

    /// Whether it leaves the robot one of the lesson's actions.
    pub(super) fn agrees_with(&self, lesson: &Taught) -> bool {
        lesson.answer().actions().any(|action| self.actions.contains(&action) != self.is_never)
    }

    /// The bool and choice values that its conditions name.
    pub(super) fn named_levels(&self, role: &Role) -> impl Iterator<Item = Level> {
        let naming = self.region.tests().iter().filter(|test| !test.spans.is_all());
        naming.filter(|test| test.subject.kind(role).levels().is_some()).flat_map(|test| {
            let ranges = test.spans.ranges().iter();
            ranges.map(|&(position, _)| Level::new(test.subject.feature, position as usize))
        })
    }
}

fn actions(rule: &Rule, role: &Role) -> Result<Vec<ActionId>, Misfit> {
    let refused = |cause: &str| Err(Misfit(cause.into()));
    match (&rule.action, rule.never.is_empty()) {
        (None, true) => refused("a rule needs an `action`, or a list of actions as `never`"),
        (Some(_), false) => refused("a rule has either `action` or `never`; write two rules"),
        (None, false) if !rule.also.is_empty() => refused("`also` goes with `action`, not `never`"),
        (None, false) => {
            let never = distinct(&rule.never, "never", role)?;
            if never.contains(&role.while_waiting) {
                let name = &role.action(role.while_waiting).name;
                return refused(&format!(
                    "`never`: `{name}` is the role's `while_waiting`, which must always be allowed"
                ));
            }
            Ok(never)
        }
        (Some(action), true) => {
            let action = role.action_named(action)?;
            let also = distinct(&rule.also, "also", role)?;
            Ok([action].into_iter().chain(also.into_iter().filter(|&id| id != action)).collect())
        }
    }
}

/// The actions with these names, each once, in the order given.
fn distinct(names: &[String], field: &str, role: &Role) -> Result<Vec<ActionId>, Misfit> {
    let find =
        |name| role.action_named(name).map_err(|cause| Misfit(format!("`{field}`: {cause}")));
    let names: indexmap::IndexSet<&str> = names.iter().map(String::as_str).collect();
    names.into_iter().map(find).collect()
}

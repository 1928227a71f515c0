//! A task's roles, ready for looking names up as people type them.

use tutela_core::task::{Role, Task};
use tutela_core::{ActionId, ActionSet, Lesson, Value};

use super::headings::Part;
use crate::error::{quote, quote_list};
use crate::parser::Parser;
use crate::{Names, Problem};

pub(super) struct Roles<'a> {
    pub task: &'a Task,
    pub all: Vec<RoleNames<'a>>,
    pub names: Names,
    default: Option<usize>,
}

pub(super) struct RoleNames<'a> {
    pub role: &'a Role,
    pub parsers: Vec<Parser<'a>>,
    /// The features, then the retired ones.
    pub features: Names,
    pub actions: Names,
}

/// A lesson whose parts have each been read, but not yet checked against one another.
pub(super) struct Parts<'a> {
    pub state: &'a [Value],
    pub action: usize,
    pub also: Vec<usize>,
    pub allowed: Option<Vec<usize>>,
    pub robot: Option<&'a str>,
}

impl<'a> Roles<'a> {
    pub fn new(task: &'a Task, default: Option<&str>) -> Result<Self, Problem> {
        let names = Names::new(task.roles.iter().map(|role| &role.name));
        let default = default.map(|name| names.require(name)).transpose();
        let default = default.map_err(|problem| Problem::Misfit(format!("--role: {problem}")))?;
        let default = default.or((task.roles.len() == 1).then_some(0));
        Ok(Self { task, all: task.roles.iter().map(RoleNames::new).collect(), names, default })
    }

    /// The role of lessons that name none.
    pub fn default_name(&self) -> Option<&'a str> {
        Some(&self.task.roles[self.default?].name)
    }

    /// The index of the role that a lesson names, or else of the default.
    pub fn or_default(&self, named: Option<usize>) -> Result<usize, Problem> {
        named.or(self.default).ok_or_else(|| Problem::NoRole(quote_list(self.names.as_slice())))
    }
}

impl<'a> RoleNames<'a> {
    fn new(role: &'a Role) -> Self {
        let features = role.features.iter().map(|feature| &feature.name);
        Self {
            role,
            parsers: role.features.iter().map(Parser::new).collect(),
            features: Names::new(features.chain(&role.retired)),
            actions: Names::new(role.actions.iter().map(|action| &action.name)),
        }
    }

    /// The lesson, or the part that does not go with the others.
    pub fn lesson(&self, parts: Parts<'_>) -> Result<Lesson, (Part, Problem)> {
        let (role, action) = (self.role, ActionId(parts.action as u16));
        let name = |action: ActionId| role.action(action).name.clone();
        role.owner(parts.robot).map_err(|misfit| (Part::Robot, Problem::Misfit(misfit.0)))?;
        let allowed: Option<ActionSet> =
            parts.allowed.map(|list| list.into_iter().map(|at| ActionId(at as u16)).collect());
        let also = parts.also.iter().map(|&at| ActionId(at as u16));
        let also: ActionSet = also.filter(|&other| other != action).collect();
        let others = also.iter().map(|other| (Part::Also, other));
        for (part, action) in [(Part::Action, action)].into_iter().chain(others) {
            if allowed.as_ref().is_some_and(|allowed| !allowed.contains(action)) {
                return Err((Part::Allowed, Problem::NotAllowed(quote(&name(action)))));
            }
            if role.is_needless(action, parts.state) {
                return Err((part, Problem::NeedlessMessage(quote(&name(action)))));
            }
        }
        Ok(Lesson {
            role: Some(role.name.clone()),
            robot: parts.robot.map(Into::into),
            state: role.readings(parts.state),
            action: name(action),
            also: also.iter().map(name).collect(),
            allowed: allowed.map(|allowed| allowed.iter().map(name).collect()),
            ..Lesson::default()
        })
    }
}

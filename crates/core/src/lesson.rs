//! A lesson, as teachers write it and as policies hold it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::policy::Effect;
use crate::task::{Misfit, Remap, Role, RoleId, Task};
use crate::{ActionId, ActionSet, Answer, Name, Readings, Revision, State, Value};

/// "In this state, do this action", by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    /// Made by the sender, so that a retry is harmless.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Uuid>,
    /// May be left out if the task has one role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// Needed exactly when the role has `policy = "own"`.
    #[serde(default)]
    pub robot: Option<String>,
    /// A value for every feature.
    pub state: Readings,
    /// What to do there.
    pub action: String,
    /// Other actions that are as good there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// The actions that the teacher chose among. By default, all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allowed: Option<Vec<String>>,
    /// The question that this answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// Lessons that this takes the place of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<Uuid>,
    /// What the robot had chosen, if this answers a blind check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chose: Option<String>,
    /// Its place in the log. Set by the hub, like the fields that follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    /// The name of the token that taught it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teacher: Option<String>,
    /// When it was taught, in RFC 3339.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// The import that brought it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub import: Option<Uuid>,
    /// The words that came with its question. Only the hub has them, and not the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// Whether the hub has its question's picture.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub picture: bool,
}

/// Where a robot must choose: all that a question shows and a lesson answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Situation {
    /// Whose policy chooses.
    pub policy: PolicyKey,
    /// What the robot knows.
    pub state: State,
    /// What it may not do, besides messages that would change nothing.
    pub barred: ActionSet,
}

/// Names a policy: a role's, or one robot's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PolicyKey {
    /// The role.
    pub role: RoleId,
    /// The robot, if each has a policy of its own.
    pub owner: Option<Name>,
}

impl Situation {
    /// Looks up the names of a role, a robot, a whole state and the allowed actions.
    pub fn named(
        task: &Task,
        role: Option<&str>,
        robot: Option<&str>,
        state: &Readings,
        allowed: Option<&[String]>,
    ) -> Result<Self, Misfit> {
        let role = task.role_or_only(role)?;
        let policy = PolicyKey { role: role.id, owner: role.owner(robot)? };
        let state = role.state(state)?;
        let left_out = allowed.map(|allowed| role.left_out(allowed)).transpose()?;
        let left_out = left_out.unwrap_or_default();
        let barred = left_out.iter().filter(|&action| !role.is_needless(action, &state)).collect();
        Ok(Self { policy, state, barred })
    }

    /// Whether positions that came from another machine all exist in `task`.
    pub fn fits(&self, task: &Task) -> bool {
        task.roles.get(self.policy.role.index()).is_some_and(|role| {
            role.admits(&self.state)
                && role.owner(self.policy.owner.as_deref()).is_ok()
                && self.barred.iter().all(|action| action.index() < role.actions.len())
        })
    }

    /// Allows `while_waiting` again if nothing else is left, since a question needs an answer.
    pub(crate) fn leave_an_answer(&mut self, role: &Role) {
        if !role.action_ids().any(|action| role.allows(action, &self.state, &self.barred)) {
            self.barred = self.barred.iter().filter(|&id| id != role.while_waiting).collect();
        }
    }

    /// The lesson that teaches `action` here.
    pub fn lesson(&self, task: &Task, action: ActionId) -> Lesson {
        let role = task.role(self.policy.role);
        Lesson {
            role: Some(role.name.clone()),
            robot: self.policy.owner.as_deref().map(String::from),
            state: role.readings(&self.state),
            action: role.action(action).name.clone(),
            allowed: (!self.barred.is_empty()).then(|| role.allowed(&self.state, &self.barred)),
            ..Lesson::default()
        }
    }

    /// The lesson that gives `answer` here.
    pub fn answered(&self, task: &Task, answer: &Answer) -> Lesson {
        let role = task.role(self.policy.role);
        let also = answer.also.iter().map(|action| role.action(action).name.clone()).collect();
        Lesson { also, ..self.lesson(task, answer.action) }
    }

    /// The same situation in a newer task's terms.
    pub fn remapped(&self, remap: &Remap) -> Self {
        Self {
            policy: PolicyKey { role: remap.role, owner: self.policy.owner.clone() },
            state: remap.state(&self.state),
            barred: remap.actions(&self.barred),
        }
    }
}

impl Lesson {
    /// The `question` of a lesson that answers a robot without knowing its question's id.
    pub const ASKED: &str = "asked";

    /// What the lesson teaches, in positions.
    pub fn meaning(&self, task: &Task) -> Result<(Situation, Answer), Misfit> {
        let (role, robot) = (self.role.as_deref(), self.robot.as_deref());
        let situation = Situation::named(task, role, robot, &self.state, self.allowed.as_deref())?;
        let role = task.role(situation.policy.role);
        let action = role.action_named(&self.action)?;
        let others = self.also.iter().filter(|name| **name != self.action);
        let also = others.map(|name| role.action_named(name)).collect::<Result<_, _>>();
        let also = also.map_err(|cause| Misfit(format!("`also`: {cause}")))?;
        let answer = Answer { action, also, barred: situation.barred.clone() };
        for action in answer.actions() {
            refuse_barred(role, action, &situation.state, &situation.barred)?;
        }
        Ok((situation, answer))
    }
}

fn refuse_barred(
    role: &Role,
    action: ActionId,
    state: &[Value],
    barred: &ActionSet,
) -> Result<(), Misfit> {
    let cause = if role.is_needless(action, state) {
        "would tell the team nothing new in this state"
    } else if barred.contains(action) {
        "is not among `allowed`"
    } else {
        return Ok(());
    };
    Err(Misfit(format!("action `{}` {cause}", role.action(action).name)))
}

/// A lesson in the log, in the current task's positions.
#[derive(Clone, Debug)]
pub struct Taught {
    /// Its id.
    pub id: Uuid,
    /// Where.
    pub situation: Situation,
    /// What to do there.
    pub action: ActionId,
    /// Other actions that are as good there.
    pub also: ActionSet,
    /// The lessons that it takes the place of.
    pub replaces: Box<[Uuid]>,
    /// What the robot had chosen, if it answers a blind check.
    pub chose: Option<ActionId>,
    /// What teaching it meant for earlier checks.
    pub effect: Effect,
    /// Its place in the log.
    pub revision: Revision,
    /// Who taught it.
    pub teacher: Name,
    /// When, for display.
    pub at: jiff::Timestamp,
    /// The import that brought it.
    pub import: Option<Uuid>,
    /// Whether it has survived a second look.
    pub is_confirmed: bool,
}

impl Taught {
    /// What it says is right.
    pub fn answer(&self) -> Answer {
        Answer {
            action: self.action,
            also: self.also.clone(),
            barred: self.situation.barred.clone(),
        }
    }

    /// Whether it says that `action` is right.
    pub fn accepts(&self, action: ActionId) -> bool {
        self.answer().accepts(action)
    }

    /// Whether the robot had chosen rightly, if it answers a blind check.
    pub fn agrees(&self) -> Option<bool> {
        self.chose.map(|chose| self.accepts(chose))
    }

    /// What its becoming live at `revision` means for earlier checks. It may come back later than it
    /// was taught, through an undo or a change of task.
    pub(crate) fn effect_at(&self, revision: Revision) -> Effect {
        if revision == self.revision { self.effect } else { Effect::Restart }
    }

    /// Whether `other` only says this lesson again: it names this one's first choice, and no
    /// action that this does not.
    pub fn is_repeated_by(&self, other: &Lesson, task: &Task) -> bool {
        let is_same = |(situation, answer): (Situation, Answer)| {
            situation.policy == self.situation.policy
                && situation.state == self.situation.state
                && answer.accepts(self.action)
                && answer.actions().all(|action| self.accepts(action))
        };
        other.replaces.is_empty() && other.meaning(task).is_ok_and(is_same)
    }

    /// The lesson by name, as it is listed and exported.
    pub fn lesson(&self, task: &Task) -> Lesson {
        let role = task.role(self.situation.policy.role);
        Lesson {
            id: Some(self.id),
            replaces: self.replaces.to_vec(),
            chose: self.chose.map(|chose| role.action(chose).name.clone()),
            revision: Some(self.revision),
            teacher: Some(self.teacher.to_string()),
            at: Some(self.at.to_string()),
            import: self.import,
            ..self.situation.answered(task, &self.answer())
        }
    }

    pub(crate) fn remapped(&self, remap: &Remap) -> Self {
        Self {
            situation: self.situation.remapped(remap),
            action: remap.action(self.action),
            also: remap.actions(&self.also),
            chose: self.chose.map(|chose| remap.action(chose)),
            ..self.clone()
        }
    }
}

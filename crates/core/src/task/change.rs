//! Changing a task without changing what its stored lessons mean.

use super::{
    Action, ArrayPlace, Feature, FeatureValue, Kind, Packed, Role, RoleId, Scan, Source, Task,
};
use crate::{ActionId, ActionSet, State, Value};

/// A change of task that would alter what stored lessons mean.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("role `{role}`: {difference}")]
pub struct TaskChangeError {
    role: String,
    difference: String,
}

impl TaskChangeError {
    pub(crate) fn new(role: &Role, difference: String) -> Self {
        Self { role: role.name.clone(), difference }
    }
}

/// Carries one role's states and actions over to a newer task, by name.
#[derive(Debug)]
pub struct Remap {
    /// The role's id in the newer task.
    pub role: RoleId,
    features: Vec<Origin>,
    actions: Vec<ActionId>,
}

#[derive(Debug)]
enum Origin {
    Kept { from: usize, place: ArrayPlace, choices: Option<Vec<usize>> },
    Assumed(FeatureValue),
}

impl Remap {
    /// How `old` carries over to its namesake in `to`, or the difference that prevents it.
    pub fn new(from: &Task, old: &Role, to: &Task) -> Result<Self, TaskChangeError> {
        Self::find(from, old, to)
            .map_err(|difference| TaskChangeError { role: old.name.clone(), difference })
    }

    fn find(from: &Task, old: &Role, to: &Task) -> Result<Self, String> {
        let new = to.role_named(&old.name).map_err(|_| "the role is gone; put it back")?;
        if new.policy != old.policy {
            return Err("`policy` changed, so lessons would change owners; put it back".into());
        }
        let dropped =
            |name: &&String| new.find_feature(name).is_none() && !new.retired.contains(name);
        if let Some(name) = old.features.iter().map(|feature| &feature.name).find(dropped) {
            return Err(format!("feature `{name}` is gone; to drop it, add retired = [{name:?}]"));
        }
        let origin = |feature: &Feature| match old.find_feature(&feature.name) {
            Some(id) => {
                let earlier = &old.features[id.index()];
                same_meaning((from, earlier), (to, feature))?;
                let choices = choices(earlier, feature)?;
                Ok(Origin::Kept { from: id.index(), place: earlier.place, choices })
            }
            None => {
                feature.before.map(|it| Origin::Assumed(feature.kind.single(it))).ok_or_else(|| {
                    let name = &feature.name;
                    format!(
                        "feature `{name}` is new; give it `before`, the value older lessons assumed"
                    )
                })
            }
        };
        Ok(Self {
            role: new.id,
            features: new.features.iter().map(origin).collect::<Result<_, _>>()?,
            actions: old.action_ids().map(|id| action(old, id, new)).collect::<Result<_, _>>()?,
        })
    }

    /// An older state in the newer task's terms.
    pub fn state(&self, old: &[Value]) -> State {
        let value = |origin: &Origin| match origin {
            Origin::Assumed(value) => value.clone(),
            Origin::Kept { from, place, choices: None } => {
                FeatureValue { value: old[*from], array: place.of(old).to_vec() }
            }
            Origin::Kept { from, choices: Some(positions), .. } => {
                old[*from].choice().map_or(Value::NULL, |choice| positions[choice].into()).into()
            }
        };
        Packed::from_iter(self.features.iter().map(value)).0
    }

    /// An older action in the newer task's terms.
    pub fn action(&self, old: ActionId) -> ActionId {
        self.actions[old.index()]
    }

    /// Older actions in the newer task's terms.
    pub fn actions(&self, old: &ActionSet) -> ActionSet {
        old.iter().map(|action| self.action(action)).collect()
    }
}

fn same_meaning(old: (&Task, &Feature), new: (&Task, &Feature)) -> Result<(), String> {
    let (was, now) = match (&old.1.kind, &new.1.kind) {
        // Naming a unit for the first time changes nothing, but another unit changes every value.
        (Kind::Number { unit: Some(was), .. }, Kind::Number { unit: Some(now), .. })
        | (Kind::Scan(Scan { unit: Some(was), .. }), Kind::Scan(Scan { unit: Some(now), .. }))
            if was != now =>
        {
            (format!("in {was}"), format!("in {now}"))
        }
        _ => (meaning(old.0, old.1), meaning(new.0, new.1)),
    };
    if was != now {
        let (name, advice) = (&old.1.name, "retire it and add one with another name");
        return Err(format!("feature `{name}` was {was} and is now {now}; {advice}"));
    }
    Ok(())
}

/// What a feature's values stand for, in words that change exactly when that does.
fn meaning(task: &Task, feature: &Feature) -> String {
    let kind = match &feature.kind {
        Kind::Scan(Scan { beams, from_deg, to_deg, .. }) => {
            format!("scan of {beams} beams from {from_deg}° to {to_deg}°")
        }
        Kind::Vector { length, .. } => format!("vector of {length} numbers"),
        single => single.word().into(),
    };
    match feature.source {
        Source::Observed => format!("an observed {kind}"),
        Source::Sent { .. } => format!("a sent {kind}"),
        Source::Heard { role, spoken, combine } => {
            let role = task.role(role);
            let subject = &role.features[role.subject(role.spoken[spoken]).index()].name;
            format!("a {kind} heard from `{subject}` of role `{}` ({combine:?})", role.name)
        }
    }
}

fn choices(old: &Feature, new: &Feature) -> Result<Option<Vec<usize>>, String> {
    let (Kind::Choice { values: before }, Kind::Choice { values }) = (&old.kind, &new.kind) else {
        return Ok(None);
    };
    let position = |value: &String| {
        let found = values.iter().position(|kept| kept == value);
        found.ok_or_else(|| format!("feature `{}` lost the value `{value}`; put it back", old.name))
    };
    before.iter().map(position).collect::<Result<_, _>>().map(Some)
}

fn action(old: &Role, id: ActionId, new: &Role) -> Result<ActionId, String> {
    let name = &old.action(id).name;
    let kept = new.action_named(name).map_err(|_| {
        format!("action `{name}` is gone; put it back, and have robots leave it out of `allowed`")
    })?;
    if new.action(kept).is_message() != old.action(id).is_message() {
        return Err(format!("`{name}` changed between action and message; use another name"));
    }
    Ok(kept)
}

impl Role {
    /// Whether the same lessons, in the same positions, make the same policy in both roles.
    pub(crate) fn learns_like(&self, other: &Self) -> bool {
        let same_feature =
            |a: &Feature, b: &Feature| a.name == b.name && a.source == b.source && a.kind == b.kind;
        self.name == other.name
            && pairwise(&self.features, &other.features, same_feature)
            && pairwise(&self.actions, &other.actions, same_action)
            && self.while_waiting == other.while_waiting
            && self.policy == other.policy
            && self.learner == other.learner
            && self.max_error == other.max_error
            && self.sure_above == other.sure_above
            && self.one_threshold == other.one_threshold
    }
}

impl Task {
    /// Whether the two files differ in nothing but ROS topics, comments and the way they are written.
    pub fn says_same_as(&self, other: &Self) -> bool {
        let Self { name, description, silent_after_ms, roles, ros: _, source: _ } = self;
        *name == other.name
            && *description == other.description
            && *silent_after_ms == other.silent_after_ms
            && *roles == other.roles
    }

    /// Whether states and actions have the same positions in both tasks.
    pub fn same_task_version(&self, other: &Self) -> bool {
        let same_feature = |a: &Feature, b: &Feature| {
            let same_measure = a.kind.levels().is_none() && a.kind.word() == b.kind.word();
            let same_kind = a.kind == b.kind || (same_measure && a.place == b.place);
            a.name == b.name && a.source == b.source && same_kind
        };
        let same_role = |a: &Role, b: &Role| {
            a.name == b.name
                && pairwise(&a.features, &b.features, same_feature)
                && pairwise(&a.actions, &b.actions, same_action)
        };
        pairwise(&self.roles, &other.roles, same_role)
    }
}

fn same_action(a: &Action, b: &Action) -> bool {
    a.name == b.name && a.sends == b.sends
}

fn pairwise<T>(a: &[T], b: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
}

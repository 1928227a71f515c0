//! The edge where names become positions, and positions names.

use foldhash::HashSet;

use super::{Feature, FeatureId, FeatureValue, Kind, Packed, Role, Scope, Source};
use crate::name::{check_name, unknown};
use crate::{ActionId, ActionSet, Name, Numbers, Reading, Readings, State, Value};

/// Input that does not fit the task, and why.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Misfit(pub String);

impl Kind {
    /// The single value that `reading` stands for, or why it is not of this kind.
    pub fn value(&self, reading: &Reading) -> Result<Value, String> {
        let value = match (self, reading) {
            (_, Reading::Null) => Some(Value::NULL),
            (Self::Bool, Reading::Bool(flag)) => Some((*flag).into()),
            (Self::Number { .. }, Reading::Number(number)) => Some(self.bounded(*number)),
            (Self::Choice { values }, Reading::Text(text)) => {
                let position = values.iter().position(|value| value == text);
                let known = values.iter().map(String::as_str);
                return position.map(Value::from).ok_or_else(|| unknown("value", text, known));
            }
            (Self::Bool, _) => None,
            (_, Reading::Text(text)) => match text.as_str() {
                "inf" if self.is_number() => Some(self.bounded(f64::INFINITY)),
                "-inf" if self.is_number() => Some(self.bounded(f64::NEG_INFINITY)),
                "nan" => Some(Value::NULL),
                _ => None,
            },
            _ => None,
        };
        value.ok_or_else(|| format!("expected {}, found {reading}", self.expected()))
    }

    /// The same for a feature of any kind, arrays included.
    pub fn feature_value(&self, reading: &Reading) -> Result<FeatureValue, String> {
        match reading {
            Reading::Array(numbers) => self.array(&numbers.0),
            single => self.value(single).map(|value| self.single(value)),
        }
    }

    /// What a reading of this kind is, for an error.
    pub(super) fn expected(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Choice { .. } => "one of its values, in quotes".into(),
            Self::Number { .. } => "a number".into(),
            Self::Scan(scan) => format!("an array of {} distances, one for each beam", scan.beams),
            Self::Vector { length, .. } => format!("an array of {length} numbers"),
        }
    }

    /// How a single value is written. For an array, see [`Role::reading`].
    pub fn reading(&self, value: Value) -> Reading {
        match (self, value.get()) {
            (_, None) | (Self::Scan(_) | Self::Vector { .. }, _) => Reading::Null,
            (Self::Bool, _) => Reading::Bool(value.is_true()),
            (Self::Choice { values }, Some(index)) => Reading::Text(values[index as usize].clone()),
            (Self::Number { .. }, Some(number)) => Reading::Number(number),
        }
    }
}

impl Role {
    /// The feature with this name, if there is one. Finding the nearest name costs far more.
    pub fn find_feature(&self, name: &str) -> Option<FeatureId> {
        self.features.iter().position(|it| it.name == name).map(|at| FeatureId(at as u16))
    }

    /// The action with this name, if there is one.
    pub fn find_action(&self, name: &str) -> Option<ActionId> {
        self.actions.iter().position(|it| it.name == name).map(|at| ActionId(at as u16))
    }

    /// The feature with this name, or a suggestion of the nearest.
    pub fn feature_named(&self, name: &str) -> Result<FeatureId, Misfit> {
        let names = self.features.iter().map(|feature| feature.name.as_str());
        self.find_feature(name).ok_or_else(|| Misfit(unknown("feature", name, names)))
    }

    /// The action with this name, or a suggestion of the nearest.
    pub fn action_named(&self, name: &str) -> Result<ActionId, Misfit> {
        let names = self.actions.iter().map(|action| action.name.as_str());
        self.find_action(name).ok_or_else(|| Misfit(unknown("action", name, names)))
    }

    /// A whole state, from readings that name every feature.
    pub fn state(&self, readings: &Readings) -> Result<State, Misfit> {
        self.values(&self.features, readings, |_| false)
    }

    /// The observed part of a state. A feature newer than the robot's program is null.
    pub fn observation(&self, readings: &Readings) -> Result<State, Misfit> {
        self.values(&self.features[..self.observed], readings, |feature| feature.before.is_some())
    }

    fn values(
        &self,
        features: &[Feature],
        readings: &Readings,
        optional: impl Fn(&Feature) -> bool,
    ) -> Result<State, Misfit> {
        let named = features.iter().filter(|feature| readings.0.contains_key(&feature.name));
        if named.count() < readings.0.len() {
            self.refuse_strays(features, readings)?;
        }
        let value = |feature: &Feature| match readings.0.get(&feature.name) {
            Some(reading) => feature.kind.feature_value(reading),
            None if optional(feature) => Ok(feature.kind.single(Value::NULL)),
            None => Err("it is missing from the state; give null if it is unknown".into()),
        };
        let placed = |feature: &Feature| {
            value(feature).map_err(|cause| Misfit(format!("feature `{}`: {cause}", feature.name)))
        };
        Ok(features.iter().map(placed).collect::<Result<Packed, _>>()?.0)
    }

    fn refuse_strays(&self, features: &[Feature], readings: &Readings) -> Result<(), Misfit> {
        for name in readings.0.keys().filter(|name| !self.retired.contains(name)) {
            if self.feature_named(name)?.index() >= features.len() {
                let cause = "is sent or heard, so Tutela fills it in; leave it out";
                return Err(Misfit(format!("feature `{name}` {cause}")));
            }
        }
        Ok(())
    }

    /// A state, or its observed part, by name.
    pub fn readings(&self, state: &[Value]) -> Readings {
        let features = self.features[..state.len() - self.array_values].iter().enumerate();
        Readings(features.map(|(at, it)| (it.name.clone(), self.reading(at, state))).collect())
    }

    /// How the feature at this position of `state` is written.
    pub fn reading(&self, at: usize, state: &[Value]) -> Reading {
        let Feature { kind, place, .. } = &self.features[at];
        if kind.is_array() && !state[at].is_null() {
            return Reading::Array(Numbers(kind.numbers(place.of(state)).into()));
        }
        kind.reading(state[at])
    }

    /// The observed features whose values the team hears, in the order of `spoken`.
    pub fn subjects(&self) -> impl Iterator<Item = &Feature> {
        self.spoken.iter().map(|&spoken| &self.features[self.subject(spoken).index()])
    }

    /// Whether the role has a heard feature.
    pub fn hears(&self) -> bool {
        self.features.last().is_some_and(|last| matches!(last.source, Source::Heard { .. }))
    }

    /// The actions that a list of `allowed` ones leaves out.
    pub fn left_out(&self, allowed: &[String]) -> Result<ActionSet, Misfit> {
        // Each name is looked up once, however often a long list repeats it.
        let (mut seen, is_long) = (HashSet::default(), allowed.len() > self.actions.len());
        let allowed = allowed.iter().filter(|name| !is_long || seen.insert(*name));
        let allowed = allowed.map(|name| self.action_named(name));
        let allowed: ActionSet = allowed.collect::<Result<_, _>>()?;
        Ok(self.action_ids().filter(|&action| !allowed.contains(action)).collect())
    }

    /// The actions that a robot's own list of `allowed` ones bars: never a message, nor
    /// `while_waiting`.
    pub fn masked(&self, allowed: &[String]) -> Result<ActionSet, Misfit> {
        let can_bar = |id: &ActionId| *id != self.while_waiting && !self.action(*id).is_message();
        Ok(self.left_out(allowed)?.iter().filter(can_bar).collect())
    }

    /// The names of the actions that may be done in `state`.
    pub fn allowed(&self, state: &[Value], barred: &ActionSet) -> Vec<String> {
        let allowed = self.action_ids().filter(|&action| self.allows(action, state, barred));
        allowed.map(|action| self.action(action).name.clone()).collect()
    }

    /// Whose policy is meant: `robot` is needed exactly when each robot has its own.
    pub fn owner(&self, robot: Option<&str>) -> Result<Option<Name>, Misfit> {
        let cause = match (self.policy, robot) {
            (Scope::Role, None) => return Ok(None),
            (Scope::Own, Some(robot)) => match check_name(robot) {
                Ok(()) => return Ok(Some(robot.into())),
                Err(cause) => cause,
            },
            (Scope::Role, Some(_)) => "leave it out, because the role's robots pool lessons".into(),
            (Scope::Own, None) => "it is needed, because each robot has its own policy".into(),
        };
        Err(Misfit(format!("`robot`: {cause}")))
    }
}

//! A rule, as teachers write it.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Reading, Revision};

/// "Whenever this holds, do that action", or "never do those", by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Made by the sender, so that a retry is harmless.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Uuid>,
    /// May be left out if the task has one role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// The one robot that it is for, in a role with `policy = "own"`. By default, all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub robot: Option<String>,
    /// All of these must hold.
    pub when: Vec<Condition>,
    /// What to do there. A rule has either this or `never`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Actions that are as good as `action`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// What no robot may do there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never: Vec<String>,
    /// The bool and choice values that it covers without naming them. By default, those that
    /// lessons, other rules and its question have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub met: Option<IndexMap<String, Vec<Reading>>>,
    /// The rule that it goes before. By default it goes last, or in the place of one it replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Uuid>,
    /// Rules that this takes the place of.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "ids")]
    pub replaces: Vec<Uuid>,
    /// The question that it was written for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The rule in words. Set by the hub, like the fields that follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sentence: Option<String>,
    /// Its place in the log.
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
}

/// What must be true of one feature.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The feature's name.
    pub feature: String,
    /// For a scan, the wedge whose nearest reading is the number. It goes anticlockwise from the
    /// first angle to the second. By default it is the whole scan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<f64>>)]
    pub degrees: Option<[f64; 2]>,
    /// A number is at least this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<f64>,
    /// A number is less than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
    /// A number is less than the first of these, or at least the second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<f64>>)]
    pub outside: Option<[f64; 2]>,
    /// A bool or a choice has this value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is: Option<Reading>,
    /// A bool or a choice has one of these values.
    #[serde(default, skip_serializing_if = "Option::is_none", rename = "in")]
    pub among: Option<Vec<Reading>>,
    /// Whether it also holds while the feature is unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub or_unknown: bool,
}

/// An entry of the log about rules. A rule is undone as a lesson is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleChange {
    /// Adds a rule, which has its id and its `met`.
    Add(Box<Rule>),
    /// Gives a rule another place in its role's order.
    Move {
        /// The rule.
        id: Uuid,
        /// The rule that it goes before. Without one, it goes last.
        before: Option<Uuid>,
    },
}

impl RuleChange {
    /// Whether it adds a rule that chooses an action, after all others.
    pub(crate) fn only_appends(&self) -> bool {
        let Self::Add(rule) = self else { return false };
        rule.never.is_empty() && rule.before.is_none() && rule.replaces.is_empty()
    }
}

impl Rule {
    /// What the rule says, without what belongs to one log: its id, its place and its history.
    pub fn content(&self) -> Self {
        Self {
            role: self.role.clone(),
            robot: self.robot.clone(),
            when: self.when.clone(),
            action: self.action.clone(),
            also: self.also.clone(),
            never: self.never.clone(),
            met: self.met.clone(),
            ..Self::default()
        }
    }
}

/// Most rules replace only one other, so a lone id may stand for the list.
fn ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Uuid>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of rules' ids")]
    enum Ids {
        Several(Vec<Uuid>),
        One(Uuid),
    }
    Ok(match Ids::deserialize(deserializer)? {
        Ids::Several(ids) => ids,
        Ids::One(id) => vec![id],
    })
}

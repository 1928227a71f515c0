//! A rule, as stored.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::Reading;
use tutela_core::rules::{Condition, Rule, RuleChange};
use uuid::Uuid;

use super::Storable;
use super::lesson::StoredReading;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredRuleChange {
    Add(Box<StoredRule>),
    Move { id: Uuid, before: Option<Uuid> },
}

#[derive(Serialize, Deserialize)]
pub struct StoredRule {
    id: Option<Uuid>,
    role: Option<String>,
    robot: Option<String>,
    when: Vec<StoredCondition>,
    action: Option<String>,
    also: Vec<String>,
    never: Vec<String>,
    met: Option<IndexMap<String, Vec<Option<StoredReading>>>>,
    before: Option<Uuid>,
    replaces: Vec<Uuid>,
    import: Option<Uuid>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredCondition {
    feature: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    degrees: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    below: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outside: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    is: Option<StoredReading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    among: Option<Vec<Option<StoredReading>>>,
    or_unknown: bool,
}

impl Storable for RuleChange {
    type Stored = StoredRuleChange;

    fn to_stored(&self) -> StoredRuleChange {
        match self {
            Self::Add(rule) => StoredRuleChange::Add(Box::new(rule.to_stored())),
            Self::Move { id, before } => StoredRuleChange::Move { id: *id, before: *before },
        }
    }

    fn from_stored(stored: StoredRuleChange) -> Self {
        match stored {
            StoredRuleChange::Add(rule) => Self::Add(Box::new(Rule::from_stored(*rule))),
            StoredRuleChange::Move { id, before } => Self::Move { id, before },
        }
    }
}

impl Storable for Rule {
    type Stored = StoredRule;

    fn to_stored(&self) -> StoredRule {
        let Self {
            id,
            role,
            robot,
            when,
            action,
            also,
            never,
            met,
            before,
            replaces,
            import,
            // No entry has these: they are of a request, or of a listing.
            question: _,
            sentence: _,
            revision: _,
            teacher: _,
            at: _,
        } = self;
        let store =
            |(feature, values): (&String, &Vec<Reading>)| (feature.clone(), values.to_stored());
        StoredRule {
            id: *id,
            role: role.clone(),
            robot: robot.clone(),
            when: when.to_stored(),
            action: action.clone(),
            also: also.clone(),
            never: never.clone(),
            met: met.as_ref().map(|met| met.iter().map(store).collect()),
            before: *before,
            replaces: replaces.clone(),
            import: *import,
        }
    }

    fn from_stored(stored: StoredRule) -> Self {
        let read = |(feature, values)| (feature, Vec::<Reading>::from_stored(values));
        Self {
            id: stored.id,
            role: stored.role,
            robot: stored.robot,
            when: Vec::from_stored(stored.when),
            action: stored.action,
            also: stored.also,
            never: stored.never,
            met: stored.met.map(|met| met.into_iter().map(read).collect()),
            before: stored.before,
            replaces: stored.replaces,
            import: stored.import,
            ..Self::default()
        }
    }
}

impl Storable for Condition {
    type Stored = StoredCondition;

    fn to_stored(&self) -> StoredCondition {
        let Self { feature, degrees, from, below, outside, is, among, or_unknown } = self;
        StoredCondition {
            feature: feature.clone(),
            degrees: *degrees,
            from: *from,
            below: *below,
            outside: *outside,
            is: is.as_ref().and_then(Reading::to_stored),
            among: among.as_ref().map(Vec::to_stored),
            or_unknown: *or_unknown,
        }
    }

    fn from_stored(stored: StoredCondition) -> Self {
        Self {
            feature: stored.feature,
            degrees: stored.degrees,
            from: stored.from,
            below: stored.below,
            outside: stored.outside,
            is: stored.is.map(|value| Reading::from_stored(Some(value))),
            among: stored.among.map(Vec::from_stored),
            or_unknown: stored.or_unknown,
        }
    }
}

//! A rule in words.

use super::{Condition, Rule};
use crate::Reading;
use crate::task::{Kind, Role, Scan};

/// A rule of `role` as one sentence, such as "Whenever front is below 0.5 m, do spin."
pub fn sentence(rule: &Rule, role: &Role) -> String {
    let clauses = Vec::from_iter(rule.when.iter().map(|condition| clause(condition, role)));
    let opening = match (&rule.robot, clauses.is_empty()) {
        (None, true) => "In any state".to_owned(),
        (None, false) => "Whenever ".to_owned(),
        (Some(robot), true) => format!("For {robot}: in any state"),
        (Some(robot), false) => format!("For {robot}: whenever "),
    };
    let order = match &rule.action {
        Some(action) if rule.also.is_empty() => format!("do {action}"),
        Some(action) => format!("do {action} (or {})", rule.also.join(" or ")),
        None => format!("never do {}", rule.never.join(" or ")),
    };
    format!("{opening}{}, {order}.", clauses.join(" and "))
}

fn clause(condition: &Condition, role: &Role) -> String {
    let Condition { feature, degrees, from, below, outside, is, among, or_unknown } = condition;
    let kind = role.find_feature(feature).map(|id| &role.features[id.index()].kind);
    let unit = match kind {
        Some(Kind::Number { unit: Some(unit), .. } | Kind::Scan(Scan { unit: Some(unit), .. })) => {
            if unit == "°" {
                unit.clone()
            } else {
                format!(" {unit}")
            }
        }
        _ => String::new(),
    };
    let values = Vec::from_iter(is.iter().chain(among.iter().flatten()).map(word));
    let claim = match (from, below, outside) {
        (Some(from), Some(below), _) => format!("at least {from}{unit} and below {below}{unit}"),
        (Some(from), None, _) => format!("at least {from}{unit}"),
        (None, Some(below), _) => format!("below {below}{unit}"),
        (None, None, Some([from, below])) => {
            format!("below {from}{unit} or at least {below}{unit}")
        }
        _ if values.is_empty() => return format!("{feature} is anything, even unknown"),
        _ => values.join(" or "),
    };
    let subject = match (kind, degrees) {
        (_, Some([from, to])) => format!("the nearest in {feature} from {from}° to {to}°"),
        (Some(Kind::Scan(_)), None) => format!("the nearest in {feature}"),
        _ => feature.clone(),
    };
    format!("{subject} is {claim}{}", if *or_unknown { " (or unknown)" } else { "" })
}

fn word(value: &Reading) -> String {
    match value {
        Reading::Text(text) => text.clone(),
        other => other.to_string(),
    }
}

//! Reads what a role observes, shares, sends and hears.

use super::node::{Node, Parsed};
use super::{Action, ArrayPlace, Combine, Feature, FeatureId, Kind, Role, Source, parse_arrays};
use crate::Value;
use crate::limits::{MAX_ACTIONS, MAX_CHOICES, MAX_FEATURES};
use crate::name::unknown;

pub(super) fn observed(role: &Node) -> Parsed<Vec<Feature>> {
    let nodes = role.entries_of("observes")?;
    role.at_most(nodes.len(), MAX_FEATURES, "features")?;
    nodes.iter().map(|node| feature(node, kind(node)?, Source::Observed)).collect()
}

fn feature(node: &Node, kind: Kind, source: Source) -> Parsed<Feature> {
    let before = node.maybe("before", |before| value(before, &kind))?;
    Ok(Feature {
        name: node.key.into(),
        kind,
        place: ArrayPlace::default(),
        source,
        before,
        help: None,
    })
}

fn value(node: &Node, kind: &Kind) -> Parsed<Value> {
    if kind.is_array() && node.text().ok().is_none_or(|text| text != "nan") {
        return Err(node.error(format!("older lessons have no {}, so write \"nan\"", kind.word())));
    }
    kind.value(&node.reading()?).map_err(|cause| node.error(cause))
}

fn kind(node: &Node) -> Parsed<Kind> {
    type Reader = fn(&Node) -> Parsed<Kind>;
    let readers: [(&str, Reader); 5] = [
        ("bool", |node| node.only(&["type", "before"]).map(|()| Kind::Bool)),
        ("choice", choice_kind),
        ("number", number_kind),
        ("scan", parse_arrays::scan),
        ("vector", parse_arrays::vector),
    ];
    if node.is_table() {
        if node.get("type").is_none() {
            node.only(&[
                "type",
                "values",
                "min",
                "max",
                "unit",
                "tolerance",
                "before",
                "beams",
                "length",
            ])?;
        }
        return node.need("type")?.word(&readers)?(node);
    }
    let plain = [
        ("bool", Ok(Kind::Bool)),
        ("choice", Err("a choice lists its values: { type = \"choice\", values = [...] }")),
        ("number", Ok(Kind::NUMBER)),
        ("scan", Err("a scan says how many beams it has: { type = \"scan\", beams = 360 }")),
        ("vector", Err("a vector says how long it is: { type = \"vector\", length = 384 }")),
    ];
    node.word(&plain)?.map_err(|advice| node.error(advice))
}

fn choice_kind(node: &Node) -> Parsed<Kind> {
    node.only(&["type", "values", "before"])?;
    let values = node.need("values")?.names(MAX_CHOICES)?;
    if values.is_empty() {
        return Err(node.error("a choice needs at least one value"));
    }
    Ok(Kind::Choice { values: values.iter().map(|value| value.key.into()).collect() })
}

fn number_kind(node: &Node) -> Parsed<Kind> {
    node.only(&["type", "min", "max", "unit", "tolerance", "before"])?;
    let (min, max) = (node.maybe("min", Node::number)?, node.maybe("max", Node::number)?);
    if let Some((min, max)) = min.zip(max).filter(|(min, max)| min > max) {
        return Err(node.error(format!("`min` ({min}) is above `max` ({max})")));
    }
    let tolerance = node.maybe("tolerance", Node::number)?.unwrap_or(0.0);
    if tolerance < 0.0 {
        return Err(node.need("tolerance")?.error("cannot be negative"));
    }
    Ok(Kind::Number { min, max, unit: node.maybe("unit", Node::text)?, tolerance })
}

fn observed_id(node: &Node, name: &str, role: &Role) -> Parsed<FeatureId> {
    let names = role.features[..role.observed].iter().map(|feature| feature.name.as_str());
    let found = role.find_feature(name).filter(|id| id.index() < role.observed);
    let id = found.ok_or_else(|| node.error(unknown("observed feature", name, names)))?;
    let kind = &role.features[id.index()].kind;
    if kind.is_array() {
        let advice = "share a number or a bool that is worked out from it";
        return Err(node.error(format!("teammates cannot hear a {}; {advice}", kind.word())));
    }
    Ok(id)
}

pub(super) fn add_shares(node: &Node, role: &mut Role) -> Parsed<()> {
    for name in node.maybe("shares", |list| list.names(MAX_FEATURES))?.unwrap_or_default() {
        role.spoken.push(observed_id(&name, name.key, role)?);
    }
    Ok(())
}

pub(super) fn add_messages(node: &Node, role: &mut Role) -> Parsed<()> {
    let messages = node.entries_of("messages")?;
    node.at_most(role.actions.len() + messages.len(), MAX_ACTIONS, "actions and messages")?;
    for message in messages {
        if role.find_action(message.key).is_some() {
            return Err(message.error("a message is an action already; remove it from `actions`"));
        }
        let parts = message.entries()?;
        if parts.is_empty() {
            return Err(message.error("a message sends a feature or more: { empty = false }"));
        }
        let sends = parts.iter().map(|part| add_sent(part, role)).collect::<Parsed<_>>()?;
        role.actions.push(Action { name: message.key.into(), sends, help: None });
    }
    Ok(())
}

/// The `sent_` feature for one part of a message. Messages that send the same feature share it.
fn add_sent(part: &Node, role: &mut Role) -> Parsed<FeatureId> {
    let of = observed_id(part, part.key, role)?;
    if role.spoken.contains(&of) {
        return Err(part.error("this feature is shared already, so no message need send it"));
    }
    let kind = role.features[of.index()].kind.clone();
    let initial = value(part, &kind)?;
    let (name, source) = (format!("sent_{}", part.key), Source::Sent { of, initial });
    if let Some(id) = role.find_feature(&name) {
        return match role.features[id.index()].source {
            same if same == source => Ok(id),
            Source::Sent { .. } => Err(part.error("another message starts it at another value")),
            _ => Err(part.error(format!("this adds the feature `{name}`, which exists already"))),
        };
    }
    let id = FeatureId(role.features.len() as u16);
    let place = ArrayPlace::default();
    role.features.push(Feature { name, kind, place, source, before: Some(initial), help: None });
    role.spoken.push(id);
    Ok(id)
}

/// Each heard feature repeats the choices or unit of its subject, which come out of `room`.
pub(super) fn heard(
    node: &Node,
    listener: &Role,
    roles: &[Role],
    room: &mut usize,
) -> Parsed<Vec<Feature>> {
    let nodes = node.entries_of("hears")?;
    node.at_most(nodes.len(), MAX_FEATURES, "features")?;
    let within_room = |node: &Node| {
        let feature = heard_feature(node, listener, roles)?;
        let bytes = match &feature.kind {
            Kind::Bool | Kind::Scan(_) | Kind::Vector { .. } => 0,
            Kind::Choice { values } => values.iter().map(|it| it.len() + size_of::<String>()).sum(),
            Kind::Number { unit, .. } => unit.as_ref().map_or(0, String::len),
        };
        let too_many = || node.error("the choices of heard features are over the limit of 16 MiB");
        *room = room.checked_sub(bytes).ok_or_else(too_many)?;
        Ok(feature)
    };
    nodes.iter().map(within_room).collect()
}

fn heard_feature(node: &Node, listener: &Role, roles: &[Role]) -> Parsed<Feature> {
    node.only(&["role", "feature", "combine", "before"])?;
    if listener.find_feature(node.key).is_some() {
        return Err(node.error("the role has a feature of this name already"));
    }
    let (role, subject) = (node.need("role")?.name()?, node.need("feature")?.name()?);
    let speaker = roles.iter().find(|speaker| speaker.name == role).ok_or_else(|| {
        node.error(unknown("role", role, roles.iter().map(|role| role.name.as_str())))
    })?;
    let id = observed_id(node, subject, speaker)?;
    let spoken = speaker.spoken.iter().position(|&spoken| speaker.subject(spoken) == id);
    let spoken = spoken.ok_or_else(|| {
        node.error(format!("role `{role}` neither shares `{subject}` nor sends it in a message"))
    })?;
    let kind = &speaker.features[id.index()].kind;
    let combine = combine(node, kind)?;
    let counted = *kind == Kind::Bool && matches!(combine, Combine::Count | Combine::Mean);
    let kind = if counted { Kind::NUMBER } else { kind.clone() };
    feature(node, kind, Source::Heard { role: speaker.id, spoken, combine })
}

fn combine(node: &Node, kind: &Kind) -> Parsed<Combine> {
    use Combine::{All, Any, Count, Max, Mean, Min, Same};
    let (words, default): (&[(&str, Combine)], _) = match kind {
        Kind::Bool => (&[("any", Any), ("all", All), ("count", Count), ("mean", Mean)], Some(Any)),
        Kind::Choice { .. } => (&[("same", Same)], Some(Same)),
        Kind::Number { .. } | Kind::Scan(_) | Kind::Vector { .. } => {
            (&[("min", Min), ("max", Max), ("mean", Mean)], None)
        }
    };
    node.maybe("combine", |word| word.word(words))?.or(default).ok_or_else(|| {
        node.error("say how several teammates' numbers `combine`: \"min\", \"max\" or \"mean\"")
    })
}

//! Reads a role's `ros` table.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::node::{Node, Parsed};
use super::ros::{FeatureSource, Publication, RosMapping, Subscription};
use super::{Feature, Kind, Role};
use crate::name::unknown;

const SCAN: &str = "sensor_msgs/msg/LaserScan";
const RANGE: &str = "sensor_msgs/msg/Range";
const IMAGES: [&str; 2] = ["sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"];
const VELOCITIES: [&str; 2] = ["geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"];
const MAX_MESSAGE_DEPTH: usize = 16;
const SUBSCRIPTION_KEYS: [&str; 4] = ["topic", "type", "stale_after_ms", "latched"];

pub(super) fn mapping(node: &Node, role: &Role) -> Parsed<RosMapping> {
    node.only(&["rate_hz", "stale_after_ms", "picture", "observes", "publishes"])?;
    let stale_after_ms = node.maybe("stale_after_ms", Node::count)?.unwrap_or(500);
    let observes = sources(node, role, stale_after_ms)?;
    let named_picture = node.maybe("picture", |picture| {
        picture.only(&SUBSCRIPTION_KEYS)?;
        camera(picture, stale_after_ms)
    })?;
    let embedded = observes.values().find(|source| source.model.is_some());
    let mapping = RosMapping {
        rate_hz: node.maybe("rate_hz", |rate| rate.within(1.0..=200.0))?.unwrap_or(10.0),
        stale_after_ms,
        picture: named_picture.or_else(|| embedded.map(|source| source.subscription.clone())),
        observes,
        publishes: publications(node, role)?,
    };
    one_type_a_topic(node, &mapping)?;
    Ok(mapping)
}

fn sources(node: &Node, role: &Role, stale_ms: u32) -> Parsed<IndexMap<String, FeatureSource>> {
    let observed = &role.features[..role.observed];
    let names = || observed.iter().map(|feature| feature.name.as_str());
    let mut sources = IndexMap::new();
    for entry in node.entries_of("observes")? {
        let feature = observed.iter().find(|feature| feature.name == entry.key);
        let feature =
            feature.ok_or_else(|| entry.error(unknown("observed feature", entry.key, names())))?;
        sources.insert(feature.name.clone(), source(&entry, feature, stale_ms)?);
    }
    match names().find(|name| !sources.contains_key(*name)) {
        Some(name) => Err(node.error(format!("feature `{name}` needs a topic under `observes`"))),
        None => Ok(sources),
    }
}

fn source(node: &Node, feature: &Feature, stale_ms: u32) -> Parsed<FeatureSource> {
    let is_scan = matches!(feature.kind, Kind::Scan(_));
    let is_embedded = node.get("model").is_some();
    let own_keys: &[&str] = match feature.kind {
        Kind::Bool | Kind::Number { .. } => &["field", "no_return"],
        Kind::Choice { .. } => &["field", "values"],
        Kind::Scan(_) => &["field", "no_return", "yaw_deg"],
        Kind::Vector { .. } if is_embedded => &["model"],
        Kind::Vector { .. } => &["field", "model"],
    };
    node.only(&[&SUBSCRIPTION_KEYS[..], own_keys].concat())?;
    let subscription = if is_embedded {
        camera(node, stale_ms)?
    } else {
        subscription(node, is_scan.then_some(SCAN), stale_ms)?
    };
    let message_type = subscription.message_type.as_str();
    for (key, types) in [("no_return", &[SCAN, RANGE][..]), ("yaw_deg", &[SCAN])] {
        if let Some(stray) = node.get(key).filter(|_| !types.contains(&message_type)) {
            return Err(stray.error(format!("this is only for {}", types.join(" and "))));
        }
    }
    let field = match (node.get("field"), message_type) {
        _ if is_embedded => None,
        (None, SCAN) if is_scan => Some("ranges".into()),
        (None, RANGE) => Some("range".into()),
        _ => Some(field(&node.need("field")?)?),
    };
    Ok(FeatureSource {
        field,
        model: node.maybe("model", Node::text)?,
        values: choices(node, &feature.kind)?,
        no_return: node.maybe("no_return", Node::number)?,
        yaw_deg: node.maybe("yaw_deg", |yaw| yaw.within(-360.0..=360.0))?.unwrap_or(0.0),
        subscription,
    })
}

/// By default, the field holds the name of the value.
fn choices(node: &Node, kind: &Kind) -> Parsed<IndexMap<String, Json>> {
    let Kind::Choice { values } = kind else { return Ok(IndexMap::new()) };
    let mut choices: IndexMap<_, _> =
        values.iter().map(|name| (name.clone(), Json::from(name.as_str()))).collect();
    for entry in node.entries_of("values")? {
        let stray = || entry.error(unknown("value", entry.key, values.iter().map(String::as_str)));
        *choices.get_mut(entry.key).ok_or_else(stray)? = entry.json(0)?;
    }
    Ok(choices)
}

fn camera(node: &Node, stale_ms: u32) -> Parsed<Subscription> {
    let camera = subscription(node, Some(IMAGES[0]), stale_ms)?;
    if !IMAGES.contains(&camera.message_type.as_str()) {
        return Err(node.need("type")?.error(format!("a picture is a {}", IMAGES.join(" or a "))));
    }
    Ok(camera)
}

fn subscription(node: &Node, usual_type: Option<&str>, stale_ms: u32) -> Parsed<Subscription> {
    let named = node.need("topic")?;
    Ok(Subscription {
        topic: topic(&named, named.name()?)?,
        message_type: match usual_type.filter(|_| node.get("type").is_none()) {
            Some(usual) => usual.into(),
            None => message_type(&node.need("type")?)?,
        },
        stale_after_ms: node.maybe("stale_after_ms", Node::count)?.unwrap_or(stale_ms),
        latched: node.maybe("latched", Node::flag)?.unwrap_or(false),
    })
}

fn publications(node: &Node, role: &Role) -> Parsed<IndexMap<String, Publication>> {
    let table = node.need("publishes")?;
    let mut all = IndexMap::new();
    for entry in table.entries()? {
        all.insert(topic(&entry, entry.key)?, publication(&entry, role)?);
    }
    if all.values().filter(|publication| publication.joystick.is_some()).count() > 1 {
        return Err(table.error("only one topic may have a `joystick`"));
    }
    let is_published = |name: &str| all.values().any(|topic| topic.actions.contains_key(name));
    match own_actions(role).find(|name| !is_published(name)) {
        Some(name) => Err(table.error(format!("action `{name}` needs a message on some topic"))),
        None => Ok(all),
    }
}

fn publication(node: &Node, role: &Role) -> Parsed<Publication> {
    node.only(&["type", "repeat", "joystick", "actions"])?;
    let message_type = message_type(&node.need("type")?)?;
    let mut actions = IndexMap::new();
    for entry in node.need("actions")?.entries()? {
        if !own_actions(role).any(|name| name == entry.key) {
            return Err(entry.error(unknown("action", entry.key, own_actions(role))));
        }
        if !entry.is_table() {
            return Err(entry.error("give the message's fields, such as { linear.x = 0.2 }"));
        }
        actions.insert(entry.key.to_owned(), entry.json(MAX_MESSAGE_DEPTH)?);
    }
    let waiting = &role.action(role.while_waiting).name;
    if VELOCITIES.contains(&message_type.as_str()) && !actions.contains_key(waiting) {
        return Err(node.error(format!("`{waiting}` needs a message here, to stop the robot")));
    }
    Ok(Publication {
        message_type,
        repeat: node.maybe("repeat", Node::flag)?.unwrap_or(true),
        joystick: node.maybe("joystick", |named| topic(named, named.name()?))?,
        actions,
    })
}

fn own_actions(role: &Role) -> impl Iterator<Item = &str> {
    role.actions.iter().filter(|action| !action.is_message()).map(|action| action.name.as_str())
}

fn one_type_a_topic(node: &Node, mapping: &RosMapping) -> Parsed<()> {
    let sources = mapping.observes.values().map(|source| &source.subscription);
    let mut uses: Vec<_> =
        sources.chain(&mapping.picture).map(|read| (&read.topic, &read.message_type)).collect();
    for (topic, publication) in &mapping.publishes {
        let topics = publication.joystick.iter().chain([topic]);
        uses.extend(topics.map(|topic| (topic, &publication.message_type)));
    }
    let mut types = IndexMap::new();
    for (topic, this) in uses {
        let first = *types.entry(topic).or_insert(this);
        if first != this {
            return Err(node.error(format!("topic `{topic}` is both a {first} and a {this}")));
        }
    }
    Ok(())
}

fn topic(node: &Node, name: &str) -> Parsed<String> {
    if !name.strip_prefix('/').unwrap_or(name).split('/').all(is_identifier) {
        return Err(node.error(format!("`{name}` is not a topic, such as `scan` or `/base/odom`")));
    }
    Ok(name.into())
}

fn message_type(node: &Node) -> Parsed<String> {
    let text = node.name()?;
    match text.split('/').collect::<Vec<_>>()[..] {
        [package, name] | [package, "msg", name]
            if is_identifier(package) && is_identifier(name) =>
        {
            Ok(format!("{package}/msg/{name}"))
        }
        _ => Err(node.error(format!("`{text}` is not a message type, such as `{RANGE}`"))),
    }
}

fn field(node: &Node) -> Parsed<String> {
    let path = node.name()?;
    let is_step = |step: &str| match step.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((name, index)) => is_identifier(name) && index.parse::<u32>().is_ok(),
        None => is_identifier(step),
    };
    if !path.split('.').all(is_step) {
        return Err(node.error(format!("`{path}` is not a field, such as `linear.x` or `axes[1]`")));
    }
    Ok(path.into())
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

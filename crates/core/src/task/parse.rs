//! Reads a task file's top level and each role's actions and settings.

use std::str::FromStr;

use indexmap::IndexMap;
use toml::de::{DeTable, DeValue};

use super::node::{Node, Parsed};
use super::{Action, Checks, Learner, QSettings, Role, RoleId, Scope, Task, TaskError, parse_ros};
use super::{parse_arrays as arrays, parse_features as features, parse_practice as practice};
use crate::limits::{MAX_ACTIONS, MAX_FEATURES, MAX_HEARD_BYTES, MAX_INPUT_BYTES, MAX_ROLES};
use crate::name::unknown;
use crate::{ActionId, Reading};

const ROLE_KEYS: &[&str] = &[
    "actions",
    "ask_after_failures",
    "checks",
    "description",
    "hears",
    "help",
    "learner",
    "messages",
    "observes",
    "one_threshold",
    "policy",
    "q",
    "retired",
    "rewards",
    "ros",
    "shares",
    "sure_above",
    "max_error",
    "while_waiting",
];

impl FromStr for Task {
    type Err = TaskError;

    fn from_str(source: &str) -> Parsed<Self> {
        if source.len() > MAX_INPUT_BYTES {
            let message = "a task file is over the limit of 1 MiB".into();
            return Err(TaskError::at(source, MAX_INPUT_BYTES, message));
        }
        let table = DeTable::parse(source).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            TaskError::at(source, offset, format!("not valid TOML: {}", error.message()))
        })?;
        task(&Node::root(source, &DeValue::Table(table.into_inner())), source)
    }
}

fn task(root: &Node, source: &str) -> Parsed<Task> {
    root.only(&["name", "description", "silent_after_ms", "roles"])?;
    let name = root.need("name")?.name()?.into();
    let nodes = root.entries_of("roles")?;
    root.at_most(nodes.len(), MAX_ROLES, "roles")?;
    if nodes.is_empty() {
        return Err(root.error("a task needs at least one role, such as [roles.robot]"));
    }
    let ids = (0..).map(RoleId);
    let mut roles = nodes.iter().zip(ids).map(own_part).collect::<Parsed<Vec<_>>>()?;
    let mut room = MAX_HEARD_BYTES;
    // A role may hear one that comes later in the file.
    for (index, node) in nodes.iter().enumerate() {
        let heard = features::heard(node, &roles[index], &roles, &mut room)?;
        roles[index].features.extend(heard);
        finish(node, &mut roles[index])?;
    }
    let mut ros = IndexMap::new();
    for (node, role) in nodes.iter().zip(&roles) {
        if let Some(table) = node.get("ros") {
            ros.insert(role.name.clone(), parse_ros::mapping(&table, role)?);
        }
    }
    Ok(Task {
        name,
        description: root.maybe("description", Node::text)?,
        silent_after_ms: root.maybe("silent_after_ms", Node::count)?.unwrap_or(2000).into(),
        roles,
        ros,
        source: source.into(),
    })
}

/// Everything about a role that does not depend on other roles.
fn own_part((node, id): (&Node, RoleId)) -> Parsed<Role> {
    node.only(ROLE_KEYS)?;
    let names = node.need("actions")?.names(MAX_ACTIONS)?;
    if names.is_empty() {
        return Err(node.need("actions")?.error("a role needs at least one action"));
    }
    let action = |name: &Node| Action { name: name.key.into(), sends: Vec::new(), help: None };
    let mut observed = features::observed(node)?;
    let scopes = [("role", Scope::Role), ("own", Scope::Own)];
    let mut role = Role {
        id,
        name: node.key.into(),
        description: node.maybe("description", Node::text)?,
        observed: observed.len(),
        array_values: arrays::place(node, &mut observed)?,
        features: observed,
        spoken: Vec::new(),
        retired: Vec::new(),
        actions: names.iter().map(action).collect(),
        while_waiting: ActionId(0),
        policy: node.maybe("policy", |node| node.word(&scopes))?.unwrap_or(Scope::Role),
        learner: Learner::Table,
        checks: node.maybe("checks", checks)?.unwrap_or(Checks::Auto),
        max_error: node.maybe("max_error", Node::share)?.unwrap_or(0.05) as f32,
        sure_above: node.maybe("sure_above", Node::share)?.unwrap_or(0.8) as f32,
        one_threshold: node.maybe("one_threshold", Node::flag)?.unwrap_or(false),
        ask_after_failures: node.maybe("ask_after_failures", Node::count)?.unwrap_or(3),
        rewards: Vec::new(),
        q: QSettings::default(),
    };
    let waiting = node.need("while_waiting")?;
    role.while_waiting = role.action_named(waiting.name()?).map_err(|why| waiting.error(why.0))?;
    features::add_shares(node, &mut role)?;
    features::add_messages(node, &mut role)?;
    Ok(role)
}

fn checks(node: &Node) -> Parsed<Checks> {
    match node.reading()? {
        Reading::Text(word) if word == "auto" => Ok(Checks::Auto),
        Reading::Number(_) => node.share().map(Checks::Share),
        _ => Err(node.error("must be \"auto\", or a share from 0 to 1 without quotes")),
    }
}

/// The parts that need the whole list of features.
fn finish(node: &Node, role: &mut Role) -> Parsed<()> {
    node.at_most(role.features.len(), MAX_FEATURES, "features")?;
    if role.features.is_empty() {
        return Err(node.error("a role needs at least one feature under `observes`"));
    }
    for name in node.maybe("retired", |list| list.names(MAX_FEATURES))?.unwrap_or_default() {
        if role.find_feature(name.key).is_some() {
            return Err(name.error(format!("`{}` is retired, so remove the feature", name.key)));
        }
        role.retired.push(name.key.into());
    }
    for help in node.entries_of("help")? {
        add_help(&help, role)?;
    }
    let learners = [
        ("auto", None),
        ("table", Some(Learner::Table)),
        ("forest", Some(Learner::Forest)),
        ("mixture", Some(Learner::Mixture)),
        ("q", Some(Learner::Q)),
    ];
    let continuous = role.features.iter().any(|feature| feature.kind.levels().is_none());
    let auto = if continuous { Learner::Forest } else { Learner::Table };
    role.learner = node.maybe("learner", |node| node.word(&learners))?.flatten().unwrap_or(auto);
    practice::add(node, role)
}

fn add_help(help: &Node, role: &mut Role) -> Parsed<()> {
    let (action, feature) = (role.find_action(help.key), role.find_feature(help.key));
    if action.is_none() && feature.is_none() {
        let actions = role.actions.iter().map(|action| action.name.as_str());
        let features = role.features.iter().map(|feature| feature.name.as_str());
        return Err(help.error(unknown("action or feature", help.key, actions.chain(features))));
    }
    if let Some(action) = action {
        role.actions[action.index()].help = Some(help.text()?);
    }
    if let Some(feature) = feature {
        role.features[feature.index()].help = Some(help.text()?);
    }
    Ok(())
}

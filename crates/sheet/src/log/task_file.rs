//! Writes the task that a log implies.

use toml_writer::{ToTomlKey, ToTomlValue};

use crate::column_type::Extent;

/// What a log shows of a feature.
pub(super) enum Inferred {
    Bool,
    /// A number, since the robot that wrote 0 and 1 will send those, and not `true`.
    ZeroOrOne,
    Choice(Vec<String>),
    Number(Extent),
    Scan {
        beams: usize,
        degrees: Option<(f64, f64)>,
        extent: Extent,
    },
    Vector(usize),
}

/// A task file named `name`, with one role, `robot`.
pub(super) fn text(
    name: &str,
    features: &[(String, Inferred)],
    actions: &[String],
    while_waiting: &str,
) -> String {
    let observes: String = features.iter().map(observation).collect();
    // Flags are learned as bools are: exactly, and with no guess about an untaught combination.
    let kinds = || features.iter().map(|(_, kind)| kind);
    let are_flags = kinds().any(|kind| matches!(kind, Inferred::ZeroOrOne))
        && kinds()
            .all(|kind| matches!(kind, Inferred::Bool | Inferred::ZeroOrOne | Inferred::Choice(_)));
    format!(
        "name = {name}\n\n\
         [roles.robot]\n\
         actions = {actions}\n\
         # What the robot does while it asks or is paused. Its program must make this safe.\n\
         while_waiting = {while_waiting}\n{learner}\n\
         [roles.robot.observes]\n\
         {observes}",
        name = name.to_toml_value(),
        actions = actions.to_toml_value(),
        while_waiting = while_waiting.to_toml_value(),
        learner = if are_flags { "learner = \"table\"\n" } else { "" },
    )
}

fn observation((name, kind): &(String, Inferred)) -> String {
    let setting = |key, value: Option<f64>| {
        value.map(|value| format!(", {key} = {}", value.to_toml_value())).unwrap_or_default()
    };
    let bounds = |extent: &Extent| setting("min", extent.min()) + &setting("max", extent.max());
    let (word, settings) = match kind {
        Inferred::Bool => ("bool", String::new()),
        Inferred::ZeroOrOne => ("number", ", min = 0, max = 1".into()),
        Inferred::Choice(values) => ("choice", format!(", values = {}", values.to_toml_value())),
        Inferred::Number(extent) => ("number", bounds(extent)),
        Inferred::Scan { beams, degrees, extent } => {
            let (from, to) = degrees.unzip();
            let (angles, max) =
                (setting("from_deg", from) + &setting("to_deg", to), setting("max", extent.max()));
            ("scan", format!(", beams = {beams}{angles}{max}"))
        }
        Inferred::Vector(length) => ("vector", format!(", length = {length}")),
    };
    let key = name.to_toml_key();
    let advice = match kind {
        Inferred::Scan { degrees: None, .. } => {
            "# A full circle, anticlockwise from straight ahead. If not, add `from_deg` and `to_deg`.\n"
        }
        _ => "",
    };
    match settings.as_str() {
        "" => format!("{key} = \"{word}\"\n"),
        _ => format!("{advice}{key} = {{ type = \"{word}\"{settings} }}\n"),
    }
}

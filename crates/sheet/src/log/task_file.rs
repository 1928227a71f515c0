//! Writes the task that a log implies.

use toml_writer::{ToTomlKey, ToTomlValue};
use tutela_core::task::Kind;

/// A task file named `name`, with one role, `robot`.
pub(super) fn text(
    name: &str,
    features: &[(String, Kind)],
    actions: &[String],
    while_waiting: &str,
) -> String {
    let observes: String = features.iter().map(observation).collect();
    format!(
        "name = {name}\n\n\
         [roles.robot]\n\
         actions = {actions}\n\
         # What the robot does while it asks or is paused. Its program must make this safe.\n\
         while_waiting = {while_waiting}\n\n\
         [roles.robot.observes]\n\
         {observes}",
        name = name.to_toml_value(),
        actions = actions.to_toml_value(),
        while_waiting = while_waiting.to_toml_value(),
    )
}

fn observation((name, kind): &(String, Kind)) -> String {
    let key = name.to_toml_key();
    match kind {
        Kind::Choice { values } => {
            format!("{key} = {{ type = \"choice\", values = {} }}\n", values.to_toml_value())
        }
        plain => format!("{key} = \"{}\"\n", plain.word()),
    }
}

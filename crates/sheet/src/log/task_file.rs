//! Writes the task that a log implies.

use toml_writer::{ToTomlKey, ToTomlValue};
use tutela_core::task::Kind;

use crate::names::fold;

/// Words for doing nothing, the surest first.
const RESTING: [&str; 10] =
    ["wait", "stop", "idle", "noop", "no op", "do nothing", "halt", "stay", "hold", "none"];

/// A task file named `name`, with one role, `robot`. There is at least one action.
pub(super) fn text(name: &str, features: &[(String, Kind)], actions: &[String]) -> String {
    let (while_waiting, advice) = match resting(actions) {
        Some(action) => (action, "Check that it is safe."),
        None => (
            &actions[0],
            "Check it: no action is named like\n# \"wait\" or \"stop\", so this is only the first, and it may move the robot.",
        ),
    };
    let observes: String = features.iter().map(observation).collect();
    format!(
        "name = {name}\n\n\
         [roles.robot]\n\
         actions = {actions}\n\
         # What the robot does while it asks or is paused. {advice}\n\
         while_waiting = {while_waiting}\n\n\
         [roles.robot.observes]\n\
         {observes}",
        name = name.to_toml_value(),
        actions = actions.to_toml_value(),
        while_waiting = while_waiting.to_toml_value(),
    )
}

/// Only a whole name counts: `stop_and_reverse` is not safe to wait with.
fn resting(actions: &[String]) -> Option<&String> {
    let is_named = |action: &str, word: &str| fold(action).replace(['_', '-'], " ") == word;
    RESTING.iter().find_map(|word| actions.iter().find(|action| is_named(action, word)))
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

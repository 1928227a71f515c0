//! A list of actions in one cell.

use crate::{Names, Problem};

/// `go|stop`, or a JSON array where that would not read back.
pub(super) fn join(names: &[String]) -> String {
    let is_plain = |name: &String| !name.contains(['|', '[']) && name.trim() == name;
    match names.iter().all(is_plain) {
        true => names.join("|"),
        false => serde_json::Value::from(names).to_string(),
    }
}

/// The actions that a cell lists. People also put semicolons, commas or spaces between them.
pub(super) fn split(text: &str, actions: &Names) -> Result<Vec<usize>, Problem> {
    if let Ok(names) = serde_json::from_str::<Vec<String>>(text) {
        return names.iter().map(|name| actions.require(name)).collect();
    }
    let is_one = !text.contains('|') && actions.resembles(text);
    let signs = ['|', ';', ',', ' '];
    let sign = signs.into_iter().find(|&sign| !is_one && text.contains(sign)).unwrap_or('|');
    let names = text.split(sign).map(str::trim).filter(|name| !name.is_empty());
    names.map(|name| actions.require(name)).collect()
}

//! A replay's errors for each action, and those of the simplest policy to compare them with.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use tutela_core::ActionId;
use tutela_core::task::Role;

use super::{ChosenBy, RowResult};

/// What came of the rows for which the log has one action.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ActionErrors {
    /// How many were played.
    pub rows: usize,
    /// Those that the robot decided alone.
    pub alone: usize,
    /// Those in which it then did something else.
    pub wrong: usize,
    /// `wrong` as a share of `alone`.
    pub error: Option<f64>,
}

/// How a robot would have done by always doing the log's commonest action.
#[derive(Clone, Debug, Serialize)]
pub struct Commonest {
    /// That action.
    pub action: String,
    /// The share of all played rows in which it is wrong.
    pub error: f64,
    /// The same share of the rows that the robot decided alone.
    pub error_alone: Option<f64>,
}

/// The errors for each action. Rows for which the log has no action are left out.
#[derive(Clone, Debug, Serialize)]
pub struct ByAction {
    /// By the action that the log has.
    pub actions: BTreeMap<String, ActionErrors>,
    /// The baseline that a learner must beat.
    pub commonest: Option<Commonest>,
}

impl ByAction {
    /// Adds up results, each with the action that the log has for its row.
    pub(super) fn new(role: &Role, results: impl Iterator<Item = (RowResult, ActionId)>) -> Self {
        let mut actions = BTreeMap::<String, ActionErrors>::new();
        for (result, right) in results {
            let errors = actions.entry(role.action(right).name.clone()).or_default();
            errors.rows += 1;
            if result.by == ChosenBy::Robot {
                errors.alone += 1;
                errors.wrong += usize::from(result.action != right);
                errors.error = share(errors.wrong, errors.alone);
            }
        }
        Self { commonest: commonest(&actions), actions }
    }
}

fn commonest(actions: &BTreeMap<String, ActionErrors>) -> Option<Commonest> {
    let (action, counts) = actions.iter().max_by_key(|(_, counts)| counts.rows)?;
    let rows: usize = actions.values().map(|counts| counts.rows).sum();
    let alone: usize = actions.values().map(|counts| counts.alone).sum();
    Some(Commonest {
        action: action.clone(),
        error: share(rows - counts.rows, rows)?,
        error_alone: share(alone - counts.alone, alone),
    })
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".into(), |share| format!("{:.1}%", 100.0 * share))
}

/// It starts with an empty line, and is empty if the log has no actions.
impl fmt::Display for ByAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Commonest { action, error, error_alone }) = &self.commonest else { return Ok(()) };
        let heading = "the log's action";
        let widths = self.actions.keys().map(|name| name.chars().count());
        let width = widths.fold(heading.len(), usize::max);
        writeln!(f, "\n\n{heading:width$}     rows    alone    wrong    error")?;
        for (name, ActionErrors { rows, alone, wrong, error }) in &self.actions {
            writeln!(f, "{name:width$} {rows:8} {alone:8} {wrong:8} {:>8}", percent(*error))?;
        }
        write!(f, "\nAlways doing `{action}` is wrong in {} of the rows", percent(Some(*error)))?;
        if error_alone.is_some() {
            write!(f, ", and in {} of those decided alone", percent(*error_alone))?;
        }
        write!(f, ".")
    }
}

//! Lists a log's actions.

use tutela_core::limits::MAX_ACTIONS;

use super::columns::Columns;
use crate::column_type::Vocabulary;
use crate::error::quote;
use crate::names::fold;
use crate::spelling::{is_any, is_time};
use crate::{Error, Problem};

/// The waiting action of a log in which every action may move the robot.
pub(super) const ADDED_WAIT: &str = "wait";

/// The action that is named as standing still, if there is one.
///
/// Only a whole name counts, since `stop_and_reverse` moves. So may `hold`, `idle` and `noop`,
/// which often mean going on as before.
pub(super) fn standing_still(actions: &[String]) -> Option<&String> {
    let named = |word: &str| actions.iter().find(|action| fold(action) == word);
    [ADDED_WAIT, "stop", "halt"].into_iter().find_map(named)
}

/// The log's actions, sorted by name.
pub(super) fn infer(columns: &Columns<'_>, allow_missing: bool) -> Result<Vec<String>, Error> {
    let column = columns.action.ok_or(Problem::NoActionColumn)?;
    let mut vocabulary = Vocabulary::default();
    let mut totals = None;
    let mut rows_like_totals = 0;
    for row in columns.sheet.rows_without_headers() {
        let (first, cell) = (row.cell(0), row.cell(column));
        let is_totals = column > 0 && is_any(first.text(), &["total", "totals", "sum"]);
        totals = is_totals.then(|| first.error(Problem::Totals(quote(first.text()))));
        rows_like_totals += usize::from(is_totals);
        if cell.is_missing() && allow_missing {
            continue;
        } else if cell.is_missing() {
            return Err(totals.unwrap_or_else(|| cell.error(Problem::NoAction)));
        }
        vocabulary.add(cell);
        if vocabulary.len() > MAX_ACTIONS {
            return Err(cell.error(Problem::TooManyActions(quote(cell.text()))));
        }
    }
    if let Some(totals) = totals.filter(|_| rows_like_totals == 1) {
        return Err(totals);
    }
    let actions = vocabulary.into_names()?;
    if actions.is_empty() {
        return Err(columns.sheet.error(None, column, Problem::NoAction));
    }
    if columns.is_action_assumed && are_unlikely(&actions, columns.sheet.row_count()) {
        return Err(columns.sheet.error(None, column, Problem::UnlikelyActions));
    }
    Ok(actions)
}

/// Whether the names look like timestamps, a sensor's readings or remarks.
fn are_unlikely(actions: &[String], row_count: usize) -> bool {
    const FEW: usize = 12;
    let is_fraction = |name: &String| name.parse::<f64>().is_ok_and(|value| value.fract() != 0.0);
    let rarely_repeat = 10 * actions.len() >= 9 * row_count;
    actions.iter().all(|name| is_time(name))
        || actions.len() > FEW && (rarely_repeat || actions.iter().any(is_fraction))
}

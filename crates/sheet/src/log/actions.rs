//! Lists a log's actions.

use std::collections::BTreeMap;

use tutela_core::Value;
use tutela_core::limits::MAX_ACTIONS;

use super::columns::{ACTION_HEADINGS, Columns};
use crate::column_type::Vocabulary;
use crate::error::quote;
use crate::names::fold;
use crate::spelling::{Number, is_any, is_time};
use crate::{Error, Problem, Sheet};

/// So many different values may be actions, whatever they look like.
const FEW: usize = 12;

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
pub(super) fn infer(columns: &Columns, allow_missing: bool) -> Result<Vec<String>, Error> {
    let &column = columns.actions.first().ok_or(Problem::NoActionColumn)?;
    for &column in &columns.actions {
        refuse_continuous(&columns.sheet, column)?;
    }
    let mut vocabulary = Vocabulary::default();
    let mut totals = None;
    let mut rows_like_totals = 0;
    let mut joined = String::new();
    for row in columns.sheet.rows() {
        let first = row.cell(0);
        let cell = columns.action(row, &mut joined)?.ok_or(Problem::NoActionColumn)?;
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
    // Timestamps and remarks are no actions.
    let rarely_repeat = actions.len() > FEW && 10 * actions.len() >= 9 * columns.sheet.rows().len();
    if columns.is_action_assumed && (rarely_repeat || actions.iter().all(|name| is_time(name))) {
        return Err(columns.sheet.error(None, column, Problem::UnlikelyActions));
    }
    Ok(actions)
}

/// Refuses many different numbers, unless they count the actions or are levels that keep recurring.
fn refuse_continuous(sheet: &Sheet, column: usize) -> Result<(), Error> {
    const MOST_LEVELS: usize = 64;
    let mut counts = BTreeMap::<Value, usize>::new();
    for cell in sheet.rows().map(|row| row.cell(column)).filter(|cell| !cell.is_missing()) {
        let Some(number) = Number::parse(cell.text()) else { return Ok(()) };
        *counts.entry(number.value.into()).or_default() += 1;
    }
    let levels = counts.len();
    let is_code = |value: f64| value.fract() == 0.0 && value.abs() < 2.0 * levels as f64;
    let are_codes = counts.keys().all(|value| value.get().is_some_and(is_code));
    let recur = levels <= MOST_LEVELS && 3 * counts.values().filter(|&&n| n == 1).count() < levels;
    let is_named = is_any(sheet.heading(column), &ACTION_HEADINGS);
    if levels <= FEW || recur || are_codes && (levels <= MOST_LEVELS || is_named) {
        return Ok(());
    }
    Err(sheet.error(None, column, Problem::ContinuousActions(levels)))
}

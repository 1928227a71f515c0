//! What came of each row of a log, and of them all.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use tutela_core::log::LogState;
use tutela_core::task::RoleId;
use tutela_core::{ActionId, Revision, State};

use super::{ByAction, ChosenBy, RowResult};

/// What came of a replay.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The rows that were played.
    pub rows: usize,
    /// Those at which the robot asked.
    pub asked: usize,
    /// Those that it decided alone and the teacher checked.
    pub checked: usize,
    /// Those that it decided alone.
    pub alone: usize,
    /// Those that it decided alone, and not as the log has it.
    pub wrong: usize,
    /// The lessons taught in this run.
    pub lessons: usize,
    /// The errors for each action, and those of always doing the commonest.
    #[serde(flatten)]
    pub by_action: ByAction,
}

/// Adds the results up. A check that nobody answered is struck from its result.
pub(super) fn sum_up(
    results: &mut [RowResult],
    role: RoleId,
    rows: &[(State, Option<ActionId>)],
    log_state: &LogState,
    began_at: Revision,
) -> Summary {
    let mut answered = HashMap::<_, usize>::new();
    for lesson in log_state.live_after(began_at).filter(|lesson| lesson.chose.is_some()) {
        *answered.entry(&lesson.situation.state).or_default() += 1;
    }
    for result in results.iter_mut().filter(|result| result.checked) {
        let answers = answered.get_mut(&rows[result.row].0).filter(|answers| **answers > 0);
        result.checked = answers.map(|answers| *answers -= 1).is_some();
    }
    let alone = || results.iter().filter(|result| result.by == ChosenBy::Robot);
    let is_wrong = |result: &&RowResult| rows[result.row].1.is_some_and(|it| it != result.action);
    let judged = results.iter().filter_map(|result| Some((*result, rows[result.row].1?)));
    Summary {
        by_action: ByAction::new(log_state.task().role(role), judged),
        rows: results.len(),
        asked: results.len() - alone().count(),
        checked: alone().filter(|result| result.checked).count(),
        alone: alone().count(),
        wrong: alone().filter(is_wrong).count(),
        lessons: log_state.live_after(began_at).count(),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
        let Self { rows, asked, checked, alone, wrong, lessons, ref by_action } = *self;
        writeln!(f, "rows     {rows}")?;
        writeln!(f, "asked    {asked} ({:.1}% of rows)", percent(asked, rows))?;
        writeln!(f, "checked  {checked} ({:.1}% of rows)", percent(checked, rows))?;
        writeln!(f, "alone    {alone}")?;
        writeln!(f, "wrong    {wrong} ({:.1}% of those alone)", percent(wrong, alone))?;
        write!(f, "lessons  {lessons}{by_action}")
    }
}

//! What came of one row of a log.

use serde::Serialize;
use tutela_core::ActionId;

/// Who chose a row's action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChosenBy {
    /// The robot asked.
    Teacher,
    /// The robot was sure.
    Robot,
}

/// What came of one row.
#[derive(Clone, Copy, Debug)]
pub struct RowResult {
    /// Which, from 0.
    pub row: usize,
    /// Who chose.
    pub by: ChosenBy,
    /// What they chose, whatever a check said afterwards.
    pub action: ActionId,
    /// Whether the teacher checked the robot's choice.
    pub checked: bool,
}

//! Judges what each column of a log holds.

use std::collections::BTreeMap;

use super::columns::Columns;
use crate::Reason;
use crate::column_type::{ColumnStats, ColumnType};

/// Each column that may be a feature, by its position.
pub(super) type Judged<'a> = BTreeMap<usize, (ColumnStats<'a>, ColumnType)>;

/// Surveys every column that may be a feature.
pub(super) fn judge(columns: &Columns) -> Judged<'_> {
    let surveys = ColumnStats::of(&columns.sheet, &columns.candidates());
    let count = surveys.len();
    let mut is_leading = true;
    let mut judged = Judged::new();
    for survey in surveys {
        let is_last_hope = is_leading && judged.len() + 1 == count;
        let verdict = match survey.verdict(is_leading) {
            // A robot acts on something: a sweep of its only sensor is no clock.
            ColumnType::LeftOut(Reason::Clock | Reason::RowNumber)
                if is_last_hope && !survey.is_named_as_clock() =>
            {
                ColumnType::Number
            }
            verdict => verdict,
        };
        is_leading &= matches!(verdict, ColumnType::LeftOut(_));
        judged.insert(survey.column, (survey, verdict));
    }
    judged
}

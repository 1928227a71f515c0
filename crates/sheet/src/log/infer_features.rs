//! Makes a feature of every column that can be one.

use std::collections::HashSet;

use tutela_core::limits::MAX_FEATURES;
use tutela_core::task::Kind;

use super::columns::{Columns, FeatureColumns};
use crate::column_type::{ColumnStats, ColumnType};
use crate::error::quote;
use crate::names::check;
use crate::{Error, Problem, Reason};

/// A log may have this many columns beyond the limit of features, in case they are left out.
const SPARE_COLUMNS: usize = 32;

/// The features' names and kinds, in the file's order.
pub(super) fn features(
    columns: &Columns<'_>,
) -> Result<(Vec<(String, Kind)>, FeatureColumns), Error> {
    let count = columns.candidates().len();
    if count > MAX_FEATURES + SPARE_COLUMNS {
        return Err(Problem::TooManyFeatures(count).into());
    }
    let mut found = FeatureColumns { columns: Vec::new(), notes: Vec::new() };
    let mut features = Vec::new();
    let mut names = HashSet::new();
    for (survey, verdict) in judge(columns) {
        let (column, name) = (survey.column, columns.name(survey.column));
        let refuse = |problem| columns.sheet.error(columns.header_line(), column, problem);
        let kind = match verdict {
            ColumnType::LeftOut(reason) => {
                found.notes.push(columns.leave_out(column, reason));
                continue;
            }
            ColumnType::PerhapsClock => return Err(refuse(Problem::UnclearClock)),
            ColumnType::Bool => Kind::Bool,
            ColumnType::Number => Kind::NUMBER,
            ColumnType::Choice => Kind::Choice { values: survey.into_names()? },
        };
        check(&name).map_err(refuse)?;
        if !names.insert(name.clone()) {
            return Err(refuse(Problem::RepeatedName(quote(&name))));
        }
        found.columns.push(Some(column));
        features.push((name, kind));
    }
    match features.len() {
        0 => {
            let reasons = found.notes.iter().take(5).map(|note| format!("; {note}"));
            Err(Problem::NoFeatures(reasons.collect()).into())
        }
        1..=MAX_FEATURES => Ok((features, found)),
        count => Err(Problem::TooManyFeatures(count).into()),
    }
}

/// Surveys every column that may be a feature.
pub(super) fn judge<'a>(columns: &Columns<'a>) -> Vec<(ColumnStats<'a>, ColumnType)> {
    let surveys = ColumnStats::of(columns.sheet, &columns.candidates());
    let count = surveys.len();
    let mut is_leading = true;
    let mut judged = Vec::new();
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
        judged.push((survey, verdict));
    }
    judged
}

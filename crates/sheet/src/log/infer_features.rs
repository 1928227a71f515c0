//! Makes a feature of every column that can be one, and of every run of columns that is an array.

use std::collections::HashSet;

use tutela_core::limits::MAX_FEATURES;

use super::arrays::{self, Array};
use super::columns::Columns;
use super::judge::judge;
use super::source::{Source, Sources};
use super::task_file::Inferred;
use crate::column_type::{ColumnType, Extent};
use crate::error::quote;
use crate::names::check;
use crate::{Error, Note, Problem};

/// The features' names and kinds, in the file's order.
pub(super) fn features(columns: &Columns) -> Result<(Vec<(String, Inferred)>, Sources), Error> {
    let judged = judge(columns);
    let mut arrays = arrays::find(columns, &judged);
    let taken: HashSet<_> = arrays.values().flat_map(|it| it.source.columns().to_vec()).collect();
    let sensors = judged.values().filter(|(_, verdict)| !matches!(verdict, ColumnType::LeftOut(_)));
    let all = sensors.fold(Extent::default(), |all, (survey, _)| all.union(survey.extent));
    let (mut found, mut notes) = (Vec::new(), Vec::new());
    for (column, (survey, verdict)) in judged {
        let name = columns.name(column);
        // A sensor that never saw anything is taken to reach as far as the others.
        let extent = Extent { finite: survey.extent.finite.or(all.finite), ..survey.extent };
        if let Some(Array { name, source, kind }) = arrays.remove(&column) {
            if let Inferred::Scan { beams, degrees, .. } = kind {
                let (name, has_angles) = (name.clone(), degrees.is_some());
                notes.push(Note::Scan { column: column + 1, name, beams, has_angles });
            }
            found.push((name, kind, source));
        } else if !taken.contains(&column) {
            let kind = match verdict {
                ColumnType::LeftOut(reason) => {
                    notes.push(columns.leave_out(column, reason));
                    continue;
                }
                ColumnType::Array(length) => {
                    // One that cannot be read has no length, and its first item reports the cause.
                    for index in 0..length.max(1) {
                        let source = Source::Item { column, index };
                        found.push((format!("{name}[{index}]"), Inferred::Number(extent), source));
                    }
                    continue;
                }
                ColumnType::PerhapsClock => {
                    return Err(refuse(columns, column, Problem::UnclearClock));
                }
                ColumnType::Bool => Inferred::Bool,
                ColumnType::Number if survey.is_zeros_and_ones() => Inferred::ZeroOrOne,
                ColumnType::Number => Inferred::Number(extent),
                ColumnType::Choice => Inferred::Choice(survey.into_names()?),
            };
            found.push((name, kind, Source::Cell(column)));
        }
    }
    check_features(columns, &found, &notes)?;
    notes.extend((all.has_infinity || all.has_minus_infinity).then_some(Note::Infinite));
    let (features, sources) = found.into_iter().map(|(name, kind, at)| ((name, kind), at)).unzip();
    Ok((features, Sources { sources, notes }))
}

fn check_features(
    columns: &Columns,
    features: &[(String, Inferred, Source)],
    notes: &[Note],
) -> Result<(), Error> {
    let mut names = HashSet::new();
    for (name, _, source) in features {
        let refuse = |problem| refuse(columns, source.columns()[0], problem);
        check(name).map_err(refuse)?;
        if !names.insert(name) {
            return Err(refuse(Problem::RepeatedName(quote(name))));
        }
    }
    match features.len() {
        0 => {
            let reasons = notes.iter().take(5).map(|note| format!("; {note}"));
            Err(Problem::NoFeatures(reasons.collect()).into())
        }
        1..=MAX_FEATURES => Ok(()),
        count => Err(Problem::TooManyFeatures(count).into()),
    }
}

fn refuse(columns: &Columns, column: usize, problem: Problem) -> Error {
    columns.sheet.error(columns.header_line(), column, problem)
}

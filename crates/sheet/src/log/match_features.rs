//! Finds a column for each feature of a given role.

use std::collections::HashSet;

use tutela_core::task::{Feature, Role};

use super::columns::{Columns, FeatureColumns};
use super::infer_features::judge;
use crate::column_type::ColumnType;
use crate::error::{quote, quote_list};
use crate::{Error, Names, Note, Problem, Reason};

type Found = Result<Vec<Option<usize>>, Error>;

pub(super) fn features(columns: &Columns<'_>, role: &Role) -> Result<FeatureColumns, Error> {
    let found = match columns.header_line() {
        Some(_) => by_name(columns, role),
        None => without_header(columns, role),
    }?;
    let used: HashSet<_> = found.iter().flatten().collect();
    let retired = Names::new(&role.retired);
    let unused = columns.candidates().into_iter().filter(|column| !used.contains(column));
    let unused = unused.map(|column| {
        let is_retired = retired.resembles(&columns.name(column));
        columns.leave_out(column, if is_retired { Reason::Retired } else { Reason::NotInTask })
    });
    let absent = role.features.iter().zip(&found).filter(|(_, column)| column.is_none());
    let notes = unused.chain(absent.map(|(feature, _)| Note::before(role, feature))).collect();
    Ok(FeatureColumns { columns: found, notes })
}

fn by_name(columns: &Columns<'_>, role: &Role) -> Found {
    let mut free: HashSet<_> = columns.candidates().into_iter().collect();
    let find = |feature: &Feature| match columns
        .names
        .find(&feature.name)?
        .filter(|column| free.remove(column))
    {
        None if feature.before.is_none() || columns.header_line().is_none() => {
            let known = quote_list(columns.candidates().iter().map(|&c| columns.name(c)));
            Err(Problem::MissingFeature { feature: quote(&feature.name), known })
        }
        found => Ok(found),
    };
    let found: Result<_, Problem> = role.features.iter().map(find).collect();
    found.map_err(|problem| Error { line: columns.header_line(), place: None, problem })
}

/// An inferred task names its features `column_3` and so on, which says where they are. Plain
/// `column_1, column_2, …` says only their order, and this log may have a timestamp in front.
fn without_header(columns: &Columns<'_>, role: &Role) -> Found {
    let is_plain = |found: &[Option<usize>]| found.iter().zip(0..).all(|(c, at)| *c == Some(at));
    match by_name(columns, role) {
        Ok(found) if is_plain(&found) => Ok(by_position(columns, found.len()).unwrap_or(found)),
        Ok(found) => Ok(found),
        Err(_) => by_position(columns, role.features.len()),
    }
}

/// The columns in order, passing over timestamps and the like while there are columns to spare.
fn by_position(columns: &Columns<'_>, expected: usize) -> Found {
    let mut kept = columns.candidates();
    let mut spare = kept.len().saturating_sub(expected);
    if spare > 0 {
        kept.clear();
        for (survey, verdict) in judge(columns) {
            match verdict {
                ColumnType::LeftOut(_) if spare > 0 => spare -= 1,
                _ => kept.push(survey.column),
            }
        }
    }
    match kept.len() {
        found if found == expected => Ok(kept.into_iter().map(Some).collect()),
        found => Err(Problem::ColumnCount { found, expected }.into()),
    }
}

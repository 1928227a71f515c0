//! Finds the columns of each feature of a given role.

use std::collections::{BTreeSet, HashSet};

use tutela_core::task::{Feature, Role};

use super::arrays;
use super::columns::{Columns, numbered};
use super::judge::judge;
use super::runs::Run;
use super::source::{Source, Sources};
use crate::column_type::ColumnType;
use crate::error::{quote, quote_list};
use crate::names::fold;
use crate::spelling::array::CUT;
use crate::{Error, Names, Note, Problem, Reason};

type Found = Result<Vec<Source>, Error>;

pub(super) fn features(columns: &Columns, role: &Role) -> Result<Sources, Error> {
    let sources = match columns.header_line() {
        Some(_) => by_name(columns, role),
        None => without_header(columns, role),
    }?;
    let used: HashSet<_> = sources.iter().flat_map(Source::columns).collect();
    let retired = Names::new(&role.retired);
    let unused = columns.candidates().into_iter().filter(|column| !used.contains(column));
    let unused = unused.map(|column| match retired.resembles(&columns.name(column)) {
        true => columns.leave_out(column, Reason::Retired),
        false if is_cut(columns, column) => columns.leave_out(column, Reason::Cut),
        false => columns.leave_out(column, Reason::NotInTask),
    });
    let absent = role.features.iter().zip(&sources).filter(|(_, found)| **found == Source::Before);
    let notes = unused.chain(absent.map(|(feature, _)| Note::before(role, feature))).collect();
    Ok(Sources { sources, notes })
}

fn is_cut(columns: &Columns, column: usize) -> bool {
    columns.sheet.rows().next().is_some_and(|row| row.cell(column).text() == CUT)
}

fn by_name(columns: &Columns, role: &Role) -> Found {
    let mut free = BTreeSet::from_iter(columns.candidates());
    let names = Names::new(role.features.iter().map(|feature| &feature.name).chain(&role.retired));
    let mut runs = Run::all(columns);
    runs.retain(|run| !run.columns.iter().any(|&column| names.resembles(&columns.name(column))));
    let find = |feature: &Feature| {
        if let Some(column) = columns.names.find(&feature.name)?.filter(|at| free.remove(at)) {
            return Ok(Source::Cell(column));
        }
        let found = take_run(&mut runs, feature, &names).or_else(|| item(columns, feature));
        let before = feature.before.and(columns.header_line()).map(|_| Source::Before);
        found.or(before).ok_or_else(|| {
            let known = quote_list(columns.candidates().iter().map(|&c| columns.name(c)));
            Problem::MissingFeature { feature: quote(&feature.name), known }
        })
    };
    let found: Result<_, Problem> = role.features.iter().map(find).collect();
    found.map_err(|problem| match columns.header_line() {
        Some(line) => line.error(problem),
        None => problem.into(),
    })
}

/// The run that has an array's name, or else the only one of its length that no feature names.
fn take_run(runs: &mut Vec<Run>, feature: &Feature, features: &Names) -> Option<Source> {
    let is_named = |run: &Run| feature.kind.is_array() && fold(&run.stem) == fold(&feature.name);
    let fits =
        |run: &Run| run.columns.len() == feature.kind.length() && !features.resembles(&run.stem);
    let only = || runs.iter().position(fits).filter(|&at| !runs[at + 1..].iter().any(fits));
    let at = runs.iter().position(is_named).or_else(only)?;
    Some(Source::Run(runs.remove(at).columns))
}

/// A number named like `position[2]` is in the arrays of the column `position`.
fn item(columns: &Columns, feature: &Feature) -> Option<Source> {
    let (stem, index) = numbered(&feature.name).filter(|_| feature.name.ends_with(']'))?;
    let column = columns.names.find(stem).ok()??;
    let is_item = feature.kind.is_number() && columns.holds_arrays(column);
    is_item.then_some(Source::Item { column, index: index as usize })
}

/// An inferred task names its features `column_3` and so on, which says where they are. Plain
/// `column_1, column_2, …` says only their order, and this log may have a timestamp in front.
fn without_header(columns: &Columns, role: &Role) -> Found {
    let is_plain = |found: &[Source]| found.iter().zip(0..).all(|(it, at)| *it == Source::Cell(at));
    match by_name(columns, role) {
        Ok(found) if is_plain(&found) => Ok(by_position(columns, role).unwrap_or(found)),
        Ok(found) => Ok(found),
        Err(_) => by_position(columns, role),
    }
}

/// The columns in order, passing over timestamps and the like while there are columns to spare.
fn by_position(columns: &Columns, role: &Role) -> Found {
    let expected = columns.width_of(role);
    let mut kept = columns.candidates();
    let mut spare = kept.len().saturating_sub(expected);
    if spare > 0 {
        let judged = judge(columns);
        let arrays = arrays::find(columns, &judged);
        let beams = HashSet::<_>::from_iter(arrays.values().flat_map(|it| it.source.columns()));
        kept.retain(|column| {
            let is_idle =
                matches!(judged[column].1, ColumnType::LeftOut(_)) && !beams.contains(column);
            let is_passed_over = is_idle && spare > 0;
            spare -= usize::from(is_passed_over);
            !is_passed_over
        });
    }
    if kept.len() != expected {
        return Err(match columns.candidates().into_iter().find(|&at| is_cut(columns, at)) {
            Some(column) if kept.len() < expected => {
                columns.sheet.error(None, column, Problem::CutArray)
            }
            _ => Problem::ColumnCount { found: kept.len(), expected }.into(),
        });
    }
    let mut rest = kept.into_iter();
    let sources = role.features.iter().map(|feature| match feature.kind.length() {
        length @ 1.. if expected > role.features.len() => {
            Source::Run(rest.by_ref().take(length).collect())
        }
        _ => rest.next().map_or(Source::Before, Source::Cell),
    });
    Ok(sources.collect())
}

//! Decides which column gives which feature.

use std::collections::HashSet;

use super::clock::is_clock_name;
use super::columns::Columns;
use super::survey::{Survey, Verdict};
use super::{Feature, Kind, LeftOut, LogTask, Reason};
use crate::error::{quote, quote_list};
use crate::names::check;
use crate::{Error, MAX_FEATURES, Problem};

/// A log may have this many columns beyond the limit of features, in case they are left out.
const SPARE_COLUMNS: usize = 32;

pub(super) struct Plan {
    /// Each feature, after its column.
    pub sources: Vec<(usize, Feature)>,
    pub left_out: Vec<LeftOut>,
}

impl Plan {
    /// Makes a feature of every column that can be one.
    pub fn infer(columns: &Columns<'_>) -> Result<Self, Error> {
        let candidates = columns.candidates();
        if candidates.len() > MAX_FEATURES + SPARE_COLUMNS {
            return Err(Problem::TooManyFeatures(candidates.len()).into());
        }
        let mut plan = Self { sources: Vec::new(), left_out: columns.ignored().collect() };
        let mut names = HashSet::new();
        for (column, survey, verdict) in judge(columns) {
            let name = columns.name(column);
            let refuse = |problem| columns.sheet.error(columns.header_line(), column, problem);
            let kind = match verdict {
                Verdict::LeftOut(reason) => {
                    plan.left_out.push(columns.leave_out(column, reason));
                    continue;
                }
                Verdict::Feature(Kind::Number)
                    if is_clock_name(&name) && survey.numbers.mostly_rises() =>
                {
                    return Err(refuse(Problem::UnclearClock));
                }
                Verdict::Feature(kind) => kind,
                Verdict::Choice => survey.into_choice()?,
            };
            check(columns.sheet.heading(column)).map_err(refuse)?;
            if !names.insert(name.clone()) {
                return Err(refuse(Problem::RepeatedName(quote(&name))));
            }
            plan.sources.push((column, Feature { name, kind }));
        }
        plan.left_out.sort_by_key(|left_out| left_out.number);
        match plan.sources.len() {
            0 => {
                let reasons = plan.left_out.iter().take(5).map(|left_out| format!(", {left_out}"));
                Err(Problem::NoFeatures(reasons.collect()).into())
            }
            1..=MAX_FEATURES => Ok(plan),
            count => Err(Problem::TooManyFeatures(count).into()),
        }
    }

    /// Finds a column for each of the task's features.
    pub fn fit(columns: &Columns<'_>, task: &LogTask) -> Result<Self, Error> {
        let found = match by_name(columns, &task.features) {
            Err(_) if columns.header_line().is_none() => by_position(columns, task.features.len()),
            found => found,
        }?;
        let used: HashSet<_> = found.iter().collect();
        let unused = columns.candidates().into_iter().filter(|column| !used.contains(column));
        let unused = unused.map(|column| columns.leave_out(column, Reason::NotInTask));
        let mut left_out: Vec<_> = columns.ignored().chain(unused).collect();
        left_out.sort_by_key(|left_out| left_out.number);
        Ok(Self { sources: found.into_iter().zip(task.features.clone()).collect(), left_out })
    }
}

fn by_name(columns: &Columns<'_>, features: &[Feature]) -> Result<Vec<usize>, Error> {
    let mut free: HashSet<_> = columns.candidates().into_iter().collect();
    let find = |feature: &Feature| {
        columns.names.find(&feature.name)?.filter(|column| free.remove(column)).ok_or_else(|| {
            let known = quote_list(columns.candidates().iter().map(|&c| columns.name(c)));
            Problem::MissingFeature { feature: quote(&feature.name), known }
        })
    };
    let found: Result<_, Problem> = features.iter().map(find).collect();
    found.map_err(|problem| Error { line: columns.header_line(), column: None, problem })
}

/// The first columns, passing over timestamps and the like while there are columns to spare.
fn by_position(columns: &Columns<'_>, expected: usize) -> Result<Vec<usize>, Error> {
    let found = columns.candidates().len();
    let mut spare =
        found.checked_sub(expected).ok_or(Problem::TooFewColumns { found, expected })?;
    if spare == 0 {
        return Ok(columns.candidates());
    }
    let mut kept = Vec::new();
    for (column, _, verdict) in judge(columns) {
        match verdict {
            Verdict::LeftOut(_) if spare > 0 => spare -= 1,
            _ => kept.push(column),
        }
    }
    kept.truncate(expected);
    Ok(kept)
}

/// Surveys every column that may be a feature.
fn judge(columns: &Columns<'_>) -> Vec<(usize, Survey, Verdict)> {
    let mut surveys: Vec<_> =
        columns.candidates().into_iter().map(|column| (column, Survey::default())).collect();
    for row in columns.rows() {
        for (column, survey) in &mut surveys {
            survey.add(row.cell(*column));
        }
    }
    let has_header = columns.header_line().is_some();
    let count = surveys.len();
    let mut is_leading = true;
    let mut judged = Vec::new();
    for (column, survey) in surveys {
        // pandas writes its index under no name, and reads that back as "Unnamed: 0".
        let is_index = has_header
            && column == 0
            && matches!(columns.sheet.heading(0), "" | "Unnamed: 0")
            && survey.numbers.count > 0
            && !survey.numbers.has_fractions;
        let is_last_hope = is_leading && judged.len() + 1 == count;
        let verdict = match survey.verdict(is_leading) {
            _ if is_index => Verdict::LeftOut(Reason::RowNumber),
            // A robot acts on something: a sweep of its only sensor is no clock.
            Verdict::LeftOut(Reason::Clock | Reason::RowNumber) if is_last_hope => {
                Verdict::Feature(Kind::Number)
            }
            verdict => verdict,
        };
        is_leading &= matches!(verdict, Verdict::LeftOut(_));
        judged.push((column, survey, verdict));
    }
    judged
}

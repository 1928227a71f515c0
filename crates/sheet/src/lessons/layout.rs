//! Which column of a lesson file holds what.

use std::collections::HashMap;

use tutela_core::task::{Feature, Task};
use uuid::Uuid;

use super::escape::unescape;
use super::headings::{Field, Headings, Part};
use crate::column_type::{ColumnStats, ColumnType};
use crate::error::{quote, quote_list};
use crate::log::find_column;
use crate::names::fold;
use crate::spelling::is_any;
use crate::{Error, Line, Names, Note, Problem, Reason, Row, Sheet};

/// Headings of what is said about a lesson, by people or by the list of lessons.
const REMARKS: [&str; 9] =
    ["note", "notes", "comment", "comments", "remarks", "teacher", "at", "revision", "question"];

pub(super) struct Layout<'a> {
    pub columns: HashMap<Field<'a>, usize>,
    pub notes: Vec<Note>,
    pub header_line: Line,
}

impl<'a> Layout<'a> {
    pub fn new(
        sheet: &Sheet,
        task: &Task,
        headings: &Headings<'a>,
        ignore: &[String],
    ) -> Result<Self, Error> {
        let header = sheet.header().ok_or(Problem::NoRows)?;
        let mut layout =
            Self { columns: HashMap::new(), notes: Vec::new(), header_line: header.line() };
        let names = Names::new(header.cells().map(|cell| unescape(cell).text()));
        let ignored = ignore.iter().map(|wanted| find_column(&names, wanted));
        let ignored = ignored.collect::<Result<Vec<_>, _>>()?;
        let mut strays = Vec::new();
        for (column, cell) in header.cells().map(unescape).enumerate() {
            match headings.find(cell.exact()).map_err(|problem| cell.error(problem))? {
                _ if ignored.contains(&column) => layout.leave_out(sheet, column, Reason::Ignored),
                Some(field) if layout.columns.insert(field, column).is_some() => {
                    return Err(cell.error(Problem::RepeatedName(quote(cell.text()))));
                }
                Some(_) => {}
                None => strays.push(column),
            }
        }
        if layout.part(Part::Action).is_none() {
            return Err(header.line().error(Problem::MissingColumn(quote("action"))));
        }
        layout.give_features_their_names(task, headings);
        layout.pass_over_own_ids(sheet, headings);
        layout.pass_over(&strays, sheet, &header, headings)?;
        Ok(layout)
    }

    pub fn part(&self, part: Part) -> Option<usize> {
        self.columns.get(&Field::Part(part)).copied()
    }

    pub fn feature(&self, name: &str) -> Option<usize> {
        self.columns.get(&Field::Feature(name)).copied()
    }

    /// Someone who types a file calls the feature `id` just `id`. That must be what is meant if
    /// the feature has no other column and no role can do without one.
    fn give_features_their_names(&mut self, task: &Task, headings: &Headings<'a>) {
        for part in Part::ALL.into_iter().filter(|&part| part != Part::Action) {
            let Ok(Some(field @ Field::Feature(name))) = headings.feature(part.name()) else {
                continue;
            };
            let is_needed = |feature: &Feature| feature.name == name && feature.before.is_none();
            if task.roles.iter().all(|role| role.features.iter().any(is_needed))
                && !self.columns.contains_key(&field)
                && !(part == Part::Role && task.roles.len() > 1)
                && let Some(column) = self.columns.remove(&Field::Part(part))
            {
                self.columns.insert(field, column);
            }
        }
    }

    /// A column `id` without a single UUID is someone's own numbering.
    fn pass_over_own_ids(&mut self, sheet: &Sheet, headings: &Headings<'a>) {
        let Some(column) = self.part(Part::Id) else { return };
        let has = |is: fn(&str) -> bool| sheet.rows().any(|row| is(row.cell(column).text()));
        if matches!(headings.feature("id"), Ok(None))
            && !has(|text| Uuid::try_parse(text).is_ok())
            && has(|text| !text.is_empty())
        {
            self.columns.remove(&Field::Part(Part::Id));
            self.leave_out(sheet, column, Reason::RowNumber);
        }
    }

    /// An unknown column is harmless only if it can be neither a feature nor a misspelling.
    fn pass_over(
        &mut self,
        strays: &[usize],
        sheet: &Sheet,
        header: &Row<'_>,
        headings: &Headings<'a>,
    ) -> Result<(), Error> {
        /// More than this many are not remarks, and comparing them all would take long.
        const MOST_STRAYS: usize = 32;
        let all = headings.fields.iter().zip(headings.names.as_slice());
        let absent = all.filter(|(field, _)| !self.columns.contains_key(field));
        let absent: Vec<_> = absent.map(|(_, name)| name).collect();
        let surveys = ColumnStats::of(sheet, &strays[..strays.len().min(MOST_STRAYS + 1)]);
        for (count, survey) in surveys.iter().enumerate() {
            let cell = header.cell(survey.column);
            let name = quote(cell.text());
            let reason = match (survey.verdict(survey.column == 0), nearest(cell.text(), &absent)) {
                _ if is_any(cell.text(), &REMARKS) => Some(Reason::NotInTask),
                (ColumnType::LeftOut(Reason::Empty), _) => Some(Reason::Empty),
                (_, Some(near)) => {
                    return Err(cell.error(Problem::Misspelt { name, near: quote(near) }));
                }
                (ColumnType::LeftOut(reason), None) => Some(reason),
                _ => None,
            };
            let Some(reason) = reason.filter(|_| count < MOST_STRAYS) else {
                let known = quote_list(headings.names.as_slice());
                return Err(cell.error(Problem::UnknownColumn { name, known }));
            };
            self.leave_out(sheet, survey.column, reason);
        }
        Ok(())
    }

    pub fn leave_out(&mut self, sheet: &Sheet, column: usize, reason: Reason) {
        let name = sheet.heading(column).to_owned();
        self.notes.push(Note::LeftOut { column: column + 1, name, reason });
    }
}

fn nearest<'a>(typed: &str, names: &[&'a String]) -> Option<&'a String> {
    const LONGEST_CHARS: usize = 256;
    let typed: String = fold(typed).chars().take(LONGEST_CHARS).collect();
    let scored = names.iter().map(|name| (strsim::jaro_winkler(&typed, &fold(name)), *name));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(likeness, _)| *likeness > 0.85).map(|(_, name)| name)
}

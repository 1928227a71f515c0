//! Reads lessons from a table.

use std::collections::{BTreeMap, HashSet};

use tutela_core::Lesson;
use tutela_core::task::{Packed, Role};
use uuid::Uuid;

use super::escape::{unescape, unescape_free};
use super::headings::{Field, Headings, Part, heading};
use super::layout::Layout;
use super::roles::{Parts, Roles};
use super::{LessonFile, action_list};
use crate::error::quote;
use crate::{Cell, Error, Note, Problem, Reason, Row, Sheet};

pub(super) fn read(
    roles: &Roles<'_>,
    headings: &Headings<'_>,
    mut sheet: Sheet,
    ignore: &[String],
    report: &mut dyn FnMut(usize, usize),
) -> Result<LessonFile, Error> {
    let mut layout = Layout::new(&sheet, roles.task, headings, ignore)?;
    let features = || roles.task.roles.iter().flat_map(|role| &role.features);
    let numbers = features().filter(|feature| feature.kind.is_number());
    let numbers: HashSet<_> = numbers.filter_map(|feature| layout.feature(&feature.name)).collect();
    sheet.expect_numbers_in(|column| numbers.contains(&column));
    let live: HashSet<_> = features().map(|feature| feature.name.as_str()).collect();
    for field in &headings.fields {
        if let Field::Feature(name) = field
            && let Some(column) = layout.feature(name).filter(|_| !live.contains(name))
        {
            layout.leave_out(&sheet, column, Reason::Retired);
        }
    }

    let table = Table::new(&sheet, roles, layout)?;
    let mut file = LessonFile::default();
    report(0, sheet.rows().len());
    for (index, row) in sheet.rows().enumerate() {
        file.push(Lesson { id: table.id(&row)?, ..table.lesson(&row)? }, row.line());
        report(index + 1, sheet.rows().len());
    }
    file.notes = table.notes();
    Ok(file)
}

struct Table<'a> {
    roles: &'a Roles<'a>,
    layout: Layout<'a>,
    /// For each role that the file has lessons for.
    sources: BTreeMap<usize, Sources>,
}

/// Where one role's features are.
struct Sources {
    /// A feature without a column has its `before` value.
    columns: Vec<Option<usize>>,
    /// The columns of features that only other roles have.
    foreign: Vec<usize>,
}

impl<'a> Table<'a> {
    fn new(sheet: &Sheet, roles: &'a Roles<'a>, layout: Layout<'a>) -> Result<Self, Error> {
        let mut table = Self { roles, layout, sources: BTreeMap::new() };
        let mut filled: BTreeMap<usize, Vec<bool>> = BTreeMap::new();
        for row in sheet.rows() {
            let filled =
                filled.entry(table.role(&row)?).or_insert_with(|| vec![false; sheet.width()]);
            filled
                .iter_mut()
                .zip(row.cells())
                .for_each(|(is, cell)| *is |= !cell.text().is_empty());
        }
        let mut users = vec![0_usize; sheet.width()];
        for &role in filled.keys() {
            let names = roles.all[role].features.as_slice().iter();
            names.filter_map(|name| table.layout.feature(name)).for_each(|at| users[at] += 1);
        }
        for (role, filled) in filled {
            // Before this role gained the feature, the column was there for another role alone.
            let is_anothers = |column: usize| users[column] > 1 && !filled[column];
            let sources = table.find_sources(roles.all[role].role, is_anothers)?;
            table.sources.insert(role, sources);
        }
        Ok(table)
    }

    fn find_sources(
        &self,
        role: &Role,
        is_anothers: impl Fn(usize) -> bool,
    ) -> Result<Sources, Error> {
        let mut columns = Vec::new();
        for feature in &role.features {
            columns.push(match (self.layout.feature(&feature.name), feature.before) {
                (None, None) => {
                    let problem = Problem::MissingColumn(quote(&heading(&feature.name)));
                    return Err(self.layout.header_line.error(problem));
                }
                (Some(column), Some(_)) if is_anothers(column) => None,
                (column, _) => column,
            });
        }
        let own: HashSet<_> = role.features.iter().map(|f| &f.name).chain(&role.retired).collect();
        let own: HashSet<_> = own.into_iter().map(|name| Field::Feature(name)).collect();
        let foreign = self.layout.columns.iter();
        let foreign = foreign.filter(|(f, _)| matches!(f, Field::Feature(_)) && !own.contains(f));
        let mut foreign: Vec<_> = foreign.map(|(_, &column)| column).collect();
        foreign.sort_unstable();
        Ok(Sources { columns, foreign })
    }

    fn cell<'r>(&self, row: &'r Row<'_>, part: Part) -> Option<Cell<'r>> {
        self.layout.part(part).map(|column| row.cell(column))
    }

    /// An error at a part's cell, or at its row if the part has no column.
    fn error(&self, row: &Row<'_>, part: Part, problem: Problem) -> Error {
        match self.cell(row, part) {
            Some(cell) => cell.error(problem),
            None => row.line().error(problem),
        }
    }

    fn role(&self, row: &Row<'_>) -> Result<usize, Error> {
        let named = self.cell(row, Part::Role).map(|cell| unescape(cell).name(&self.roles.names));
        let role = self.roles.or_default(named.transpose()?.flatten());
        role.map_err(|problem| self.error(row, Part::Role, problem))
    }

    fn lesson(&self, row: &Row<'_>) -> Result<Lesson, Error> {
        let index = self.role(row)?;
        let (names, sources) = (&self.roles.all[index], &self.sources[&index]);
        let values = names.parsers.iter().zip(&sources.columns).map(|(parser, column)| {
            column.map_or(Ok(parser.before()), |column| parser.cell(unescape(row.cell(column))))
        });
        let state = values.collect::<Result<Packed, _>>()?.0;
        if let Some(cell) = sources.foreign.iter().map(|&c| row.cell(c)).find(|c| !c.is_missing()) {
            return Err(cell.error(Problem::ForeignFeature(quote(&names.role.name))));
        }
        let action = self.cell(row, Part::Action).map(|cell| unescape(cell).name(&names.actions));
        let action = action.transpose()?.flatten();
        let action = action.ok_or_else(|| self.error(row, Part::Action, Problem::EmptyAction))?;
        let given = |part| self.cell(row, part).filter(|cell| !cell.text().is_empty());
        let list = |cell| {
            action_list::split(unescape(cell).text(), &names.actions).map_err(|why| cell.error(why))
        };
        let also = given(Part::Also).map(list).transpose()?.unwrap_or_default();
        let allowed = given(Part::Allowed).map(list).transpose()?;
        let robot = given(Part::Robot).map(unescape_free);
        let parts = Parts { state: &state, action, also, allowed, robot };
        names.lesson(parts).map_err(|(part, problem)| self.error(row, part, problem))
    }

    fn id(&self, row: &Row<'_>) -> Result<Option<Uuid>, Error> {
        let cell = self.cell(row, Part::Id).filter(|cell| !cell.is_missing());
        let parse = |cell: Cell<'_>| {
            Uuid::try_parse(cell.text())
                .map_err(|_| cell.error(Problem::NotAnId(quote(cell.text()))))
        };
        cell.map(parse).transpose()
    }

    fn notes(self) -> Vec<Note> {
        let mut notes = self.layout.notes;
        for (&role, sources) in &self.sources {
            let role = self.roles.all[role].role;
            let absent = role.features.iter().zip(&sources.columns).filter(|(_, c)| c.is_none());
            notes.extend(absent.map(|(feature, _)| Note::before(role, feature)));
        }
        notes.sort_by_key(Note::column);
        notes
    }
}

//! Names a log's columns, and finds those that the options speak of.

use tutela_core::task::Role;

use crate::error::{quote, quote_list};
use crate::names::tidy;
use crate::parser::choices;
use crate::spelling::array;
use crate::{Cell, Error, Line, Names, Note, Problem, Reason, Row, Sheet};

/// Headings that mark a row as the header even when the other columns are named by numbers.
pub(super) const ACTION_HEADINGS: [&str; 4] = ["action", "class", "label", "command"];

/// How to read a log. Columns are given by name, or by number from 1.
#[derive(Debug, Clone, Default)]
pub struct LogOptions {
    /// The columns whose values together name the action. By default the one named `action`, else
    /// the last.
    pub action: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Accept rows without an action, as when a person teaches and the log does not.
    pub allow_missing_actions: bool,
    /// The name of an inferred task. By default `log`.
    pub task_name: Option<String>,
}

/// The names that the header is likely to hold, and the data is not.
fn expected_names(options: &LogOptions, role: Option<&Role>) -> Names {
    let features = || role.iter().flat_map(|role| &role.features);
    let actions = role.iter().flat_map(|role| &role.actions).map(|action| &action.name);
    let data = Names::new(actions.chain(features().flat_map(|feature| choices(&feature.kind))));
    let given = options.action.iter().chain(&options.ignore).chain(features().map(|f| &f.name));
    let names = given.map(String::as_str).chain(ACTION_HEADINGS);
    Names::new(names.filter(|name| name.parse::<f64>().is_err() && !data.resembles(name)))
}

pub(super) struct Columns {
    pub sheet: Sheet,
    pub names: Names,
    /// Empty if a given role's features take up every column.
    pub actions: Vec<usize>,
    /// Nothing says that the actions are in their column, except that it is the last.
    pub is_action_assumed: bool,
    ignored: Vec<bool>,
}

impl Columns {
    pub fn read(
        files: &[(Option<u32>, String)],
        options: &LogOptions,
        role: Option<&Role>,
    ) -> Result<Self, Error> {
        let sheet = Sheet::of_log(files, &expected_names(options, role))?;
        sheet.rows().next().ok_or(Problem::NoRows)?;
        let names = Names::new((0..sheet.width()).map(|column| match heading(&sheet, column) {
            "" => format!("column_{}", column + 1),
            heading => heading.to_owned(),
        }));
        let mut ignored = vec![false; sheet.width()];
        for wanted in &options.ignore {
            ignored[find(&names, wanted)?] = true;
        }
        let mut columns =
            Self { sheet, names, actions: Vec::new(), is_action_assumed: false, ignored };
        columns.find_actions(options, role)?;
        if columns.sheet.is_sparse(&columns.actions) {
            columns.sheet.carry_readings_forward(&columns.actions);
        }
        Ok(columns)
    }

    fn find_actions(&mut self, options: &LogOptions, role: Option<&Role>) -> Result<(), Error> {
        let features = role.iter().flat_map(|role| &role.features).map(|feature| &feature.name);
        let features = Names::new(features.chain(role.iter().flat_map(|role| &role.retired)));
        for wanted in &options.action {
            let column = find(&self.names, wanted)?;
            if !self.actions.contains(&column) {
                self.actions.push(column);
            }
        }
        if self.actions.is_empty() && !features.resembles("action") {
            self.actions.extend(self.names.find("action")?);
        }
        if let Some(&column) = self.actions.iter().find(|&&column| self.ignored[column]) {
            return Err(self.sheet.error(None, column, Problem::IgnoredActions));
        }
        if self.actions.is_empty() {
            self.is_action_assumed = true;
            let is_feature = |name| {
                features.resembles(name)
                    || numbered(name).is_some_and(|it| features.resembles(it.0))
            };
            let mut free = self.candidates();
            if self.header_line().is_some() {
                free.retain(|&column| !is_feature(&self.names.as_slice()[column]));
            } else if role.is_some_and(|role| self.width_of(role) == free.len()) {
                free.clear();
            }
            self.actions.extend(free.pop());
        }
        if self.actions.is_empty() && !options.allow_missing_actions {
            return Err(Problem::NoActionColumn.into());
        }
        Ok(())
    }

    /// The columns that may be features.
    pub fn candidates(&self) -> Vec<usize> {
        (0..self.sheet.width()).filter(|c| !self.actions.contains(c) && !self.ignored[*c]).collect()
    }

    /// Whether a column's cells are whole arrays.
    pub fn holds_arrays(&self, column: usize) -> bool {
        let first = self.sheet.rows().map(|row| row.cell(column)).find(|cell| !cell.is_missing());
        first.is_some_and(|cell| array::is_array(cell.text()))
    }

    /// How many columns a role's features take without a header: one for each value, unless the
    /// log has its arrays in single cells.
    pub fn width_of(&self, role: &Role) -> usize {
        let are_whole = || self.candidates().into_iter().any(|column| self.holds_arrays(column));
        match role.array_values > 0 && !are_whole() {
            true => role.features.iter().map(|feature| feature.kind.length().max(1)).sum(),
            false => role.features.len(),
        }
    }

    /// The cell that names a row's action. The name of one that is in several columns, such as
    /// `0_200`, is written to `joined`.
    pub fn action<'a>(
        &self,
        row: Row<'a>,
        joined: &'a mut String,
    ) -> Result<Option<Cell<'a>>, Error> {
        let mut cells = self.actions.iter().map(|&column| row.cell(column));
        if self.actions.len() < 2 || cells.clone().all(Cell::is_missing) {
            return Ok(cells.next());
        }
        if let Some(cell) = cells.clone().find(|cell| cell.is_missing()) {
            return Err(cell.error(Problem::NoAction));
        }
        let part = |cell: Cell<'_>| cell.plain_number().unwrap_or_else(|| cell.text().into());
        *joined = Vec::from_iter(cells.clone().map(part)).join("_");
        Ok(cells.next().map(|cell| cell.with_text(joined)))
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let assumed =
            self.actions.iter().filter(|_| self.is_action_assumed && self.header_line().is_some());
        let assumed = assumed.map(|&c| Note::ActionsAssumed { column: c + 1, name: self.name(c) });
        let ignored = (0..self.sheet.width()).filter(|&column| self.ignored[column]);
        let ignored = ignored.map(|column| self.leave_out(column, Reason::Ignored));
        self.sheet.notes.iter().cloned().chain(ignored).chain(assumed)
    }

    pub fn name(&self, column: usize) -> String {
        tidy(&self.names.as_slice()[column])
    }

    pub fn leave_out(&self, column: usize, reason: Reason) -> Note {
        Note::LeftOut { column: column + 1, name: self.name(column), reason }
    }

    pub fn header_line(&self) -> Option<Line> {
        self.sheet.header().map(|header| header.line())
    }
}

/// NumPy writes its header as a comment: `# front,left,action`.
fn heading(sheet: &Sheet, column: usize) -> &str {
    let heading = sheet.heading(column);
    heading.strip_prefix("# ").filter(|_| column == 0).unwrap_or(heading)
}

/// The stem and the number of `ranges[3]`, `range_3`, `ranges.3`, `r3` or `-87.5`.
pub(super) fn numbered(heading: &str) -> Option<(&str, f64)> {
    if let Ok(number) = heading.parse::<f64>() {
        return number.is_finite().then_some(("", number));
    }
    let heading = heading.strip_prefix("# ").unwrap_or(heading).trim_end_matches([']', ')']);
    let stem = heading.trim_end_matches(|sign: char| sign.is_ascii_digit());
    let number = heading[stem.len()..].parse().ok()?;
    Some((stem.trim_end_matches(['[', '(', '_', '.', '/', '-', ' ']), number))
}

/// The column that an option gives by its name or its number.
pub(crate) fn find(names: &Names, wanted: &str) -> Result<usize, Problem> {
    let width = names.as_slice().len();
    let numbered = wanted.trim().parse().ok().filter(|number| (1..=width).contains(number));
    names.find(wanted)?.or(numbered.map(|number| number - 1)).ok_or_else(|| Problem::NoSuchColumn {
        wanted: quote(wanted),
        width,
        known: quote_list(names.as_slice()),
    })
}

//! Names a log's columns, and finds those that the options speak of.

use tutela_core::task::Role;

use crate::error::{quote, quote_list};
use crate::names::tidy;
use crate::parser::choices;
use crate::{Error, Names, Note, Problem, Reason, Sheet};

/// Headings that mark a row as the header even when the other columns are named by numbers.
const ACTION_HEADINGS: [&str; 4] = ["action", "class", "label", "command"];

/// How to read a log. Columns are given by name, or by number from 1.
#[derive(Debug, Clone, Default)]
pub struct LogOptions {
    /// The column of actions. By default the one named `action`, else the last.
    pub action: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Accept rows without an action, as when a person teaches and the log does not.
    pub allow_missing_actions: bool,
    /// The name of an inferred task. By default `log`.
    pub task_name: Option<String>,
}

/// Where each of a role's features comes from.
pub(super) struct FeatureColumns {
    /// A feature without a column has its `before` value.
    pub columns: Vec<Option<usize>>,
    pub notes: Vec<Note>,
}

/// The names that the header is likely to hold, and the data is not.
pub(super) fn expected_names(options: &LogOptions, role: Option<&Role>) -> Names {
    let features = || role.iter().flat_map(|role| &role.features);
    let actions = role.iter().flat_map(|role| &role.actions).map(|action| &action.name);
    let data = Names::new(actions.chain(features().flat_map(|feature| choices(&feature.kind))));
    let given = options.action.iter().chain(&options.ignore).chain(features().map(|f| &f.name));
    let names = given.map(String::as_str).chain(ACTION_HEADINGS);
    Names::new(names.filter(|name| name.parse::<f64>().is_err() && !data.resembles(name)))
}

pub(super) struct Columns<'a> {
    pub sheet: &'a Sheet,
    pub names: Names,
    /// None if a given role's features take up every column.
    pub action: Option<usize>,
    /// Nothing says that the actions are in their column, except that it is the last.
    pub is_action_assumed: bool,
    ignored: Vec<bool>,
}

impl<'a> Columns<'a> {
    pub fn new(sheet: &'a Sheet, options: &LogOptions, role: Option<&Role>) -> Result<Self, Error> {
        sheet.rows_without_headers().next().ok_or(Problem::NoRows)?;
        let names = Names::new((0..sheet.width()).map(|column| match heading(sheet, column) {
            "" => format!("column_{}", column + 1),
            heading => heading.to_owned(),
        }));
        let mut ignored = vec![false; sheet.width()];
        for wanted in &options.ignore {
            ignored[find(&names, wanted)?] = true;
        }
        let mut columns = Self { sheet, names, action: None, is_action_assumed: false, ignored };
        columns.find_actions(options, role)?;
        Ok(columns)
    }

    fn find_actions(&mut self, options: &LogOptions, role: Option<&Role>) -> Result<(), Error> {
        let features = role.iter().flat_map(|role| &role.features).map(|feature| &feature.name);
        let features = Names::new(features.chain(role.iter().flat_map(|role| &role.retired)));
        let named = match &options.action {
            Some(wanted) => Some(find(&self.names, wanted)?),
            None if features.resembles("action") => None,
            None => self.names.find("action")?,
        };
        if let Some(column) = named.filter(|&column| self.ignored[column]) {
            return Err(self.sheet.error(None, column, Problem::IgnoredActions));
        }
        let mut free = self.candidates();
        if self.header_line().is_some() {
            free.retain(|&column| !features.resembles(&self.names.as_slice()[column]));
        } else if role.is_some_and(|role| role.features.len() == free.len()) {
            free.clear();
        }
        self.action = named.or(free.pop());
        self.is_action_assumed = named.is_none();
        match self.action {
            None if !options.allow_missing_actions => Err(Problem::NoActionColumn.into()),
            _ => Ok(()),
        }
    }

    /// The columns that may be features.
    pub fn candidates(&self) -> Vec<usize> {
        (0..self.sheet.width()).filter(|&c| Some(c) != self.action && !self.ignored[c]).collect()
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let assumed =
            self.action.filter(|_| self.is_action_assumed && self.header_line().is_some());
        let assumed = assumed.map(|c| Note::ActionsAssumed { column: c + 1, name: self.name(c) });
        let ignored = (0..self.sheet.width()).filter(|&column| self.ignored[column]);
        ignored.map(|column| self.leave_out(column, Reason::Ignored)).chain(assumed)
    }

    pub fn name(&self, column: usize) -> String {
        tidy(&self.names.as_slice()[column])
    }

    pub fn leave_out(&self, column: usize, reason: Reason) -> Note {
        Note::LeftOut { column: column + 1, name: self.name(column), reason }
    }

    pub fn header_line(&self) -> Option<usize> {
        self.sheet.header().map(|header| header.line())
    }
}

/// NumPy writes its header as a comment: `# front,left,action`.
fn heading(sheet: &Sheet, column: usize) -> &str {
    let heading = sheet.heading(column);
    heading.strip_prefix("# ").filter(|_| column == 0).unwrap_or(heading)
}

fn find(names: &Names, wanted: &str) -> Result<usize, Problem> {
    let width = names.as_slice().len();
    let numbered = wanted.trim().parse().ok().filter(|number| (1..=width).contains(number));
    names.find(wanted)?.or(numbered.map(|number| number - 1)).ok_or_else(|| Problem::NoSuchColumn {
        wanted: quote(wanted),
        width,
        known: quote_list(names.as_slice()),
    })
}

//! Names a log's columns, and finds those that the options speak of.

use super::{Kind, LeftOut, LogOptions, Reason};
use crate::error::{quote, quote_list};
use crate::names::tidy;
use crate::{Error, Names, Problem, Row, Sheet};

/// Headings that mark a row as the header even when the other columns are named by numbers.
const ACTION_HEADINGS: [&str; 4] = ["action", "class", "label", "command"];

/// The names that the header is likely to hold, and the data is not.
pub(super) fn expected_names(options: &LogOptions) -> Names {
    let features = || options.task.iter().flat_map(|task| &task.features);
    let choices = features().flat_map(|feature| match &feature.kind {
        Kind::Choice(values) => values.as_slice(),
        Kind::Bool | Kind::Number => &[],
    });
    let data = Names::new(options.task.iter().flat_map(|task| &task.actions).chain(choices));
    let given = options.action.iter().chain(&options.ignore).chain(features().map(|f| &f.name));
    let names = given.map(String::as_str).chain(ACTION_HEADINGS);
    Names::new(names.filter(|name| name.parse::<f64>().is_err() && !data.resembles(name)))
}

pub(super) struct Columns<'a> {
    pub sheet: &'a Sheet,
    pub names: Names,
    pub action: usize,
    /// Nothing says that the actions are in their column, except that it is the last.
    pub is_action_assumed: bool,
    ignored: Vec<bool>,
}

impl<'a> Columns<'a> {
    pub fn new(sheet: &'a Sheet, options: &LogOptions) -> Result<Self, Error> {
        let names = Names::new((0..sheet.width()).map(|column| match heading(sheet, column) {
            "" => format!("column_{}", column + 1),
            heading => heading.to_owned(),
        }));
        let mut ignored = vec![false; sheet.width()];
        for wanted in &options.ignore {
            ignored[find(&names, wanted)?] = true;
        }
        let named = match &options.action {
            Some(wanted) => Some(find(&names, wanted)?),
            None => names.find("action")?,
        };
        let last = ignored.iter().rposition(|&is_ignored| !is_ignored);
        let action = named.or(last).unwrap_or(0);
        if ignored[action] {
            return Err(sheet.error(None, action, Problem::IgnoredActions));
        }
        Ok(Self { sheet, names, action, is_action_assumed: named.is_none(), ignored })
    }

    /// The rows of data, without the repeats of the header that joining logs leaves.
    pub fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        let sheet = self.sheet;
        let is_header = move |row: &Row<'_>| {
            row.cells().enumerate().all(|(column, cell)| cell.text() == sheet.heading(column))
        };
        sheet.rows().filter(move |row| !is_header(row))
    }

    /// The columns that may be features.
    pub fn candidates(&self) -> Vec<usize> {
        (0..self.sheet.width()).filter(|&c| c != self.action && !self.ignored[c]).collect()
    }

    pub fn ignored(&self) -> impl Iterator<Item = LeftOut> {
        let ignored = (0..self.sheet.width()).filter(|&column| self.ignored[column]);
        ignored.map(|column| self.leave_out(column, Reason::Ignored))
    }

    pub fn name(&self, column: usize) -> String {
        tidy(&self.names.as_slice()[column])
    }

    pub fn leave_out(&self, column: usize, reason: Reason) -> LeftOut {
        LeftOut { number: column + 1, name: self.name(column), reason }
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

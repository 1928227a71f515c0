//! A robot's recorded states, each with the action that it took.

mod actions;
mod clock;
mod columns;
mod left_out;
mod plan;
mod survey;
mod task_file;
mod vocabulary;

use std::io::Read;

use crate::{Cell, Error, Names, Problem, Sheet};
use columns::Columns;
pub use left_out::{LeftOut, Reason};
use plan::Plan;

/// What a feature's values are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// Read as 0 or 1.
    Bool,
    /// Read as it is, infinities too.
    Number,
    /// Read as an index into these values.
    Choice(Vec<String>),
}

/// One thing that the robot observes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Feature {
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: Kind,
}

/// The features and actions that a log must fit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LogTask {
    /// In the order in which rows will give their values.
    pub features: Vec<Feature>,
    /// In any order.
    pub actions: Vec<String>,
}

/// How to read a log. Columns are given by name, or by number from 1.
#[derive(Debug, Clone, Default)]
pub struct LogOptions {
    /// The column of actions. By default the one named `action`, else the last.
    pub action: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// By default the task is inferred.
    pub task: Option<LogTask>,
}

/// One decision of the log.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LogRow<'a> {
    /// A value for each feature, NaN where it is missing.
    pub values: &'a [f64],
    /// An index into [`Log::actions`].
    pub action: usize,
    /// The line of the file, from 1.
    pub line: usize,
}

/// A whole log, as numbers. It has at least one row.
#[derive(Debug, Clone)]
pub struct Log {
    features: Vec<Feature>,
    actions: Names,
    action_column: String,
    left_out: Vec<LeftOut>,
    values: Vec<f64>,
    /// Each row's action and line.
    rows: Vec<(usize, usize)>,
}

impl Log {
    /// Reads a log, or says what stands in the way.
    pub fn read(reader: impl Read, options: &LogOptions) -> Result<Self, Error> {
        let sheet = Sheet::read(reader, &columns::expected_names(options))?;
        let columns = Columns::new(&sheet, options)?;
        columns.rows().next().ok_or(Problem::NoRows)?;
        let actions = actions::list(&columns, options.task.as_ref())?;
        let plan = match &options.task {
            Some(task) => Plan::fit(&columns, task)?,
            None => Plan::infer(&columns)?,
        };

        let mut values = Vec::with_capacity(sheet.row_count() * plan.sources.len());
        let mut rows = Vec::with_capacity(sheet.row_count());
        let choices: Vec<_> = plan.sources.iter().map(|(_, f)| f.kind.choices()).collect();
        for row in columns.rows() {
            for ((column, feature), choices) in plan.sources.iter().zip(&choices) {
                values.push(feature.kind.read(row.cell(*column), choices)?.unwrap_or(f64::NAN));
            }
            let cell = row.cell(columns.action);
            let action = cell.name(&actions)?.ok_or_else(|| cell.error(Problem::NoAction))?;
            rows.push((action, row.line()));
        }
        let features = plan.sources.into_iter().map(|(_, feature)| feature).collect();
        let action_column = columns.name(columns.action);
        Ok(Self { features, actions, action_column, left_out: plan.left_out, values, rows })
    }

    /// The features, in the given task's order or else in the file's.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The given task's actions or else the file's, sorted by name.
    pub fn actions(&self) -> &[String] {
        self.actions.as_slice()
    }

    /// The name of the column that the actions were read from.
    pub fn action_column(&self) -> &str {
        &self.action_column
    }

    /// The columns that were not read, in the file's order.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// How many rows there are.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The row at `index`, from 0.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, index: usize) -> LogRow<'_> {
        let (action, line) = self.rows[index];
        let width = self.features.len();
        LogRow { values: &self.values[index * width..][..width], action, line }
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = LogRow<'_>> {
        (0..self.row_count()).map(|index| self.row(index))
    }
}

impl Kind {
    fn choices(&self) -> Names {
        match self {
            Self::Choice(values) => Names::new(values),
            Self::Bool | Self::Number => Names::default(),
        }
    }

    fn read(&self, cell: Cell<'_>, choices: &Names) -> Result<Option<f64>, Error> {
        Ok(match self {
            Self::Bool => cell.bool()?.map(f64::from),
            Self::Number => cell.number()?,
            Self::Choice(_) => cell.name(choices)?.map(|index| index as f64),
        })
    }
}

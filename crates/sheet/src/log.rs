//! A robot's recorded states, each with the action that it took.

mod actions;
mod columns;
mod infer_features;
mod match_features;
mod task_file;

use std::io::Read;

use tutela_core::task::{Packed, Role, Task};
use tutela_core::{ActionId, State};

use crate::parser::Parser;
use crate::{Error, Names, Note, Problem, Sheet};
pub use columns::LogOptions;
use columns::{Columns, FeatureColumns};

/// A whole log, in one role's terms.
#[derive(Debug, Clone)]
pub struct Log {
    /// At least one row. An action is missing only if the options allow it.
    pub rows: Vec<(State, Option<ActionId>)>,
    /// What was left out or assumed, for the user to see.
    pub notes: Vec<Note>,
}

impl Log {
    /// Reads a log and infers its task, which has one role, `robot`. The task's `source` is the
    /// text of its task file.
    pub fn read(reader: impl Read, options: &LogOptions) -> Result<(Task, Self), Error> {
        let sheet = Sheet::read(reader, &columns::expected_names(options, None))?;
        let columns = Columns::new(&sheet, options, None)?;
        let mut actions = actions::infer(&columns, options.allow_missing_actions)?;
        let (features, mut found) = infer_features::features(&columns)?;
        let while_waiting = actions::standing_still(&actions).cloned().unwrap_or_else(|| {
            found.notes.push(Note::WaitAdded);
            actions.push(actions::ADDED_WAIT.into());
            actions::ADDED_WAIT.into()
        });
        let name = options.task_name.as_deref().unwrap_or("log");
        let task = task_file::text(name, &features, &actions, &while_waiting).parse::<Task>();
        let task = task.map_err(|error| Problem::InferredTask(error.to_string()))?;
        let log = Self::fill(&columns, found, &task.roles[0], options)?;
        Ok((task, log))
    }

    /// Reads a log whose states and actions are those of `role`.
    pub fn read_for(role: &Role, reader: impl Read, options: &LogOptions) -> Result<Self, Error> {
        let sheet = Sheet::read(reader, &columns::expected_names(options, Some(role)))?;
        let columns = Columns::new(&sheet, options, Some(role))?;
        Self::fill(&columns, match_features::features(&columns, role)?, role, options)
    }

    fn fill(
        columns: &Columns<'_>,
        found: FeatureColumns,
        role: &Role,
        options: &LogOptions,
    ) -> Result<Self, Error> {
        let parsers: Vec<_> = role.features.iter().map(Parser::new).collect();
        let actions = Names::new(role.actions.iter().map(|action| &action.name));
        let mut rows = Vec::with_capacity(columns.sheet.row_count());
        for row in columns.sheet.rows_without_headers() {
            let sources = parsers.iter().zip(&found.columns);
            let values = sources.map(|(parser, column)| match column {
                Some(column) => parser.cell(row.cell(*column)),
                None => Ok(parser.before()),
            });
            let state = values.collect::<Result<Packed, _>>()?.0;
            let action = match columns.action.map(|column| row.cell(column)) {
                Some(cell) => match cell.name(&actions)? {
                    None if !options.allow_missing_actions => {
                        return Err(cell.error(Problem::NoAction));
                    }
                    action => action.map(|index| ActionId(index as u16)),
                },
                None => None,
            };
            rows.push((state, action));
        }
        let mut notes: Vec<_> = columns.notes().chain(found.notes).collect();
        notes.sort_by_key(Note::column);
        Ok(Self { rows, notes })
    }
}

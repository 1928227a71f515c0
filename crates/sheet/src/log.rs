//! A robot's recorded states, each with the action that it took.

mod actions;
mod arrays;
mod columns;
mod giveaway;
mod infer_features;
mod judge;
mod match_features;
mod runs;
mod source;
mod task_file;

use std::io::Read;

use tutela_core::task::{Packed, Role, Task};
use tutela_core::{ActionId, State};

use crate::encoding::decode_all;
use crate::parser::Parser;
use crate::{Error, Line, Names, Note, Problem};
use columns::Columns;
pub use columns::LogOptions;
pub(crate) use columns::find as find_column;
use source::Sources;

/// A whole log, in one role's terms.
#[derive(Debug, Clone)]
pub struct Log {
    /// At least one row. An action is missing only if the options allow it.
    pub rows: Vec<(State, Option<ActionId>)>,
    /// Where each row was read.
    pub lines: Vec<Line>,
    /// What was left out or assumed, for the user to see.
    pub notes: Vec<Note>,
}

impl Log {
    /// Reads the files of a log, in order, and infers its task, which has one role, `robot`. The
    /// task's `source` is the text of its task file.
    pub fn read(
        files: impl IntoIterator<Item = impl Read>,
        options: &LogOptions,
    ) -> Result<(Task, Self), Error> {
        let columns = Columns::read(&decode_all(files)?, options, None)?;
        let mut actions = actions::infer(&columns, options.allow_missing_actions)?;
        let (features, mut found) = infer_features::features(&columns)?;
        found.notes.extend(giveaway::notes(&columns, &found.sources));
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

    /// Reads the files of a log whose states and actions are those of `role`.
    pub fn read_for(
        role: &Role,
        files: impl IntoIterator<Item = impl Read>,
        options: &LogOptions,
    ) -> Result<Self, Error> {
        Self::parse_for(role, &decode_all(files)?, options)
    }

    pub(crate) fn parse_for(
        role: &Role,
        files: &[(Option<u32>, String)],
        options: &LogOptions,
    ) -> Result<Self, Error> {
        let columns = Columns::read(files, options, Some(role))?;
        Self::fill(&columns, match_features::features(&columns, role)?, role, options)
    }

    fn fill(
        columns: &Columns,
        found: Sources,
        role: &Role,
        options: &LogOptions,
    ) -> Result<Self, Error> {
        let parsers: Vec<_> = role.features.iter().map(Parser::new).collect();
        let actions = Names::new(role.actions.iter().map(|action| &action.name));
        let mut rows = Vec::with_capacity(columns.sheet.rows().len());
        for row in columns.sheet.rows() {
            let sources = found.sources.iter().zip(&parsers);
            let state = sources.map(|(source, parser)| source.read(row, parser));
            let state = state.collect::<Result<Packed, _>>()?.0;
            let action = match columns.action(row, &mut String::new())? {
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
        Ok(Self { rows, lines: columns.sheet.rows().map(|row| row.line()).collect(), notes })
    }
}

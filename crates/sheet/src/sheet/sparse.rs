//! Logs that have each topic on a row of its own, as PlotJuggler exports them.

use super::Sheet;
use super::records::Record;
use crate::spelling::{is_missing, is_value};
use crate::{Line, Note};

impl Sheet {
    /// Whether some sensor is mostly recorded on rows without an action, and not on those with one.
    pub fn is_sparse(&self, actions: &[usize]) -> bool {
        let (decisions, others): (Vec<_>, Vec<_>) =
            self.rows.iter().partition(|row| has_action(row, actions));
        let is_apart = |column: usize| {
            let count =
                |rows: &[&Record]| rows.iter().filter(|row| is_value(row.text(column))).count();
            let apart = count(&others);
            apart > 1 && count(&decisions) < apart.min(decisions.len().div_ceil(2))
        };
        (0..self.width).any(is_apart)
    }

    /// Keeps only the rows with an action, and fills each of their empty cells with the latest
    /// reading of its column.
    pub fn carry_readings_forward(&mut self, actions: &[usize]) {
        let mut latest: Vec<Option<&Record>> = vec![None; self.width];
        let mut decisions = Vec::new();
        for row in &self.rows {
            row.filled().for_each(|column| latest[column] = Some(row));
            if has_action(row, actions) {
                let sources = latest.iter().map(|source| source.unwrap_or(row));
                let cells = sources.clone().enumerate().map(|(column, source)| source.text(column));
                let carried_from: Box<[Line]> = sources.map(|source| source.line).collect();
                decisions.push(Record { carried_from, ..Record::new(row.line, cells.collect()) });
            }
        }
        self.notes.push(Note::Sparse { rows: self.rows.len(), decisions: decisions.len() });
        self.rows = decisions;
    }
}

fn has_action(row: &Record, actions: &[usize]) -> bool {
    actions.iter().any(|&column| !is_missing(row.text(column)) && row.text(column) != "-")
}

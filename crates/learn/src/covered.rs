//! The columns by which a row can be new to an action.

use crate::classifier::Row;
use crate::training::Lesson;
use crate::{Column, Training};

/// The positions of those columns.
pub(crate) struct CoveredColumns(Vec<usize>);

impl CoveredColumns {
    /// Nothing if all columns count.
    pub fn of(training: &Training) -> Option<Self> {
        let counts =
            |at: &usize| !matches!(training.columns[*at], Column::Detail | Column::Component);
        let columns = Vec::from_iter((0..training.columns.len()).filter(counts));
        (columns.len() < training.columns.len()).then_some(Self(columns))
    }

    pub fn row(&self, row: &[f64]) -> Row {
        self.0.iter().map(|&at| row[at]).collect()
    }

    /// The lessons with these columns only.
    pub fn training(&self, training: &Training) -> Training {
        let narrowed =
            |lesson: &Lesson| Lesson { row: self.row(&lesson.row)[..].into(), ..lesson.clone() };
        Training {
            columns: self.0.iter().map(|&at| training.columns[at]).collect(),
            lessons: training.lessons.iter().map(narrowed).collect(),
            ..*training
        }
    }
}

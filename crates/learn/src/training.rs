//! Lessons as a learner takes them: columns of known kinds, and the actions that are right.

use smallvec::SmallVec;

/// Some actions by their numbers, in rising order.
pub(crate) type Actions = SmallVec<[u16; 4]>;

/// What the values of one column mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    /// A measurement.
    Number {
        /// The distance between its declared bounds, if it has both.
        range: Option<f64>,
        /// Its noise.
        tolerance: f64,
    },
    /// 0 or 1.
    Flag,
    /// The number of one of several values, which have no order.
    Choice,
    /// One of many numbers that say nearly the same, as a scan's wedges do. It helps to tell actions
    /// apart, but never makes a row new.
    Detail,
    /// One of a vector's numbers. These come after all other columns.
    Component,
}

/// One lesson.
#[derive(Clone, Debug)]
pub(crate) struct Lesson {
    pub row: Box<[f64]>,
    pub actions: Actions,
    pub evidence: Evidence,
}

/// What a lesson can tell of a learner's errors.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// It answers a check, and so is a fair sample of what robots decide alone.
    pub is_check: bool,
    /// A second look has confirmed it, and so it is no slip.
    pub is_confirmed: bool,
}

/// The lessons to fit.
#[derive(Clone, Debug)]
pub struct Training {
    pub(crate) columns: Vec<Column>,
    pub(crate) action_count: usize,
    pub(crate) lessons: Vec<Lesson>,
}

impl Training {
    /// No lessons yet, with actions in `0..action_count`.
    pub fn new(columns: Vec<Column>, action_count: usize) -> Self {
        Self { columns, action_count, lessons: Vec::new() }
    }

    /// Adds a row of finite numbers, with the actions that are right there.
    pub fn push(&mut self, row: &[f64], actions: &[u16], evidence: Evidence) {
        let mut actions = Actions::from_slice(actions);
        actions.sort_unstable();
        assert_eq!(row.len(), self.columns.len());
        assert!(actions.last().is_some_and(|&last| usize::from(last) < self.action_count));
        self.lessons.push(Lesson { row: row.into(), actions, evidence });
    }

    /// The lessons at these positions.
    pub(crate) fn only(&self, positions: impl Iterator<Item = usize>) -> Self {
        let lessons = positions.map(|at| self.lessons[at].clone()).collect();
        Self { columns: self.columns.clone(), action_count: self.action_count, lessons }
    }

    /// The rows in which each action is right.
    pub(crate) fn rows_by_action(&self) -> Vec<Vec<&[f64]>> {
        let mut rows = vec![Vec::new(); self.action_count];
        for lesson in &self.lessons {
            for &action in &lesson.actions {
                rows[usize::from(action)].push(&*lesson.row);
            }
        }
        rows
    }

    pub(crate) fn values(&self, column: usize) -> impl Iterator<Item = f64> {
        self.lessons.iter().map(move |lesson| lesson.row[column])
    }
}

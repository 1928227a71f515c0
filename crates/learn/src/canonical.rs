//! Orders rows and columns by their values alone, so that no fit depends on how they arrived.

use std::ops::Range;

use crate::Examples;
use crate::classifier::Row;
use crate::rng::mix;

/// How often columns that look alike are compared again through the rows that they appear in.
const REFINEMENTS: usize = 3;

/// The order in which a learner sees columns and rows.
#[derive(Debug)]
pub(crate) struct Order {
    columns: Vec<usize>,
    /// Runs of columns that the examples cannot tell apart. Any order of them would be arbitrary,
    /// so each row's values are sorted within the run instead.
    twins: Vec<Range<usize>>,
    rows: Vec<usize>,
}

impl Order {
    /// The order, and the examples put into it. Rows go by a hash of their values, so any stretch
    /// of them is a fair sample.
    pub(crate) fn of(examples: &Examples) -> (Self, Examples) {
        assert!(examples.len() > 0, "a fit needs at least one example");
        let hashes = column_hashes(examples);
        let mut columns: Vec<usize> = (0..examples.width()).collect();
        columns.sort_unstable_by_key(|&column| hashes[column]);
        let mut twins = Vec::new();
        let mut start = 0;
        for run in columns.chunk_by(|&a, &b| hashes[a] == hashes[b]) {
            if run.len() > 1 {
                twins.push(start..start + run.len());
            }
            start += run.len();
        }

        let order = Self { columns, twins, rows: rows_by_hash(examples, &hashes) };

        let mut ordered = Examples::new(examples.width(), examples.class_count());
        ordered.details = examples.details;
        for &row in &order.rows {
            ordered.push(&order.arrange(examples.row(row)), examples.classes()[row]);
        }
        (order, ordered)
    }

    /// The order of the rows alone.
    pub(crate) fn rows_of(examples: &Examples) -> Vec<usize> {
        rows_by_hash(examples, &column_hashes(examples))
    }

    /// A row's values in the learner's order.
    pub(crate) fn arrange(&self, row: &[f64]) -> Row {
        assert_eq!(row.len(), self.columns.len(), "a row must be as wide as the examples");
        let mut arranged = Row::from_slice(row);
        for (value, &at) in arranged.iter_mut().zip(&self.columns) {
            *value = without_negative_zero(row[at]);
        }
        for run in &self.twins {
            arranged[run.clone()].sort_unstable_by(f64::total_cmp);
        }
        arranged
    }

    /// Where a row of the ordered examples stood among those that were given.
    pub(crate) fn origin(&self, row: usize) -> usize {
        self.rows[row]
    }
}

fn without_negative_zero(value: f64) -> f64 {
    value + 0.0
}

fn cell_hash(value: f64, crossing: u64) -> u64 {
    mix(without_negative_zero(value).to_bits(), crossing)
}

/// Colour refinement: a column is known by its values and the rows they are in, and a row by its
/// class, its values and the columns they are in. Hashes are summed, since a sum has no order.
fn column_hashes(examples: &Examples) -> Vec<u64> {
    let mut columns = vec![0_u64; examples.width()];
    let mut rows: Vec<u64> = examples.classes().iter().map(|&class| class as u64).collect();
    for _ in 0..=REFINEMENTS {
        for (row, &row_hash) in examples.rows().zip(&rows) {
            for (column, &value) in columns.iter_mut().zip(row) {
                *column = column.wrapping_add(cell_hash(value, row_hash));
            }
        }
        let mut sorted = columns.clone();
        sorted.sort_unstable();
        if sorted.is_sorted_by(|a, b| a < b) {
            break;
        }
        rows = row_hashes(examples, &columns);
    }
    columns
}

fn rows_by_hash(examples: &Examples, columns: &[u64]) -> Vec<usize> {
    let mut rows: Vec<_> = row_hashes(examples, columns).into_iter().zip(0..).collect();
    rows.sort_unstable();
    rows.into_iter().map(|(_, row)| row).collect()
}

fn row_hashes(examples: &Examples, columns: &[u64]) -> Vec<u64> {
    let hash = |(row, &class): (&[f64], &usize)| {
        let cells = row.iter().zip(columns).map(|(&value, &column)| cell_hash(value, column));
        mix(cells.fold(0, u64::wrapping_add), class as u64)
    };
    examples.rows().zip(examples.classes()).map(hash).collect()
}

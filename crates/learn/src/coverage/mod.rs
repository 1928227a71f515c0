//! Where each action was taught. A classifier is as sure far from its lessons as among them, so
//! its votes cannot tell.

mod islands;
mod pairs;

use self::islands::Islands;
use self::pairs::{Grid, Pairs};
use crate::{Certainty, Column, Training};

/// An action reaches past its lessons by this share of a number's range.
const MARGIN: f64 = 0.05;
/// With more columns than this it reaches further, since some are always at an extreme by chance.
const FEW_COLUMNS: f64 = 6.0;
/// It never reaches further than this share of the range that was taught.
const LONGEST_MARGIN: f64 = 0.5;
/// Between two lessons of an action, a gap of this many margins is bridged.
const BRIDGED_MARGINS: f64 = 5.0;
/// Up to this many margins past an action's lessons, a value that another action was taught with
/// is a close call, and not yet a new situation.
const FRINGE_MARGINS: f64 = 4.0;

/// The states that are near enough to each action's lessons.
#[derive(Debug)]
pub(crate) struct Coverage {
    grid: Grid,
    /// `None` for an action that has no lesson.
    actions: Vec<Option<Covered>>,
    /// What the lessons of all actions reach, in each column.
    taught: Vec<Reach>,
}

#[derive(Debug)]
struct Covered {
    columns: Vec<Reach>,
    pairs: Pairs,
}

/// The values of one column that an action reaches.
#[derive(Debug)]
enum Reach {
    /// The islands, and their margin.
    Near(Islands, f64),
    /// In rising order.
    Exactly(Vec<f64>),
}

impl Coverage {
    pub fn of(training: &Training) -> Self {
        let margin_of = |column| margin(training, column);
        let margins: Vec<_> = (0..training.columns.len()).map(margin_of).collect();
        let grid = Grid::new(training, &margins);
        let covered = |rows: Vec<&[f64]>| {
            let reach = |(column, &margin): (usize, &Option<f64>)| {
                Reach::of(rows.iter().map(|row| row[column]).collect(), margin)
            };
            (!rows.is_empty()).then(|| Covered {
                columns: margins.iter().enumerate().map(reach).collect(),
                pairs: Pairs::of(&rows, &grid),
            })
        };
        let taught = |(column, &margin)| Reach::of(training.values(column).collect(), margin);
        Self {
            actions: training.rows_by_action().into_iter().map(covered).collect(),
            taught: margins.iter().enumerate().map(taught).collect(),
            grid,
        }
    }

    /// How certain of `action` a learner may be at most, by where that was taught.
    pub fn certainty(&self, row: &[f64], action: usize) -> Certainty {
        let Some(covered) = &self.actions[action] else { return Certainty::New };
        let mut certainty = Certainty::Sure;
        for ((own, taught), &value) in covered.columns.iter().zip(&self.taught).zip(row) {
            if own.contains(value, 1.0) {
                continue;
            }
            if !own.contains(value, FRINGE_MARGINS) || !taught.contains(value, 1.0) {
                return Certainty::New;
            }
            certainty = Certainty::Unsure;
        }
        certainty.min(covered.pairs.certainty(row, &self.grid))
    }
}

impl Reach {
    fn of(mut values: Vec<f64>, margin: Option<f64>) -> Self {
        if let Some(margin) = margin {
            return Self::Near(Islands::of(&values, BRIDGED_MARGINS * margin), margin);
        }
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        Self::Exactly(values)
    }

    /// Whether `value` lies within so many margins of the lessons.
    fn contains(&self, value: f64, margins: f64) -> bool {
        match self {
            Self::Near(islands, margin) => islands.are_near(value, margins * margin),
            Self::Exactly(values) => {
                values.binary_search_by(|known| known.total_cmp(&value)).is_ok()
            }
        }
    }
}

/// How far past its lessons an action reaches in a column, if that is a number.
fn margin(training: &Training, column: usize) -> Option<f64> {
    let Column::Number { range, tolerance } = training.columns[column] else { return None };
    let taught = Islands::of(&Vec::from_iter(training.values(column)), 0.0).longest();
    // Bounds that are far wider than the readings say little about what a small step is.
    let magnitude = taught.low.abs().max(taught.high.abs()).max(taught.length());
    let declared = range.map_or(0.0, |range| MARGIN * range.min(magnitude));
    let declared = declared.min(LONGEST_MARGIN * taught.length());
    let widening = (training.columns.len() as f64 / FEW_COLUMNS).max(1.0).sqrt();
    Some(((widening * MARGIN).min(LONGEST_MARGIN) * taught.length()).max(declared).max(tolerance))
}

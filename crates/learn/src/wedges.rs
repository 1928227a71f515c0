//! A scan as a learner sees it: the nearest reading in wedges of several widths.
//!
//! What a teacher goes by is how near something is ahead or beside, and not which beam sees it. A
//! wedge's nearest reading is also deaf to a dropped beam.

use smallvec::SmallVec;

use crate::Column;

/// Beams are gathered into at most this many cells, of which wedges are made.
const MOST_CELLS: usize = 24;
/// The widths of the wedges in cells, each with the step from one wedge to the next.
const WIDTHS: [(usize, usize); 4] = [(1, 1), (3, 1), (5, 1), (8, 2)];
/// A scan is new to an action by this many wide wedges. Some narrow one always would be, by chance.
const COVERED: usize = 6;

/// The wedges of one scan.
#[derive(Debug)]
pub struct Wedges {
    cells: usize,
    /// Each wedge's first cell, and the one after its last. The covered ones come first.
    spans: Vec<(usize, usize)>,
    covered: usize,
    farthest: f64,
}

impl Wedges {
    /// For a scan in which all readings from `farthest` up are alike.
    pub fn new(beams: usize, is_circle: bool, farthest: f64) -> Self {
        let cells = beams.min(MOST_CELLS);
        let covered = cells.min(COVERED);
        let wide = (0..covered).map(|at| (cells * at / covered, cells * (at + 1) / covered));
        let mut spans = Vec::from_iter(wide);
        for (width, step) in WIDTHS.into_iter().filter(|(width, _)| *width < cells) {
            let starts = if is_circle { cells } else { cells - width + 1 };
            let wedges = (0..starts).step_by(step).map(|first| (first, first + width));
            spans.extend(Vec::from_iter(wedges.filter(|wedge| !spans.contains(wedge))));
        }
        Self { cells, spans, covered, farthest }
    }

    /// How many cells of about equal width the beams are to be gathered into.
    pub fn cells(&self) -> usize {
        self.cells
    }

    /// The columns that [`Self::extend`] fills.
    pub fn columns(&self, tolerance: f64) -> impl Iterator<Item = Column> {
        let covered = Column::Number { range: Some(1.0), tolerance: tolerance / self.farthest };
        (0..self.spans.len())
            .map(move |at| if at < self.covered { covered } else { Column::Detail })
    }

    /// Adds a scan to a row, given each cell's nearest reading: infinity, if it has none.
    pub fn extend(&self, row: &mut impl Extend<f64>, nearest: impl Fn(usize) -> f64) {
        let measured: SmallVec<[f64; MOST_CELLS]> = (0..self.cells).map(nearest).collect();
        // Twice round, for the wedges that cross the seam of a circle.
        let mut cells = [0.0; 2 * MOST_CELLS];
        for (at, &own) in measured.iter().enumerate() {
            let beside =
                || measured[at.saturating_sub(1)].min(measured[(at + 1).min(self.cells - 1)]);
            let nearest = if own.is_finite() { own } else { beside() };
            // The root spreads out the near readings, which matter most.
            cells[at] = (nearest / self.farthest).min(1.0).sqrt();
            cells[at + self.cells] = cells[at];
        }
        let least = |a: f64, b: &f64| if *b < a { *b } else { a };
        row.extend(
            self.spans.iter().map(|&(first, end)| cells[first..end].iter().fold(1.0, least)),
        );
    }
}

//! A state as a learner takes it: a row of numbers.
//!
//! A scan becomes the nearest readings of its wedges, and a vector its direction and its length.

use smallvec::SmallVec;
use tutela_learn::{Column, Wedges, direction_and_length};

use crate::Value;
use crate::task::{ArrayPlace, Kind, Role, Scan, nearest_beam};

/// Where a scan has no `max`, nothing in range counts as this many times the farthest reading.
const BEYOND: f64 = 1.25;

pub(super) type Row = SmallVec<[f64; 128]>;

/// Makes rows of states that all have the same nulls.
pub(super) struct Inputs {
    /// The positions of the known features that are no arrays.
    singles: Vec<usize>,
    scans: Vec<ScanInput>,
    vectors: Vec<ArrayPlace>,
    columns: Vec<Column>,
}

struct ScanInput {
    scan: Scan,
    place: ArrayPlace,
    wedges: Wedges,
}

impl Inputs {
    /// For the states of some lessons, of which there must be one at least.
    pub fn new(role: &Role, taught: &[&[Value]]) -> Self {
        let mut inputs = Self { singles: vec![], scans: vec![], vectors: vec![], columns: vec![] };
        let known = role.features.iter().enumerate().filter(|(at, _)| !taught[0][*at].is_null());
        for (at, feature) in known {
            let column = match &feature.kind {
                Kind::Bool => Column::Flag,
                Kind::Choice { .. } => Column::Choice,
                Kind::Number { min, max, .. } => Column::Number {
                    range: max.zip(*min).map(|(max, min)| max - min),
                    tolerance: feature.kind.tolerance(),
                },
                Kind::Scan(scan) => {
                    inputs.scans.push(ScanInput::new(scan, feature.place, taught));
                    continue;
                }
                Kind::Vector { .. } => {
                    inputs.vectors.push(feature.place);
                    continue;
                }
            };
            inputs.singles.push(at);
            inputs.columns.push(column);
        }
        for ScanInput { scan, wedges, .. } in &inputs.scans {
            inputs.columns.extend(wedges.columns(scan.tolerance));
        }
        for place in &inputs.vectors {
            inputs.columns.extend(vec![Column::Component; place.of(taught[0]).len() + 1]);
        }
        inputs
    }

    pub fn columns(&self) -> Vec<Column> {
        self.columns.clone()
    }

    pub fn row(&self, state: &[Value]) -> Row {
        let mut row = Row::from_iter(self.singles.iter().filter_map(|&at| state[at].get()));
        for ScanInput { scan, place, wedges } in &self.scans {
            let beams = place.of(state);
            let nearest = |cell| nearest_beam(&beams[scan.sector(cell, wedges.cells())]);
            wedges.extend(&mut row, nearest);
        }
        for place in &self.vectors {
            let components = place.of(state).iter().map(|value| value.get().unwrap_or_default());
            row.extend(direction_and_length(components));
        }
        row
    }
}

impl ScanInput {
    fn new(scan: &Scan, place: ArrayPlace, taught: &[&[Value]]) -> Self {
        let farthest = scan.max.unwrap_or_else(|| {
            let readings = taught.iter().flat_map(|state| Scan::distances(place.of(state)));
            BEYOND * readings.filter(|distance| distance.is_finite()).fold(1e-9, f64::max)
        });
        let wedges = Wedges::new(scan.beams, scan.is_circle(), farthest);
        Self { scan: scan.clone(), place, wedges }
    }
}

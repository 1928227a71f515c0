//! Whether two scans show the same situation.
//!
//! Among hundreds of beams, some always stray: by noise, at an object's edge, or for want of an
//! echo. So no single beam counts, unless beams are so far apart that each sees things of its own.

use super::Scan;
use super::scan::{distance, nearest};
use crate::Value;

/// A beam is clearly nearer than another by more than this many tolerances.
const CLEARLY: f64 = 4.0;
/// From this angle between beams, one that is clearly nearer is enough.
const SPARSE_DEG: f64 = 15.0;
/// No more than one beam in this many may be clearly nearer on its own.
const STRAY_ONE_IN: usize = 8;
/// A surface that has come a little nearer shows in the mean of this many beams.
const BLOCK: usize = 16;
/// Noise moves the mean of some beams by less than this many tolerances over the root of their count.
const MEAN_NOISE: f64 = 5.5;
const SECTORS: usize = 8;

impl Scan {
    pub(super) fn same_situation(&self, first: &[Value], second: &[Value]) -> bool {
        self.tolerance > 0.0
            && !self.shows_more(first, second)
            && !self.shows_more(second, first)
            && !self.is_shifted(first, second)
            && !(first.chunks(BLOCK).zip(second.chunks(BLOCK)))
                .any(|(first, second)| self.is_shifted(first, second))
    }

    /// Whether `scan` shows something that `other` does not.
    fn shows_more(&self, scan: &[Value], other: &[Value]) -> bool {
        let clearly = CLEARLY * self.tolerance;
        let is_sparse = self.step_deg().abs() >= SPARSE_DEG;
        // Of each beam that is nearer, whether it is also nearer than the other's beams beside it.
        // If not, it shows an edge that has moved by one beam, or a hole in the other scan.
        let nearer = |at: usize| {
            let reach = distance(scan[at])? + clearly;
            let is_nearer = distance(other[at]).unwrap_or_else(|| around(other, at)) > reach;
            Some(is_nearer.then(|| around(other, at) > reach))
        };
        let mut previous = (0..scan.len()).rev().find_map(nearer).flatten();
        previous = previous.filter(|_| self.is_circle());
        let mut strays = 0;
        (0..scan.len()).filter_map(nearer).any(|beam| {
            let is_pair = beam.zip(previous).is_some_and(|(one, other)| one || other);
            previous = beam;
            strays += usize::from(beam == Some(true));
            is_pair || (is_sparse && beam.is_some()) || strays > 1 + scan.len() / STRAY_ONE_IN
        })
    }

    /// Whether these beams differ on average by more than noise. Those that stray are left out.
    fn is_shifted(&self, first: &[Value], second: &[Value]) -> bool {
        let gaps =
            first.iter().zip(second).filter_map(|(a, b)| Some(distance(*a)? - distance(*b)?));
        let small = gaps.filter(|gap| gap.abs() <= CLEARLY * self.tolerance);
        let (count, sum) = small.fold((0.0, 0.0), |(count, sum), gap| (count + 1.0, sum + gap));
        sum.abs() > self.tolerance * (1.0 + 1e-9) * f64::max(count, MEAN_NOISE * f64::sqrt(count))
    }

    pub(crate) fn outline(&self, scan: &[Value]) -> Outline {
        let mut outline = Outline::default();
        for sector in 0..SECTORS {
            let beams = self.sector(sector, SECTORS);
            let wider = &scan[beams.start.saturating_sub(1)..scan.len().min(beams.end + 1)];
            let mut pair = f64::INFINITY;
            let mut has_gap = false;
            for two in scan[beams].windows(2) {
                match (distance(two[0]), distance(two[1])) {
                    (Some(a), Some(b)) if a < pair && b < pair => pair = a.max(b),
                    (None, None) => has_gap = true,
                    _ => {}
                }
            }
            let free = if has_gap { 0.0 } else { nearest(wider) };
            outline.0[sector] = self.level(free);
            outline.0[SECTORS + sector] = !self.level(pair + CLEARLY * self.tolerance);
        }
        outline
    }

    /// A distance in a byte, with sixteen steps for each doubling. A greater one never gets less.
    fn level(&self, distance: f64) -> u8 {
        let steps = |number: f64| number.to_bits() >> 48;
        steps(distance).saturating_sub(steps(self.tolerance)).min(u8::MAX.into()) as u8
    }
}

/// The nearest of a beam and those beside it. If all were dropped, anything may be there.
fn around(scan: &[Value], at: usize) -> f64 {
    let nearest = nearest(&scan[at.saturating_sub(1)..scan.len().min(at + 2)]);
    if nearest.is_finite() { nearest } else { 0.0 }
}

/// A few bytes of a scan, which quickly rule out most scans that do not match it.
///
/// For each sector, the first half has a distance within which there is nothing. The second has,
/// inverted, one past which anything is clearly farther than two neighbouring beams.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline([u8; 2 * SECTORS]);

impl Outline {
    /// A test that the outline of every scan in the same situation passes.
    pub fn filter(self) -> impl Fn(&Self) -> bool {
        let most: [u8; 2 * SECTORS] =
            std::array::from_fn(|at| !self.0[(at + SECTORS) % (2 * SECTORS)]);
        // Without a branch, so that all bytes are compared at once.
        move |other| other.0.iter().zip(most).fold(true, |all, (byte, most)| all & (*byte <= most))
    }
}

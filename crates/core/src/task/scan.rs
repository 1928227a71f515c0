//! A scan: distances along evenly spaced beams, as a lidar or a ring of sonars gives them.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::array::LARGEST;
use crate::Value;

/// How a state holds a beam that gave no reading. Null would make the whole scan unknown.
const DROPPED: f64 = -1.0;
/// Dropped beams make a scan unknown if so many lie side by side, and span [`DARK_DEG`].
const DARK_BEAMS: usize = 3;
const DARK_DEG: f64 = 15.0;
/// Angles that differ by less are the same. Sums of steps are not exact.
const ROUNDING_DEG: f64 = 1e-6;

/// The shape of a scan.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Scan {
    /// How many distances it has.
    pub beams: usize,
    /// The angle of the first beam, anticlockwise from straight ahead.
    pub from_deg: f64,
    /// The angle of the last.
    pub to_deg: f64,
    /// What a beam that is too close to measure reads as. By default, 0.
    pub min: Option<f64>,
    /// What a beam with nothing in range reads as.
    pub max: Option<f64>,
    /// What it is measured in.
    pub unit: Option<String>,
    /// The noise of one beam.
    pub tolerance: f64,
}

/// Some neighbouring beams. After a scan's last beam comes its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wedge {
    /// The position of its first beam.
    pub first: usize,
    /// How many it has.
    pub beams: usize,
}

impl Wedge {
    /// The nearest reading among its beams, unless all of them were dropped.
    pub fn nearest(self, scan: &[Value]) -> Option<f64> {
        let end = self.first + self.beams;
        let runs = [self.first..end.min(scan.len()), 0..end.saturating_sub(scan.len())];
        let nearest = runs.map(|run| nearest(&scan[run]));
        Some(nearest[0].min(nearest[1])).filter(|nearest| nearest.is_finite())
    }
}

/// A beam's distance, unless it was dropped. With nothing in range and no `max`, it is huge.
pub(crate) fn distance(beam: Value) -> Option<f64> {
    beam.get().filter(|distance| *distance >= 0.0)
}

/// Infinite if all the beams were dropped.
pub(crate) fn nearest(beams: &[Value]) -> f64 {
    let distances = beams.iter().map(|&beam| distance(beam).unwrap_or(f64::INFINITY));
    distances.fold(f64::INFINITY, |least, distance| if distance < least { distance } else { least })
}

impl Scan {
    /// The angle of the last of `beams` that go once round, anticlockwise, from `from_deg`.
    pub fn end_of_circle(beams: usize, from_deg: f64) -> f64 {
        from_deg + 360.0 - 360.0 / beams as f64
    }

    /// The angle from one beam to the next, which is negative if they go clockwise.
    pub fn step_deg(&self) -> f64 {
        (self.to_deg - self.from_deg) / (self.beams - 1) as f64
    }

    /// The angle of a beam.
    pub fn angle_deg(&self, beam: usize) -> f64 {
        self.from_deg + self.step_deg() * beam as f64
    }

    /// Whether the last beam is a neighbour of the first.
    pub fn is_circle(&self) -> bool {
        self.step_deg().abs() * (self.beams as f64 + 0.5) >= 360.0
    }

    /// The wedge of all its beams.
    pub fn whole(&self) -> Wedge {
        Wedge { first: 0, beams: self.beams }
    }

    /// The beams from one angle anticlockwise to another, ends included, or what is wrong.
    pub fn wedge(&self, [from, to]: [f64; 2]) -> Result<Wedge, String> {
        if !(from.abs() <= 720.0 && to.abs() <= 720.0) {
            return Err("each angle must be from -720 to 720".into());
        }
        if from > to && !self.is_circle() {
            return Err(format!("a wedge goes anticlockwise, so write [{to}, {from}]"));
        }
        let width = if from > to { (to - from).rem_euclid(360.0) } else { to - from };
        let holds = |beam: usize| {
            let past_start = (self.angle_deg(beam) - from + ROUNDING_DEG).rem_euclid(360.0);
            past_start <= width + 2.0 * ROUNDING_DEG
        };
        let beams = (0..self.beams).filter(|&beam| holds(beam)).count();
        let starts = |&beam: &usize| holds(beam) && !holds((beam + self.beams - 1) % self.beams);
        if beams == 0 {
            let (first, last, step) = (self.from_deg, self.to_deg, self.step_deg().abs());
            return Err(format!(
                "no beam lies from {from}° to {to}°; they go from {first}° to {last}°, \
                 {step:.1}° apart"
            ));
        }
        Ok(Wedge { first: (0..self.beams).find(starts).unwrap_or(0), beams })
    }

    /// Angles with few digits for which [`Self::wedge`] gives `wedge`.
    pub fn degrees(&self, wedge: Wedge) -> [f64; 2] {
        let step = self.step_deg().abs();
        let ends = [wedge.first, (wedge.first + wedge.beams - 1) % self.beams];
        let [start, end] = if self.step_deg() > 0.0 { ends } else { [ends[1], ends[0]] };
        let from = self.angle_deg(start);
        let width = (self.angle_deg(end) - from).rem_euclid(360.0);
        let from = if self.is_circle() { (from + 180.0).rem_euclid(360.0) - 180.0 } else { from };
        // Rounded outwards, but never as far as the next beam.
        let mut scales = (0..6).map(|digits| 10_f64.powi(digits));
        let scale = scales.find(|scale| step * scale >= 1.0).unwrap_or(1e6);
        let low = ((from + ROUNDING_DEG / 2.0) * scale).floor();
        let high = ((from + width - ROUNDING_DEG / 2.0) * scale).ceil();
        [low / scale + 0.0, high / scale + 0.0]
    }

    /// The beams of one of `count` sectors of about equal width.
    pub(crate) fn sector(&self, sector: usize, count: usize) -> Range<usize> {
        self.beams * sector / count..self.beams * (sector + 1) / count
    }

    /// The beams as a state holds them, unless too many were dropped.
    pub(super) fn values(&self, distances: &[f64]) -> Option<Vec<Value>> {
        let value = |&distance: &f64| match distance {
            f64::NEG_INFINITY => self.min.unwrap_or(0.0),
            0.0.. => distance.min(self.max.unwrap_or(LARGEST)),
            _ => DROPPED,
        };
        let beams = Vec::from_iter(distances.iter().map(value).map(Value::from));
        (!self.is_dark(&beams)).then_some(beams)
    }

    /// The inverse of [`Self::values`].
    pub(crate) fn distances(beams: &[Value]) -> Vec<f64> {
        let written = |&beam: &Value| match distance(beam) {
            Some(LARGEST..) => f64::INFINITY,
            distance => distance.unwrap_or(f64::NAN),
        };
        beams.iter().map(written).collect()
    }

    /// Whether most beams were dropped, or all of a wedge that could hide something.
    fn is_dark(&self, beams: &[Value]) -> bool {
        let is_dropped = |beam: &&Value| distance(**beam).is_none();
        let dropped = beams.iter().filter(is_dropped).count();
        let longest = DARK_BEAMS.max((DARK_DEG / self.step_deg().abs() - 1e-6).ceil() as usize);
        if 2 * dropped > beams.len() || dropped < longest {
            return 2 * dropped > beams.len();
        }
        let again = if self.is_circle() { &beams[..longest] } else { &[] };
        let mut run = 0;
        beams.iter().chain(again).any(|beam| {
            run = if is_dropped(&beam) { run + 1 } else { 0 };
            run >= longest
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(beams: usize, from_deg: f64, to_deg: f64) -> Scan {
        Scan { beams, from_deg, to_deg, min: None, max: None, unit: None, tolerance: 0.0 }
    }

    #[test]
    fn a_wedge_holds_its_end_beams_and_may_cross_the_seam_of_a_circle() {
        let circle = scan(360, 0.0, 359.0);
        assert_eq!(circle.wedge([-30.0, 30.0]), Ok(Wedge { first: 330, beams: 61 }));
        assert_eq!(circle.wedge([150.0, -150.0]), Ok(Wedge { first: 150, beams: 61 }));
        assert_eq!(circle.wedge([-180.0, 180.0]), Ok(circle.whole()));
        let clockwise = scan(5, 90.0, -90.0);
        assert_eq!(clockwise.wedge([0.0, 90.0]), Ok(Wedge { first: 0, beams: 3 }));
    }

    #[test]
    fn the_degrees_of_any_wedge_give_that_wedge_again() {
        let shapes = [(24, 0.0, 345.0), (120, -90.0, 90.0), (50, 135.0, -135.0), (77, -3.0, 4.0)];
        for (beams, from_deg, to_deg) in shapes {
            let scan = scan(beams, from_deg, to_deg);
            for (first, beams) in (0..beams).flat_map(|at| [1, 2, 9].map(|count| (at, count))) {
                let wedge = Wedge { first, beams };
                assert_eq!(scan.wedge(scan.degrees(wedge)), Ok(wedge), "{scan:?}");
            }
        }
    }
}

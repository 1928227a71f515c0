//! Works out a question's regions and worth.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

use super::{Benefit, REGIONS, Region, arrays};
use crate::log::LogState;
use crate::policy::{Reason, Verdict};
use crate::task::{Kind, Role};
use crate::{PolicyKey, Situation, Value};

/// A region is a cell of a grid over this many features. Each region has a grid of its own.
const GRID_FEATURES: usize = 3;
/// The width of a cell, as a share of a number's range.
const CELL: f64 = 0.3;
/// A state is wholly unlike a lesson at this distance, or with another bool or choice.
const FAR: f64 = 0.4;
/// Among more features than this, each counts for less in a distance.
const FEW_FEATURES: f64 = 4.0;
/// A number without bounds is placed by its logarithm, of which this much stands for its range.
const LOG_RANGE: f64 = 3.0;
/// Below this, or below its tolerance, such a number is as good as zero.
const LEAST_MAGNITUDE: f64 = 0.001;
/// The doubt of a learner whose votes agree, but whose record holds it back.
const LEAST_DOUBT: f64 = 0.1;
/// A question is compared with evenly spaced lessons that have about this many values in all.
const MOST_COMPARED: usize = 8192;

/// Assesses questions under the log as it is now.
pub struct Assessor<'a> {
    log: &'a LogState,
    /// For each policy met so far, the positions of some of its lessons, one after another.
    lessons: HashMap<PolicyKey, Vec<f64>>,
}

impl<'a> Assessor<'a> {
    pub fn new(log: &'a LogState) -> Self {
        Self { log, lessons: HashMap::default() }
    }

    /// Nothing, if the role's learner does not generalise.
    pub fn assess(&mut self, situation: &Situation) -> Option<Benefit> {
        let role = self.log.task().role(situation.policy.role);
        if !role.learner.is_fitted() || role.features.is_empty() {
            return None;
        }
        let verdict = self.log.judge(situation);
        let place = Vec::from_iter(positions(role, &situation.state));
        let worth =
            doubt(verdict) * self.distance_to_lessons(role, &situation.policy, &place) / FAR;
        let is_close_call = matches!(verdict, Verdict::Unsure(Reason::Unsure, _));
        let nulls = Vec::from_iter(situation.state.iter().map(|value| value.is_null()));
        let guess = verdict.guess().map(|guess| guess.action);
        let kind = hash((&situation.policy, &situation.barred, nulls, is_close_call, guess));
        Some(Benefit {
            regions: std::array::from_fn(|grid| region(kind, grid, &place)),
            worth: (worth * f64::from(u8::MAX)).ceil() as u8,
            revision: self.log.fitted_to(&situation.policy),
        })
    }

    /// The distance to the nearest lesson, up to `FAR`.
    fn distance_to_lessons(&mut self, role: &Role, key: &PolicyKey, place: &[f64]) -> f64 {
        let policy = self.log.policy(key);
        let lessons = self.lessons.entry(key.clone()).or_insert_with(|| {
            let step = (policy.count() * place.len()).div_ceil(MOST_COMPARED).max(1);
            let lessons = policy.lessons().step_by(step);
            lessons.flat_map(|lesson| positions(role, &lesson.situation.state)).collect()
        });
        let shrink = (FEW_FEATURES / place.len() as f64).min(1.0);
        let squared = |lesson: &[f64]| -> f64 {
            let gaps = place.iter().zip(lesson).map(|(a, b)| (a - b) * (a - b));
            gaps.sum::<f64>() * shrink
        };
        lessons.chunks(place.len()).map(squared).fold(FAR * FAR, f64::min).sqrt()
    }
}

/// From 0 for a learner that is sure, to 1 for one that is torn or knows nothing.
fn doubt(verdict: Verdict) -> f64 {
    match verdict {
        Verdict::Unsure(Reason::Unsure, Some(guess)) => {
            (2.0 * (1.0 - f64::from(guess.confidence))).clamp(LEAST_DOUBT, 1.0)
        }
        _ => 1.0,
    }
}

/// Each value on a scale on which a number's range is 1. A null is far from every known value.
fn positions(role: &Role, state: &[Value]) -> impl Iterator<Item = f64> {
    const NULL: f64 = -1e6;
    let values = role.features.iter().zip(state);
    values.flat_map(|(feature, value)| {
        let own = value.get().map_or(NULL, |known| position(&feature.kind, known));
        let of_array = || arrays::position(&feature.kind, feature.place.of(state));
        let array = feature.kind.is_array().then(of_array).into_iter().flatten();
        let single = (!feature.kind.is_array()).then_some(own);
        array.map(move |number| number + own).chain(single)
    })
}

fn position(kind: &Kind, value: f64) -> f64 {
    match *kind {
        Kind::Number { min: Some(min), max: Some(max), .. } => (value - min) / (max - min),
        Kind::Number { tolerance, .. } => {
            let magnitude = value.abs() / tolerance.max(LEAST_MAGNITUDE);
            magnitude.ln_1p().copysign(value) / LOG_RANGE
        }
        Kind::Bool | Kind::Choice { .. } => value,
        Kind::Scan(_) | Kind::Vector { .. } => 0.0,
    }
}

/// The cell of one grid. The grids take the features in turn, and are shifted against each other,
/// so that near states share most of their cells wherever they lie.
fn region(kind: u64, grid: usize, place: &[f64]) -> Region {
    let stride = (place.len() / (REGIONS * GRID_FEATURES)).max(1);
    let cell: [i64; GRID_FEATURES] = std::array::from_fn(|axis| {
        let feature = (grid * GRID_FEATURES + axis) * stride % place.len();
        let shift = f64::from(hash((grid as u64, feature as u64)) as u16) / f64::from(u16::MAX);
        (place[feature] / CELL + shift).floor() as i64
    });
    Region(hash((kind, grid as u64, cell)) as u32)
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

//! Telling a sensor's noise from a real change, for numbers that have no tolerance.

use crate::task::{Combine, Feature, Kind, Packed, Role, Source};
use crate::{State, Value};

/// A change of up to this share of a reading is noise.
const OF_READING: f64 = 0.05;
/// So is a change of up to this share of its gauge.
const OF_GAUGE: f64 = 0.01;
/// A reading is on its way somewhere if this share of all its movement was in one direction.
const ONE_WAY: f64 = 0.9;
/// A few readings understate their noise, so later ones may stray this many times their range.
const MARGIN: f64 = 4.0;

/// Whether a feature is a measurement whose noise the task does not give.
fn may_be_noisy(feature: &Feature) -> bool {
    let is_exact = matches!(
        feature.source,
        Source::Sent { .. } | Source::Heard { combine: Combine::Count, .. }
    );
    feature.kind.is_number() && feature.kind.tolerance() == 0.0 && !is_exact
}

fn may_be_noisy_array(feature: &Feature) -> bool {
    feature.kind.is_array() && !feature.kind.is_tolerant_array()
}

/// Whether two states are the same situation but for such measurements.
pub(super) fn differ_only_in_measurements(role: &Role, then: &[Value], now: &[Value]) -> bool {
    let levelled = role.features.iter().enumerate().map(|(at, feature)| {
        let is_known = !then[at].is_null() && !now[at].is_null();
        let is_noise = may_be_noisy(feature)
            || (may_be_noisy_array(feature) && feature.array_difference(then, now) <= OF_READING);
        role.feature_value(at, if is_known && is_noise { then } else { now })
    });
    role.same_situation(then, &Packed::from_iter(levelled).0)
}

/// The state of a robot that is stuck, and how far noise takes each of its measurements.
pub(super) struct Standstill {
    pub state: State,
    /// The position of each measurement, with its lowest and highest reading.
    bands: Vec<(usize, f64, f64)>,
}

impl Standstill {
    /// The standstill that these states show, unless a measurement in them is on its way somewhere.
    pub fn of(role: &Role, states: &[State]) -> Option<Self> {
        let mut bands = Vec::new();
        for (position, feature) in role.features.iter().enumerate() {
            let readings = Vec::from_iter(states.iter().filter_map(|state| state[position].get()));
            if may_be_noisy(feature) && !readings.is_empty() {
                let (low, high) = band(&feature.kind, &readings)?;
                bands.push((position, low, high));
            }
        }
        Some(Self { state: states.last()?.clone(), bands })
    }

    /// Whether the measurements of `state` differ from the standstill's by no more than noise.
    pub fn covers(&self, state: &[Value]) -> bool {
        self.bands.iter().all(|&(position, low, high)| {
            state[position].get().is_some_and(|reading| (low..=high).contains(&reading))
        })
    }

    /// Takes the noise out of `state`.
    pub fn steady(&self, role: &Role, state: &mut [Value]) {
        for (at, feature) in role.features.iter().enumerate() {
            if may_be_noisy_array(feature) {
                let array = feature.place.within(state);
                state[at] = self.state[at];
                state[array].copy_from_slice(feature.place.of(&self.state));
            }
        }
        for &(position, ..) in &self.bands {
            state[position] = self.state[position];
        }
    }
}

/// The lowest and highest reading that noise explains, unless the readings show a real change.
fn band(kind: &Kind, readings: &[f64]) -> Option<(f64, f64)> {
    let low = readings.iter().copied().fold(f64::INFINITY, f64::min);
    let high = readings.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let gauge = match kind {
        Kind::Number { min: Some(min), max: Some(max), .. } => max - min,
        _ => 0.0,
    };
    let slight = f64::max(OF_READING * low.abs().max(high.abs()), OF_GAUGE * gauge);
    let progress = (readings.last()? - readings.first()?).abs();
    let movement: f64 = readings.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
    if progress > slight && progress >= ONE_WAY * movement {
        return None;
    }
    let margin = slight.max(MARGIN * (high - low));
    Some((low - margin, high + margin))
}

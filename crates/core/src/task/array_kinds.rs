//! Makes, checks and compares the values of scans and vectors.

use super::array::LARGEST;
use super::scan::distance;
use super::{Feature, FeatureValue, Kind, Scan};
use crate::Value;

impl Kind {
    /// How many values its array has: none, unless it is a scan or a vector.
    pub fn length(&self) -> usize {
        match self {
            Self::Scan(scan) => scan.beams,
            Self::Vector { length, .. } => *length,
            Self::Bool | Self::Choice { .. } | Self::Number { .. } => 0,
        }
    }

    /// Whether it is a scan or a vector.
    pub fn is_array(&self) -> bool {
        self.length() > 0
    }

    /// A single value as a state holds it. An array's can only be null.
    pub fn single(&self, value: Value) -> FeatureValue {
        let value = if self.is_array() { Value::NULL } else { value };
        FeatureValue { value, array: vec![0.0.into(); self.length()] }
    }

    /// A scan or a vector of these numbers, in which NaN is unknown, or why they do not fit.
    pub fn array(&self, numbers: &[f64]) -> Result<FeatureValue, String> {
        if numbers.len() != self.length() || !self.is_array() {
            return Err(format!(
                "expected {}, found an array of {}",
                self.expected(),
                numbers.len()
            ));
        }
        let array = match self {
            Self::Scan(scan) => scan.values(numbers),
            _ => numbers.iter().map(|&it| (it.abs() < LARGEST).then(|| it.into())).collect(),
        };
        let known = |array: Vec<Value>| FeatureValue { value: hash(&array), array };
        Ok(array.map_or_else(|| self.single(Value::NULL), known))
    }

    /// The numbers that [`Self::array`] takes for these values.
    pub(super) fn numbers(&self, array: &[Value]) -> Vec<f64> {
        match self {
            Self::Scan(_) => Scan::distances(array),
            _ => array.iter().filter_map(|value| value.get()).collect(),
        }
    }

    /// Whether [`Self::array`] could have made these.
    pub(super) fn admits_array(&self, value: Value, array: &[Value]) -> bool {
        if value.is_null() {
            return array.iter().all(|value| *value == 0.0.into());
        }
        let is_sane = |value: &Value| value.get().is_some_and(|number| number.abs() <= LARGEST);
        array.iter().all(is_sane) && value == hash(array)
    }

    /// Whether arrays that differ can be the same situation.
    pub(crate) fn is_tolerant_array(&self) -> bool {
        matches!(
            self,
            Self::Scan(Scan { tolerance, .. }) | Self::Vector { tolerance, .. } if *tolerance > 0.0
        )
    }
}

impl Feature {
    /// Whether two states, in which this array is known and differs, have it within its tolerance.
    pub(crate) fn arrays_match(&self, first: &[Value], second: &[Value]) -> bool {
        match &self.kind {
            Kind::Scan(scan) => scan.same_situation(self.place.of(first), self.place.of(second)),
            Kind::Vector { tolerance, .. } => {
                *tolerance > 0.0 && 2.0 * self.array_difference(first, second) <= *tolerance
            }
            Kind::Bool | Kind::Choice { .. } | Kind::Number { .. } => false,
        }
    }

    /// How much this array differs between two states in which it is known, from 0 to 1.
    pub(crate) fn array_difference(&self, first: &[Value], second: &[Value]) -> f64 {
        let pairs = self.place.of(first).iter().zip(self.place.of(second));
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        if let Kind::Scan(scan) = &self.kind {
            let known = pairs.filter_map(|(a, b)| distance(*a).zip(distance(*b)));
            return known.map(|(a, b)| share((a - b).abs(), a + b)).sum::<f64>()
                / scan.beams as f64;
        }
        let squares =
            pairs.filter_map(|(a, b)| a.get().zip(b.get())).fold([0.0; 3], |sums, (a, b)| {
                [sums[0] + (a - b) * (a - b), sums[1] + a * a, sums[2] + b * b]
            });
        let [between, first, second] = squares.map(f64::sqrt);
        share(between, first + second)
    }
}

/// Written out, because every host must get the same. Its 62 bits make a positive, finite number.
fn hash(array: &[Value]) -> Value {
    let mix = |hash: u64, value: &Value| {
        let bits = value.get().unwrap_or_default().to_bits();
        let product = u128::from(hash ^ bits) * 0x9E37_79B9_7F4A_7C15;
        (product as u64 ^ (product >> 64) as u64).wrapping_add(1)
    };
    f64::from_bits(array.iter().fold(0x243F_6A88_85A3_08D3, mix) >> 2).into()
}

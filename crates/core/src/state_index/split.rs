//! Where two states part ways in the index.

use std::cmp::Reverse;

use crate::Value;
use crate::task::Role;

const SIGN: u64 = 1 << 63;
/// Cells stop here, so that the edge of each is an exact float.
const LAST_CELL: f64 = (1_u64 << 52) as f64;

/// How a feature's value becomes an integer. Earlier keys split the index first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// Whether it is null.
    Null,
    /// Its bits, if it has no tolerance. A search for a match follows one side only.
    Exact,
    /// Its cell, on a grid about as wide as its tolerance.
    Cell,
    /// Its bits, to part the states within one cell.
    Fine,
}

/// One bit of one feature's key. Splits nearer the root compare as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Split {
    key: Key,
    bit: Reverse<u8>,
    feature: u16,
    /// Values from here up are on the upper side. Null is above every number.
    edge: Value,
}

impl Split {
    /// The first split that parts two states, unless they are equal.
    pub fn between(role: &Role, first: &[Value], second: &[Value]) -> Option<Self> {
        let features = (0..).zip(&role.features);
        let values = first.iter().zip(second);
        let differing = features.zip(values).filter(|(_, (a, b))| a != b);
        differing
            .map(|((at, feature), (a, b))| Self::of(at, feature.kind.tolerance(), *a, *b))
            .min()
    }

    fn of(feature: u16, tolerance: f64, first: Value, second: Value) -> Self {
        let (Some(first), Some(second)) = (first.get(), second.get()) else {
            return Self { key: Key::Null, bit: Reverse(0), feature, edge: Value::NULL };
        };
        if tolerance > 0.0 {
            let width = cell_width(tolerance);
            if let Some((bit, edge)) = parting(cell(first, width), cell(second, width)) {
                let edge = (edge ^ SIGN).cast_signed() as f64 * width;
                return Self { key: Key::Cell, bit, feature, edge: edge.into() };
            }
        }
        let (bit, edge) = parting(ordered_bits(first), ordered_bits(second)).unwrap_or_default();
        let key = if tolerance > 0.0 { Key::Fine } else { Key::Exact };
        Self { key, bit, feature, edge: from_ordered_bits(edge).into() }
    }

    /// Whether this split lies nearer the root than `other`.
    pub fn precedes(&self, other: &Self) -> bool {
        (self.key, self.bit, self.feature) < (other.key, other.bit, other.feature)
    }

    pub fn feature(&self) -> usize {
        self.feature.into()
    }

    /// Where the sides meet, unless one is for null and the other for numbers.
    pub fn edge(&self) -> Option<f64> {
        self.edge.get()
    }

    /// 0 for the lower side, and 1 for the upper.
    pub fn side(&self, state: &[Value]) -> usize {
        usize::from(state[self.feature()] >= self.edge)
    }
}

/// The highest bit in which two keys differ, and the least key of the upper side.
fn parting(first: u64, second: u64) -> Option<(Reverse<u8>, u64)> {
    let bit = (first ^ second).checked_ilog2()?;
    Some((Reverse(bit as u8), first.max(second) >> bit << bit))
}

/// A power of two, so that dividing by it does not round.
fn cell_width(tolerance: f64) -> f64 {
    const EXPONENT: u64 = 0x7FF << 52;
    f64::from_bits(tolerance.clamp(1e-200, 1e200).to_bits() & EXPONENT)
}

fn cell(value: f64, width: f64) -> u64 {
    let cell = (value / width).floor().clamp(-LAST_CELL, LAST_CELL) as i64;
    // A tiny negative value must not underflow into the cell that starts at zero.
    let cell = if value < 0.0 { cell.min(-1) } else { cell };
    cell.cast_unsigned() ^ SIGN
}

/// Bits that sort as the numbers do.
fn ordered_bits(value: f64) -> u64 {
    if value < 0.0 { SIGN - (-value).to_bits() } else { SIGN + value.to_bits() }
}

fn from_ordered_bits(bits: u64) -> f64 {
    if bits < SIGN { -f64::from_bits(SIGN - bits) } else { f64::from_bits(bits - SIGN) }
}

//! A few numbers that place a scan or a vector among others, each with a range of about 1.

use crate::Value;
use crate::task::{Kind, nearest_beam};

const NUMBERS: usize = 6;

pub(super) fn position(kind: &Kind, array: &[Value]) -> [f64; NUMBERS] {
    if let Kind::Scan(scan) = kind {
        // The root spreads out the near readings, which matter most.
        return std::array::from_fn(|sector| {
            let nearest = nearest_beam(&array[scan.sector(sector, NUMBERS)]);
            let share = scan.max.map_or(1.0 - 1.0 / (1.0 + nearest), |max| nearest / max);
            share.min(1.0).sqrt()
        });
    }
    // Sums with scattered signs keep the distances between directions, roughly.
    let (mut sums, mut squares) = ([0.0; NUMBERS], f64::MIN_POSITIVE);
    for (at, value) in array.iter().filter_map(|value| value.get()).enumerate() {
        let is_flipped = (at as u32).wrapping_mul(0x9E37_79B9) >> 31 == 1;
        sums[at % NUMBERS] += if is_flipped { -value } else { value };
        squares += value * value;
    }
    sums.map(|sum| sum / squares.sqrt() / 2.0)
}

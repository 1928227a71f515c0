//! The full search for the best cut on one input.

use super::sample::Sample;
use crate::span::Span;

/// A sort key is a value's bits, with its place in the sample instead of the lowest eight.
const PLACE: u64 = 0xFF;

/// Working space.
#[derive(Default)]
pub(super) struct Sweep {
    keys: Vec<u64>,
    below_by_label: Vec<u32>,
}

impl Sweep {
    /// The highest gain, and the gap between two neighbouring values in which a cut has it.
    pub(super) fn best(&mut self, sample: &Sample, values: &[f64]) -> Option<(f64, Span)> {
        let key = |(&example, place)| sortable(values[example as usize]) & !PLACE | place;
        self.keys.clear();
        self.keys.extend(sample.examples().iter().zip(0_u64..).map(key));
        self.keys.sort_unstable();
        self.below_by_label.clear();
        self.below_by_label.resize(sample.totals().len(), 0);

        // The gain of `Probe`, multiplied out so that each example changes it in constant time.
        let count = sample.len() as f64;
        let total_squares = f64::from(sample.totals().iter().map(|it| it * it).sum::<u32>());
        let (mut below_squares, mut products) = (0, 0);
        let (mut most, mut best) = (-1.0, None);
        for (pair, below) in self.keys.windows(2).zip(1_u32..) {
            let label = sample.label((pair[0] & PLACE) as usize);
            below_squares += 2 * self.below_by_label[label] + 1;
            products += sample.totals()[label];
            self.below_by_label[label] += 1;
            let below = f64::from(below);
            let surplus = count * count * f64::from(below_squares)
                - 2.0 * count * below * f64::from(products)
                + below * below * total_squares;
            let gain = surplus / (count * count * below * (count - below));
            if gain > most && pair[0] ^ pair[1] > PLACE {
                (most, best) = (gain, Some(pair));
            }
        }
        let value = |key: u64| values[sample.examples()[(key & PLACE) as usize] as usize];
        best.map(|pair| (most, Span { low: value(pair[0]), high: value(pair[1]) }))
    }
}

/// Bits that sort as the numbers do.
pub(super) fn sortable(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

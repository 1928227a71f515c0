//! Trying one cut on every input at once. The inner loops run along a row, so they vectorise.

use super::sample::Sample;
use crate::rng::Rng;
use crate::span::Span;

/// The latest cuts and their gains. Every list here has an item for each input.
pub(super) struct Probe {
    cuts: Vec<f64>,
    gains: Vec<f64>,
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// How many examples are at or below the cut.
    below: Vec<f64>,
    /// The same for each label, one list after another.
    below_by_label: Vec<f64>,
}

impl Probe {
    pub(super) fn new(input_count: usize) -> Self {
        let [cuts, gains, lows, highs, below] = std::array::from_fn(|_| vec![0.0; input_count]);
        Self { cuts, gains, lows, highs, below, below_by_label: Vec::new() }
    }

    pub(super) fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// NaN where a cut leaves one side empty.
    pub(super) fn gains(&self) -> &[f64] {
        &self.gains
    }

    /// Finds each input's span in the sample.
    pub(super) fn measure(&mut self, sample: &Sample) {
        self.lows.fill(f64::INFINITY);
        self.highs.fill(f64::NEG_INFINITY);
        for (row, _) in sample.rows() {
            for ((low, high), &value) in self.lows.iter_mut().zip(&mut self.highs).zip(row) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
            }
        }
    }

    /// Cuts each input anywhere in the span that was last measured.
    pub(super) fn anywhere(&mut self, sample: &Sample, rng: &mut Rng) {
        for ((cut, &low), &high) in self.cuts.iter_mut().zip(&self.lows).zip(&self.highs) {
            *cut = Span { low, high }.at(rng.fraction());
        }
        self.weigh(sample);
    }

    /// Cuts each input between two examples of different classes, where a boundary must run.
    pub(super) fn between_classes(&mut self, sample: &Sample, rng: &mut Rng) {
        let ([first, second], fraction) = (sample.unlike_pair(rng), rng.fraction());
        for ((cut, first), second) in self.cuts.iter_mut().zip(first).zip(second) {
            *cut = first * fraction + second * (1.0 - fraction);
        }
        self.weigh(sample);
    }

    fn weigh(&mut self, sample: &Sample) {
        let (width, count) = (self.cuts.len(), sample.len() as f64);
        self.below_by_label.clear();
        self.below_by_label.resize(width * sample.totals().len(), 0.0);
        for (row, label) in sample.rows() {
            let below = &mut self.below_by_label[label * width..][..width];
            for ((below, value), cut) in below.iter_mut().zip(row).zip(&self.cuts) {
                *below += if value <= cut { 1.0 } else { 0.0 };
            }
        }
        self.below.fill(0.0);
        for of_label in self.below_by_label.chunks_exact(width) {
            self.below.iter_mut().zip(of_label).for_each(|(all, some)| *all += some);
        }
        self.gains.fill(0.0);
        for (of_label, &total) in self.below_by_label.chunks_exact(width).zip(sample.totals()) {
            for ((gain, all), some) in self.gains.iter_mut().zip(&self.below).zip(of_label) {
                let surplus = count * some - all * f64::from(total);
                *gain += surplus * surplus;
            }
        }
        for (gain, below) in self.gains.iter_mut().zip(&self.below) {
            *gain /= count * count * below * (count - below);
        }
    }
}

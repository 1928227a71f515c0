//! The range of values that a column was taught with.

use crate::Examples;

/// Scaled values stop here, so that sums of their squares stay finite.
const FARTHEST: f64 = 1e9;

/// The lowest and highest of some finite numbers. No method overflows, whatever their size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Span {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Self {
        values.fold(Self::EMPTY, Self::including)
    }

    pub(crate) fn of_columns(examples: &Examples) -> Vec<Self> {
        let mut spans = vec![Self::EMPTY; examples.width()];
        for row in examples.rows() {
            for (span, &value) in spans.iter_mut().zip(row) {
                *span = span.including(value);
            }
        }
        spans
    }

    fn including(self, value: f64) -> Self {
        Self {
            low: if value < self.low { value } else { self.low },
            high: if value > self.high { value } else { self.high },
        }
    }

    pub(crate) fn length(self) -> f64 {
        (self.high - self.low).min(f64::MAX)
    }

    pub(crate) fn is_point(self) -> bool {
        self.low == self.high
    }

    /// The value `fraction` of the way up. It is always below `high`, so it parts the two ends.
    pub(crate) fn at(self, fraction: f64) -> f64 {
        let value = self.low * (1.0 - fraction) + self.high * fraction;
        if (self.low..self.high).contains(&value) { value } else { self.low }
    }

    /// Maps the span onto `0.0..=1.0`. Any departure from a single point is as far as can be.
    pub(crate) fn scale(self, value: f64) -> f64 {
        if value == self.low {
            return 0.0;
        }
        let length = self.high - self.low;
        let scaled = if length.is_finite() {
            (value - self.low) / length
        } else {
            (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)
        };
        scaled.clamp(-FARTHEST, FARTHEST)
    }
}

/// Each value of a row on the scale of its column.
pub(crate) fn scaled<'a>(spans: &'a [Span], row: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    spans.iter().zip(row).map(|(span, &value)| span.scale(value))
}

pub(crate) fn squared_distance(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b) * (a - b)).sum()
}

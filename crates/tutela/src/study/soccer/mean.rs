//! An average over seeds. The paper reports averages, and a median would hide the failures.

use serde::Serialize;

use crate::study::Spread;

/// A mean, and its 95% interval by Student's t.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Mean {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Mean {
    /// The mean of one figure of `runs`. With one run, the interval has no width.
    pub fn over<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let (values, count) = (Vec::from_iter(runs.iter().map(figure)), runs.len() as f64);
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let reach = match runs.len() {
            0 | 1 => 0.0,
            runs => student(runs - 1) * (squares / (count - 1.0) / count).sqrt(),
        };
        Self { mean, low: mean - reach, high: mean + reach }
    }

    /// The same, with an interval that stops at 0 if no run is below that.
    pub fn counted<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let (mean, is_signed) = (Self::over(runs, &figure), runs.iter().any(|it| figure(it) < 0.0));
        if is_signed { mean } else { Self { low: mean.low.max(0.0), ..mean } }
    }

    /// As in `12.5 (11.0 to 14.0)`.
    pub fn words(self, decimals: usize) -> String {
        let Self { mean, low, high } = self;
        format!("{mean:.decimals$} ({low:.decimals$} to {high:.decimals$})")
    }

    /// A chart draws it as it does a median.
    pub fn drawn(self) -> Spread {
        Spread { median: self.mean, low: self.low, high: self.high }
    }
}

/// The 97.5% point of Student's t: from tables, and past them by Cornish and Fisher's expansion.
fn student(freedom: usize) -> f64 {
    const FEW: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    const Z: f64 = 1.959_964;
    let n = freedom as f64;
    let second = (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * n * n);
    FEW.get(freedom - 1).copied().unwrap_or(Z + (Z.powi(3) + Z) / (4.0 * n) + second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_that_of_the_t_tables() {
        // 1 to 20 have a standard error of √1.75, and t for 19 degrees of freedom is 2.093.
        let found = Mean::over(&Vec::from_iter(1..=20), |&value| f64::from(value));
        assert_eq!(found.mean, 10.5);
        assert!((found.high - 10.5 - 2.093 * 1.75_f64.sqrt()).abs() < 0.002, "{found:?}");
    }
}

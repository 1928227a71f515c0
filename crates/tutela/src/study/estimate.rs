//! A figure over many seeds, with its interval.

use serde::{Serialize, Serializer};
use serde_json::json;

/// The median or mean of some runs, and its 95% interval.
///
/// One run says nothing of the scatter, so its interval is unbounded: null in JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The key of `value` in JSON.
    key: &'static str,
    /// The median or mean. With no runs, it is not a number.
    pub value: f64,
    /// The interval's low end.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

impl Estimate {
    /// The median of one figure of `runs`. The interval is a pair of order statistics. With fewer
    /// than six runs no pair reaches 95%, and it is their whole range.
    pub fn median<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let mut values: Vec<f64> = runs.iter().map(figure).collect();
        if values.len() < 2 {
            return Self { key: "median", ..values.pop().unwrap_or(f64::NAN).into() };
        }
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        let value = f64::midpoint(values[last / 2], values[last.div_ceil(2)]);
        let trimmed = trimmed(values.len());
        Self { key: "median", value, low: values[trimmed], high: values[last - trimmed] }
    }

    /// The mean of one figure of `runs`, with its interval by Student's t.
    pub fn mean<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let count = runs.len() as f64;
        let value = runs.iter().map(&figure).sum::<f64>() / count;
        if runs.len() < 2 {
            return value.into();
        }
        let squares: f64 = runs.iter().map(|run| (figure(run) - value).powi(2)).sum();
        let reach = student(runs.len() - 1) * (squares / (count - 1.0) / count).sqrt();
        Self { key: "mean", value, low: value - reach, high: value + reach }
    }

    /// The same, with an interval that stops at 0 if no run is below that.
    pub fn mean_count<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let mean = Self::mean(runs, &figure);
        let stops = mean.has_interval() && runs.iter().all(|run| figure(run) >= 0.0);
        if stops { Self { low: mean.low.max(0.0), ..mean } } else { mean }
    }

    /// The mean by which `runs` exceed the `others` of the same seeds.
    pub fn difference<T>(runs: &[T], others: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let pairs: Vec<_> = runs.iter().zip(others).collect();
        Self::mean(&pairs, |(run, other)| figure(run) - figure(other))
    }

    /// Whether there were runs enough for an interval.
    pub fn has_interval(self) -> bool {
        self.low.is_finite()
    }

    /// As in `12.5 (11.0 to 14.0)`, with no interval if it has none or no width.
    pub fn words(self, decimals: usize) -> String {
        let [value, low, high] =
            [self.value, self.low, self.high].map(|value| format!("{value:.decimals$}"));
        if self.has_interval() && low != high {
            format!("{value} ({low} to {high})")
        } else {
            value
        }
    }
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { key: "mean", value, low: f64::NEG_INFINITY, high: f64::INFINITY }
    }
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({self.key: self.value, "low": self.low, "high": self.high}).serialize(serializer)
    }
}

/// The most values that can go from each end: the largest k with P(Binomial(n, ½) ≤ k) ≤ 2.5%.
fn trimmed(count: usize) -> usize {
    // In logarithms, since 2 to the power of minus a thousand seeds is 0.
    let (mut log_term, mut below) = (count as f64 * 0.5_f64.ln(), 0.0);
    let within = (0..count).take_while(|&k| {
        below += log_term.exp();
        log_term += ((count - k) as f64 / (k + 1) as f64).ln();
        below <= 0.025
    });
    within.last().unwrap_or(0)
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
    fn a_medians_interval_has_the_ranks_of_the_sign_test() {
        for (count, low, high) in
            [(5, 1.0, 5.0), (10, 2.0, 9.0), (20, 6.0, 15.0), (100, 40.0, 61.0)]
        {
            let found = Estimate::median(&Vec::from_iter((1..=count).rev()), |&run| f64::from(run));
            assert_eq!(
                [found.value, found.low, found.high],
                [f64::from(count + 1) / 2.0, low, high]
            );
        }
    }

    #[test]
    fn a_means_interval_is_that_of_the_t_tables() {
        // 1 to 20 have a standard error of √1.75, and t for 19 degrees of freedom is 2.093.
        let found = Estimate::mean(&Vec::from_iter(1..=20), |&run| f64::from(run));
        assert_eq!(found.value, 10.5);
        assert!((found.high - 10.5 - 2.093 * 1.75_f64.sqrt()).abs() < 0.002, "{found:?}");
    }

    #[test]
    fn one_seed_has_no_interval() {
        for one in [Estimate::median(&[3.0], |&run| run), Estimate::mean_count(&[3.0], |&run| run)]
        {
            assert_eq!(one.words(1), "3.0");
            assert!(json!(one)["low"].is_null() && json!(one)["high"].is_null());
        }
    }
}

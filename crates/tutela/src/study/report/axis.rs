//! An axis that fits itself to its data.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

#[derive(Clone)]
enum Scale {
    Linear,
    Log,
    Categories(Vec<String>),
}

/// One axis of a chart.
#[derive(Clone)]
pub struct Axis {
    pub(super) title: String,
    scale: Scale,
    range: Range<f64>,
}

impl Axis {
    /// An even scale that takes in zero.
    pub fn linear(title: &str) -> Self {
        Self { title: title.into(), scale: Scale::Linear, range: 0.0..0.0 }
    }

    /// A scale in powers of ten. What is not positive is drawn at its low end.
    pub fn log(title: &str) -> Self {
        Self { title: title.into(), scale: Scale::Log, range: 1.0..10.0 }
    }

    /// Names at 0, 1, 2 and so on.
    pub fn categories(title: &str, names: impl IntoIterator<Item = impl ToString>) -> Self {
        let names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
        let range = -0.5..names.len() as f64 - 0.5;
        Self { title: title.into(), scale: Scale::Categories(names), range }
    }

    pub(super) fn fit(mut self, values: impl Iterator<Item = f64> + Clone) -> Self {
        let values = values.filter(|value| value.is_finite());
        let high = values.clone().fold(0.0, f64::max);
        match self.scale {
            Scale::Linear => {
                let low = values.fold(0.0, f64::min);
                self.range = low * 1.05..if high > low { high * 1.05 } else { 1.0 };
            }
            Scale::Log => {
                let low = values.filter(|&value| value > 0.0).reduce(f64::min).unwrap_or(1.0);
                let low = 10_f64.powf(low.log10().floor());
                self.range = low..high.max(low * 10.0) * 1.3;
            }
            Scale::Categories(_) => {}
        }
        self
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let Range { start, end } = self.range;
        let along = match self.scale {
            Scale::Log => (value.max(start) / start).log(end / start),
            _ => (value - start) / (end - start),
        };
        from + (f64::from(to - from) * along).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match &self.scale {
            _ if hint.max_num_points() == 0 => Vec::new(),
            Scale::Linear => RangedCoordf64::from(self.range()).key_points(hint),
            Scale::Log => std::iter::successors(Some(self.range.start), |it| Some(it * 10.0))
                .take_while(|&value| value <= self.range.end)
                .collect(),
            Scale::Categories(names) => (0..names.len()).map(|at| at as f64).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        match &self.scale {
            Scale::Categories(names) => names[*value as usize].clone(),
            _ if *value >= 1000.0 => indicatif::HumanCount(value.round() as u64).to_string(),
            _ => ((value * 1e6).round() / 1e6 + 0.0).to_string(),
        }
    }
}

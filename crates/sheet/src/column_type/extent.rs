//! How far a column's numbers reach, and so which bounds an infinite reading needs.

#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// The least and the greatest finite number.
    pub finite: Option<(f64, f64)>,
    pub has_infinity: bool,
    pub has_minus_infinity: bool,
}

impl Extent {
    pub fn add(&mut self, number: f64) {
        self.has_infinity |= number == f64::INFINITY;
        self.has_minus_infinity |= number == f64::NEG_INFINITY;
        if number.is_finite() {
            let (least, greatest) = self.finite.unwrap_or((number, number));
            self.finite = Some((least.min(number), greatest.max(number)));
        }
    }

    pub fn union(mut self, other: Self) -> Self {
        other.finite.into_iter().flat_map(<[f64; 2]>::from).for_each(|number| self.add(number));
        self.has_infinity |= other.has_infinity;
        self.has_minus_infinity |= other.has_minus_infinity;
        self
    }

    pub fn is_constant(self) -> bool {
        !self.has_infinity && self.finite.is_some_and(|(least, greatest)| least == greatest)
    }

    /// A round number above every reading, if there is an `inf` to stand for.
    pub fn max(self) -> Option<f64> {
        self.has_infinity.then(|| round_above(self.finite.map_or(0.0, |(_, greatest)| greatest)))
    }

    /// The same below, for `-inf`.
    pub fn min(self) -> Option<f64> {
        let least = self.finite.map_or(1.0, |(least, _)| least);
        self.has_minus_infinity.then(|| if least > 0.0 { 0.0 } else { -round_above(-least) })
    }
}

/// The next number with one digit that is clearly above `number`, and at least 1.
fn round_above(number: f64) -> f64 {
    let number = (1.1 * number).max(1.0);
    let unit = 10_f64.powf(number.log10().floor());
    ((number / unit).ceil() * unit).min(f64::MAX)
}

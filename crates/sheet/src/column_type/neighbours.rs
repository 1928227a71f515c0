//! Tells the beams of a scan from other numbers: neighbouring beams mostly hit the same thing.

/// Neighbours are alike if the smaller is at least this share of the greater.
const ALIKE: f64 = 0.8;

#[derive(Clone, Copy, Default)]
pub(crate) struct Neighbours {
    pairs: usize,
    alike: usize,
}

impl Neighbours {
    pub fn add(&mut self, left: f64, right: f64) {
        if !left.is_nan() && !right.is_nan() {
            self.pairs += 1;
            self.alike += usize::from(left.min(right) >= ALIKE * left.max(right));
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self { pairs: self.pairs + other.pairs, alike: self.alike + other.alike }
    }

    pub fn are_alike(self) -> bool {
        2 * self.alike > self.pairs
    }
}

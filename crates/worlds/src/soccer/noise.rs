//! The seeded source of every error in sensing and motion.

use glam::DVec2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

#[derive(Clone, Debug)]
pub(super) struct Noise(ChaCha8Rng);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// A normal error with this standard deviation.
    pub fn error(&mut self, deviation: f64) -> f64 {
        deviation * self.0.sample::<f64, _>(StandardNormal)
    }

    /// An independent error on each axis.
    pub fn offset(&mut self, deviation: f64) -> DVec2 {
        DVec2::new(self.error(deviation), self.error(deviation))
    }

    pub fn happens(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }
}

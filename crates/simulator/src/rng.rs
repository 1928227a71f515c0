//! The one source of chance in a run.

use std::ops::Range;

use rand::{Rng as _, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use uuid::Uuid;

pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn percent(&mut self, chance: u64) -> bool {
        self.within(0..100) < chance
    }

    pub fn within(&mut self, range: Range<u64>) -> u64 {
        self.0.random_range(range)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.within(0..count as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())].clone()
    }

    /// A number from `-most` to `most`.
    pub fn noise(&mut self, most: f64) -> f64 {
        self.0.random_range(-most..=most)
    }

    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    pub fn id(&mut self) -> Uuid {
        Uuid::from_u128(self.0.random())
    }
}

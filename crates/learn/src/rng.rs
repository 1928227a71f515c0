//! Seeded chance that is the same on every host.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Scrambles two numbers into one, as a hash or as the seed of something new.
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    let seed = first.wrapping_mul(0x2545_F491_4F6C_DD1D).rotate_left(32) ^ second;
    SplitMix64::seed_from_u64(seed).next_u64()
}

/// Draws made from the generator's raw bits, since `rand` may change its distributions between
/// versions, and a hub and its agents must agree.
pub(crate) struct Rng(SplitMix64);

impl Rng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// A number in `0.0..1.0`.
    pub(crate) fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }

    /// A number in `0..count`.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }
}

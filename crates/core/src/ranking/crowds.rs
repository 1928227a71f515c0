//! How many robots wait in each region.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{REGIONS, Region};

/// The most regions whose counts are in one report.
pub const MOST_REGIONS: usize = 512;

/// The robots that wait in each region, of one host or of all.
#[derive(Default)]
pub struct Crowds(HashMap<Region, u64>);

impl Crowds {
    pub fn add(&mut self, region: Region, robots: u32) {
        *self.0.entry(region).or_default() += u64::from(robots);
    }

    /// Takes back what was added.
    pub fn remove(&mut self, region: Region, robots: u32) {
        let Some(count) = self.0.get_mut(&region) else { return };
        *count -= u64::from(robots);
        if *count == 0 {
            self.0.remove(&region);
        }
    }

    /// About how many robots wait near a question, if only these of its regions count.
    pub fn near<'a>(&self, regions: impl IntoIterator<Item = &'a Region>) -> u64 {
        let sum: u64 = regions.into_iter().filter_map(|region| self.0.get(region)).sum();
        (sum + REGIONS as u64 / 2) / REGIONS as u64
    }

    /// The largest counts, for a report.
    pub fn largest(&self) -> Vec<(Region, u32)> {
        let narrow = |(&region, &count)| (region, u32::try_from(count).unwrap_or(u32::MAX));
        let mut counts = Vec::from_iter(self.0.iter().map(narrow));
        counts.sort_unstable_by_key(|&(region, count)| (Reverse(count), region));
        counts.truncate(MOST_REGIONS);
        counts
    }
}

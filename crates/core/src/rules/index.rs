//! Finds the few rules that may hold in a state, without reading the others.
//!
//! Each of the subjects that rules test most is cut into buckets, and each bucket has a bit for
//! every rule that may hold in it. A state's candidates are the bits that all its buckets share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::region::Region;
use super::subject::Subject;
use crate::Value;

/// So few rules are quicker to read than to look up.
const FEW_RULES: usize = 4;
const MOST_COLUMNS: usize = 32;
const MOST_BUCKETS: usize = 64;

#[derive(Clone, Debug)]
struct Column {
    subject: Subject,
    /// Where each bucket but the first starts.
    starts: Vec<f64>,
    /// A row of bits for each bucket.
    rows: Vec<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    /// The position in the list that each bit stands for.
    positions: Vec<usize>,
    /// A row with every rule's bit.
    everything: Vec<u64>,
    columns: Vec<Column>,
}

impl Index {
    /// Indexes regions, each given with its position in the list.
    pub fn new<'a>(rules: impl Iterator<Item = (usize, &'a Region)>) -> Self {
        let (positions, regions): (Vec<_>, Vec<_>) = rules.unzip();
        let words = regions.chunks(64).map(|chunk| u64::MAX >> (64 - chunk.len()));
        let everything = Vec::from_iter(words);
        let mut uses = BTreeMap::<Subject, usize>::new();
        for test in regions.iter().flat_map(|region| region.tests()) {
            *uses.entry(test.subject).or_default() += 1;
        }
        let mut subjects = Vec::from_iter(uses.into_iter().filter(|(_, uses)| *uses > FEW_RULES));
        subjects.sort_by_key(|&(_, uses)| Reverse(uses));
        subjects.truncate(MOST_COLUMNS);
        let columns = subjects.into_iter().map(|(subject, _)| Column::new(subject, &regions));
        Self { positions, everything, columns: columns.collect() }
    }

    /// In order, the positions of all rules that are not false in `state`, and of a few that are.
    pub fn candidates(&self, state: &[Value]) -> impl Iterator<Item = usize> + use<'_> {
        let mut shared = SmallVec::<[u64; 32]>::from_slice(&self.everything);
        for column in &self.columns {
            let Some(value) = column.subject.read(state) else { continue };
            let row = &column.rows[column.bucket(value) * shared.len()..];
            shared.iter_mut().zip(row).for_each(|(word, bits)| *word &= bits);
        }
        let mut word = 0;
        std::iter::from_fn(move || {
            word += shared[word..].iter().position(|bits| *bits != 0)?;
            let bit = shared[word].trailing_zeros() as usize;
            shared[word] &= shared[word] - 1;
            Some(self.positions[word * 64 + bit])
        })
    }
}

impl Column {
    fn new(subject: Subject, regions: &[&Region]) -> Self {
        let tests = regions.iter().filter_map(|region| region.test(subject));
        let ranges = tests.flat_map(|test| test.spans.ranges());
        let mut bounds = Vec::from_iter(ranges.flat_map(|&(from, below)| [from, below]));
        bounds.retain(|bound| bound.is_finite());
        bounds.sort_by(f64::total_cmp);
        bounds.dedup();
        let stride = bounds.len().div_ceil(MOST_BUCKETS).max(1);
        let starts = Vec::from_iter(bounds.into_iter().step_by(stride));

        let words = regions.len().div_ceil(64);
        let mut column = Self { subject, rows: vec![0; (starts.len() + 1) * words], starts };
        let anything = [(f64::NEG_INFINITY, f64::INFINITY)];
        for (at, region) in regions.iter().enumerate() {
            let ranges = region.test(subject).map_or(&anything[..], |test| test.spans.ranges());
            for &(from, below) in ranges {
                for bucket in column.bucket(from)..=column.bucket(below.next_down()) {
                    column.rows[bucket * words + at / 64] |= 1 << (at % 64);
                }
            }
        }
        column
    }

    fn bucket(&self, value: f64) -> usize {
        self.starts.partition_point(|&start| start <= value)
    }
}

//! Which combinations of two values an action was taught with.

use smallvec::SmallVec;

use crate::span::Span;
use crate::{Certainty, Training};

/// A column's values fall into this many bins, one for each bit of a [`BinSet`].
const BINS: usize = 16;
/// Two numbers are alike if their bins are at most this far apart.
const RADIUS: usize = 3;
/// The cost grows with the square of the columns, so of more than this only flags and choices are
/// paired.
const MOST_COLUMNS: usize = 32;
/// Among more pairs than this, with a flag or a choice and of numbers, some go untaught by chance.
const FEW_PAIRS: [f32; 2] = [12.0, 3.0];

type BinSet = u16;
type Bins = SmallVec<[u8; MOST_COLUMNS]>;

/// How the values of the columns that are paired fall into bins.
#[derive(Debug)]
pub(super) struct Grid {
    axes: Vec<Axis>,
    /// An untaught combination counts if chance would have given it at least this many lessons:
    /// one number for pairs with a flag or a choice, and one for pairs of numbers.
    least_expected: [f32; 2],
}

#[derive(Debug)]
struct Axis {
    column: usize,
    scale: Scale,
}

#[derive(Debug)]
enum Scale {
    Number(Span),
    /// One bin for each of these values, which are in rising order.
    Values(Vec<f64>),
}

impl Grid {
    /// A column has a margin if it is a number.
    pub fn new(training: &Training, margins: &[Option<f64>]) -> Self {
        let axis = |(column, &margin): (usize, &Option<f64>)| {
            Some(Axis { column, scale: Scale::of(training.values(column), margin)? })
        };
        let mut axes: Vec<_> = margins.iter().enumerate().filter_map(axis).collect();
        if axes.len() > MOST_COLUMNS {
            axes.retain(|axis| !axis.scale.is_number());
        }
        if axes.len() > MOST_COLUMNS {
            axes.clear();
        }
        let pairs_among = |count: usize| (count * count.saturating_sub(1) / 2) as f32;
        let of_numbers = pairs_among(axes.iter().filter(|axis| axis.scale.is_number()).count());
        let counts = [pairs_among(axes.len()) - of_numbers, of_numbers];
        let least = |kind: usize| 2.0 * libm::logf((counts[kind] / FEW_PAIRS[kind]).max(1.0));
        Self { least_expected: std::array::from_fn(least), axes }
    }

    /// What follows from an untaught combination that chance would have given `expected` lessons.
    fn if_untaught(&self, first: usize, second: usize, expected: f32) -> Certainty {
        let are_numbers = [first, second].iter().all(|&at| self.axes[at].scale.is_number());
        let least = self.least_expected[usize::from(are_numbers)];
        if expected < least {
            return Certainty::Sure;
        }
        // Among many pairs of numbers, one hole is worth a question but is no new situation.
        if are_numbers && least > 0.0 { Certainty::Unsure } else { Certainty::New }
    }

    fn bins(&self, row: &[f64]) -> Bins {
        self.axes.iter().map(|axis| axis.scale.bin(row[axis.column])).collect()
    }
}

impl Scale {
    /// Nothing if the values are all alike, or are too many for the bins.
    fn of(values: impl Iterator<Item = f64>, margin: Option<f64>) -> Option<Self> {
        if let Some(margin) = margin {
            let span = Span::of(values);
            let is_wide = span.length() * RADIUS as f64 / BINS as f64 > margin;
            return is_wide.then_some(Self::Number(span));
        }
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        (2..=BINS).contains(&values.len()).then_some(Self::Values(values))
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    fn bin(&self, value: f64) -> u8 {
        let bin = match self {
            Self::Number(span) => (span.scale(value) * BINS as f64) as usize,
            Self::Values(values) => values.partition_point(|&known| known < value),
        };
        bin.min(BINS - 1) as u8
    }

    /// The bins whose values are like those in `bin`.
    fn alike(&self, bin: usize) -> std::ops::Range<usize> {
        let radius = if self.is_number() { RADIUS } else { 0 };
        bin.saturating_sub(radius)..(bin + radius + 1).min(BINS)
    }
}

/// The combinations that some lessons have.
#[derive(Debug)]
pub(super) struct Pairs {
    /// For each axis, each of its bins and each earlier axis, the bins of that one which have a
    /// lesson like them. In this order, a row is checked against whole stretches at a time.
    taught: Vec<BinSet>,
    /// For each axis and bin, how many lessons are like it.
    counts: Vec<[f32; BINS]>,
    lessons: f32,
}

impl Pairs {
    pub fn of(rows: &[&[f64]], grid: &Grid) -> Self {
        let lessons: Vec<_> = rows.iter().map(|row| grid.bins(row)).collect();
        let alike_on = |(at, axis): (usize, &Axis)| -> Vec<BinSet> {
            let set = |bin: u8| axis.scale.alike(bin.into()).fold(0, |set, bin| set | 1 << bin);
            lessons.iter().map(|bins| set(bins[at])).collect()
        };
        let alike: Vec<_> = grid.axes.iter().enumerate().map(alike_on).collect();
        let mut pairs = Self { taught: Vec::new(), counts: Vec::new(), lessons: rows.len() as f32 };
        for (first, axis) in grid.axes.iter().enumerate() {
            let bins: Vec<_> = lessons.iter().map(|bins| usize::from(bins[first])).collect();
            let mut counts = [0.0; BINS];
            bins.iter().for_each(|&bin| counts[bin] += 1.0);
            pairs
                .counts
                .push(std::array::from_fn(|bin| counts[axis.scale.alike(bin)].iter().sum()));
            let start = pairs.taught.len();
            pairs.taught.resize(start + BINS * first, 0);
            for (at, second) in alike[..first].iter().enumerate() {
                let mut taught = [0; BINS];
                bins.iter().zip(second).for_each(|(&bin, set)| taught[bin] |= set);
                for bin in 0..BINS {
                    let around = taught[axis.scale.alike(bin)].iter().fold(0, |all, set| all | set);
                    pairs.taught[start + bin * first + at] = around;
                }
            }
        }
        pairs
    }

    /// `Sure` if each two of the row's values were taught together, or are too rare to tell.
    pub fn certainty(&self, row: &[f64], grid: &Grid) -> Certainty {
        let bins = grid.bins(row);
        let count = |axis: usize| self.counts[axis][usize::from(bins[axis])];
        let sets: SmallVec<[BinSet; MOST_COLUMNS]> = bins.iter().map(|bin| 1 << bin).collect();
        let mut rest = &self.taught[..];
        let mut certainty = Certainty::Sure;
        for (first, &bin) in bins.iter().enumerate() {
            let taught = &rest[usize::from(bin) * first..][..first];
            rest = &rest[BINS * first..];
            let untaught = taught.iter().zip(&sets).map(|(taught, set)| set & !taught);
            if untaught.clone().fold(0, |any, set| any | set) == 0 {
                continue;
            }
            for (second, _) in untaught.enumerate().filter(|(_, set)| *set != 0) {
                let expected = count(first) * count(second) / self.lessons;
                certainty = certainty.min(grid.if_untaught(first, second, expected));
            }
        }
        certainty
    }
}

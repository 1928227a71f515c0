//! Tells clocks and counters from sensors, by their values alone.
//!
//! A sensor may well rise for a while, so the less a column looks like a clock, the longer it must
//! keep it up. Loggers put their clocks first, so a leading column needs less.

use std::ops::RangeInclusive;

use crate::Reason;
use crate::names::fold;
use crate::spelling::is_any;

/// From 2001 to 2096, in seconds since 1970.
const EPOCH_SECONDS: RangeInclusive<f64> = 1e9..=4e9;
/// From 2000 to 2099, as spreadsheets count days.
const SERIAL_DAYS: RangeInclusive<f64> = 36_526.0..=73_050.0;
/// From 2000 to 2099, written as one number: 20240131.
const PACKED_DATES: RangeInclusive<f64> = 20_000_101.0..=20_991_232.0;

/// How a column's numbers move from row to row.
pub(super) struct Trend {
    /// Of the finite ones, which alone say how it moves.
    pub count: usize,
    pub infinities: usize,
    pub has_fractions: bool,
    first: f64,
    last: f64,
    sum: f64,
    range: (f64, f64),
    step_range: (f64, f64),
    rises: usize,
    falls: usize,
}

impl Default for Trend {
    fn default() -> Self {
        let empty = (f64::INFINITY, f64::NEG_INFINITY);
        Self {
            count: 0,
            infinities: 0,
            has_fractions: false,
            first: 0.0,
            last: 0.0,
            sum: 0.0,
            range: empty,
            step_range: empty,
            rises: 0,
            falls: 0,
        }
    }
}

impl Trend {
    pub fn add(&mut self, value: f64) {
        if value.is_infinite() {
            self.infinities += 1;
            return;
        }
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        if self.count == 0 {
            self.first = value;
        } else {
            self.step_range = widen(self.step_range, value - self.last);
            self.rises += usize::from(value > self.last);
            self.falls += usize::from(value < self.last);
        }
        self.count += 1;
        self.has_fractions |= value.fract() != 0.0;
        self.last = value;
        self.sum += value;
        self.range = widen(self.range, value);
    }

    pub fn is_zeros_and_ones(&self) -> bool {
        !self.has_fractions && self.infinities == 0 && self.range.0 >= 0.0 && self.range.1 <= 1.0
    }

    /// Whether these are the nanoseconds of a time whose whole `seconds` stand beside them.
    pub fn are_nanoseconds_of(&self, seconds: &Self) -> bool {
        let (low, high) = self.range;
        let is_whole = |trend: &Self| trend.count == self.count && !trend.has_fractions;
        let is_epoch = seconds.is_within(&EPOCH_SECONDS, 1.0);
        is_whole(self)
            && is_whole(seconds)
            && low >= 0.0
            && high < 1e9
            && high - low >= 1e8
            && self.falls <= seconds.rises + seconds.falls
            && (is_epoch || seconds.falls == 0)
    }

    pub fn mostly_rises(&self) -> bool {
        2 * self.rises >= self.count
    }

    /// Whether it rises, but for the odd restart.
    pub fn rarely_falls(&self) -> bool {
        self.mostly_rises() && 10 * self.falls <= self.rises
    }

    /// Why the column is no sensor, if it is none. It `is_leading` if no feature stands before it.
    pub fn verdict(&self, is_leading: bool) -> Option<Reason> {
        // A clock is never out of range.
        if self.infinities > 0 {
            return None;
        }
        let lasts = |leading, other| self.count >= if is_leading { leading } else { other };
        let (least_step, greatest_step) = self.step_range;
        let never_falls = least_step >= 0.0;
        let is_even = least_step > 0.0 && greatest_step <= 1.5 * least_step;
        let counts = !self.has_fractions && self.step_range == (1.0, 1.0);
        let is_date = self.is_within(&SERIAL_DAYS, 1.0) && (is_leading || self.has_fractions)
            || [1.0, 1e6].iter().any(|&scale| self.is_within(&PACKED_DATES, scale));

        if [1.0, 1e3, 1e6, 1e9].iter().any(|&scale| self.is_within(&EPOCH_SECONDS, scale))
            || is_date && never_falls && self.rises > 0
        {
            Some(Reason::Timestamp)
        } else if counts && (lasts(8, 20) || (0.0..=1.0).contains(&self.first) && lasts(3, 8))
            || self.is_shuffled_count() && lasts(20, 50)
        {
            Some(Reason::RowNumber)
        } else if is_even && (lasts(20, 50) || self.first == 0.0 && lasts(4, 20))
            || never_falls && self.mostly_rises() && lasts(50, 200)
            || never_falls && is_leading && self.rises >= 50
        {
            Some(Reason::Clock)
        } else {
            None
        }
    }

    fn is_within(&self, range: &RangeInclusive<f64>, scale: f64) -> bool {
        range.contains(&(self.range.0 / scale)) && range.contains(&(self.range.1 / scale))
    }

    /// Whether the range and the sum are those of the row numbers in another order.
    fn is_shuffled_count(&self) -> bool {
        let ((low, high), count) = (self.range, self.count as f64);
        !self.has_fractions && high - low + 1.0 == count && 2.0 * self.sum == (low + high) * count
    }
}

/// Whether a heading is one that loggers give to their clocks and counters.
pub(super) fn is_clock_name(heading: &str) -> bool {
    const CLOCKS: &str = "t ts time elapsed id index idx row sample step tick frame seq";
    const UNITS: [&str; 8] = ["s", "sec", "secs", "seconds", "ms", "us", "ns", "number"];
    let heading = fold(heading);
    let words = heading.split(|sign: char| !sign.is_alphanumeric());
    let mut words = words.filter(|word| !word.is_empty() && !is_any(word, &UNITS)).peekable();
    words.peek().is_some() && words.all(|word| CLOCKS.split(' ').any(|clock| clock == word))
}

/// Whether a heading says timestamp, as `Timestamp (ms)` and ROS's `header.stamp.nanosec` do.
pub(super) fn is_stamp_name(heading: &str) -> bool {
    let heading = fold(heading);
    let words: Vec<_> = heading.split(|sign: char| !sign.is_alphanumeric()).collect();
    let is_stamp = |pair: &[&str]| matches!(pair, ["header" | "time", "stamp"]);
    words.iter().any(|word| ["timestamp", "nanosec", "nsec", "nsecs"].contains(word))
        || words.windows(2).any(is_stamp)
}

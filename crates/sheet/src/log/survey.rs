//! Counts what a column holds, and decides what it is.

use super::clock::Trend;
use super::vocabulary::Vocabulary;
use super::{Kind, Reason};
use crate::spelling::{Number, bool_word, is_missing, is_placeholder, is_time};
use crate::{Cell, Error, MAX_CHOICES};

/// What a column turns out to be.
pub(super) enum Verdict {
    Feature(Kind),
    /// Its values are listed only if it is kept.
    Choice,
    LeftOut(Reason),
}

#[derive(Default)]
pub(super) struct Survey {
    pub numbers: Trend,
    rows: usize,
    bools: usize,
    times: usize,
    words: usize,
    /// Those of the words that are a number with a unit, such as `1.5 m`.
    measures: usize,
    has_fractional_measure: bool,
    vocabulary: Vocabulary,
}

impl Survey {
    pub fn add(&mut self, cell: Cell<'_>) {
        self.rows += 1;
        let text = cell.text();
        if let Some(number) = Number::parse(text) {
            self.numbers.add(number.value);
        } else if is_missing(text) {
            return;
        } else if bool_word(text).is_some() {
            self.bools += 1;
        } else if is_time(text) {
            self.times += 1;
        } else if !is_placeholder(text) {
            self.words += 1;
            if let Some(number) = measure(text) {
                self.measures += 1;
                self.has_fractional_measure |= number.mark.is_some();
            }
        }
        // A column with a fraction is never a choice, which spares most cells the look-up.
        if !self.numbers.has_fractions && self.vocabulary.len() <= MAX_CHOICES {
            self.vocabulary.add(cell);
        }
    }

    /// A column goes with most of its cells. The others are reported when it is read.
    pub fn verdict(&self, is_leading: bool) -> Verdict {
        let numbers = self.numbers.count;
        let given = numbers + self.bools + self.times + self.words;
        let different = self.vocabulary.len();
        let is_most = |count: usize| 2 * count >= given;
        let is_nearly_all = |count: usize| given - count <= (given / 50).max(1) && is_most(count);
        let zeros_and_ones = if self.numbers.is_zeros_and_ones() { numbers } else { 0 };
        let is_measured = is_most(numbers + self.measures)
            && (self.has_fractional_measure || different > 12 && self.measures > 0);

        if given == 0 {
            Verdict::LeftOut(Reason::Empty)
        } else if is_most(self.times) {
            Verdict::LeftOut(Reason::Timestamp)
        } else if is_nearly_all(self.bools + zeros_and_ones) && zeros_and_ones == numbers
            || is_nearly_all(self.bools)
        {
            Verdict::Feature(Kind::Bool)
        } else if is_most(numbers) {
            let reason = self.numbers.verdict(is_leading);
            reason.map_or(Verdict::Feature(Kind::Number), Verdict::LeftOut)
        } else if is_measured || self.numbers.has_fractions {
            Verdict::Feature(Kind::Number)
        } else if self.rows >= 8 && different >= 3 && 10 * different >= 9 * given {
            Verdict::LeftOut(Reason::FreeText)
        } else if different > MAX_CHOICES {
            Verdict::LeftOut(Reason::TooManyTexts)
        } else if different == 1 && given == self.rows && given > 1 {
            Verdict::LeftOut(Reason::SameText)
        } else {
            Verdict::Choice
        }
    }

    pub fn into_choice(self) -> Result<Kind, Error> {
        self.vocabulary.into_names().map(Kind::Choice)
    }
}

/// The number in a text such as `1.5 m` or `40%`.
fn measure(text: &str) -> Option<Number> {
    const LONGEST_UNIT_BYTES: usize = 8;
    let digits = text.trim_end_matches(|sign: char| !sign.is_ascii_digit());
    Number::parse(digits).filter(|_| text.len() - digits.len() <= LONGEST_UNIT_BYTES)
}

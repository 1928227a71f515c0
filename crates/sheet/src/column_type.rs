//! Counts what a column holds, and decides what it is.

mod clock;
mod extent;
mod neighbours;
mod vocabulary;

use std::collections::BTreeMap;

use tutela_core::limits::MAX_CHOICES;

use crate::spelling::{Number, array, bool_word, is_missing, is_placeholder, is_time};
use crate::{Cell, Error, Reason, Sheet};
use clock::{Trend, is_clock_name, is_stamp_name};
pub(crate) use extent::Extent;
pub(crate) use neighbours::Neighbours;
pub(crate) use vocabulary::Vocabulary;

/// What a column turns out to be.
#[derive(Clone, Copy)]
pub(crate) enum ColumnType {
    Bool,
    Number,
    Choice,
    /// Each cell holds this many numbers.
    Array(usize),
    /// Its name says clock, and its values might.
    PerhapsClock,
    LeftOut(Reason),
}

#[derive(Default)]
pub(crate) struct ColumnStats<'a> {
    pub column: usize,
    heading: &'a str,
    /// pandas writes its index under no name, and reads that back as "Unnamed: 0".
    is_index: bool,
    numbers: Trend,
    /// Those of its arrays too.
    pub extent: Extent,
    /// How its numbers compare with those to their left, in the row or in the array.
    pub neighbours: Neighbours,
    /// How many arrays there are of each length.
    lengths: BTreeMap<usize, usize>,
    /// It holds the seconds or the nanoseconds of a time that is in two columns.
    is_part_of_stamp: bool,
    cuts: usize,
    rows: usize,
    bools: usize,
    times: usize,
    words: usize,
    /// Those of the words that are a number with a unit, such as `1.5 m`.
    measures: usize,
    has_fractional_measure: bool,
    vocabulary: Vocabulary,
}

impl<'a> ColumnStats<'a> {
    /// Surveys `columns` in one pass.
    pub fn of(sheet: &'a Sheet, columns: &[usize]) -> Vec<Self> {
        let has_header = sheet.header().is_some();
        let start = |&column: &usize| {
            let heading = sheet.heading(column);
            let is_index = has_header && column == 0 && matches!(heading, "" | "Unnamed: 0");
            Self { column, heading, is_index, ..Self::default() }
        };
        let mut surveys: Vec<_> = columns.iter().map(start).collect();
        for row in sheet.rows() {
            surveys.iter_mut().fold(None, |left, survey| survey.add(row.cell(survey.column), left));
        }
        for at in 1..surveys.len() {
            if surveys[at].numbers.are_nanoseconds_of(&surveys[at - 1].numbers) {
                surveys[at - 1..=at].iter_mut().for_each(|survey| survey.is_part_of_stamp = true);
            }
        }
        surveys
    }

    /// Takes a cell and the number to its left, and gives its own number.
    fn add(&mut self, cell: Cell<'_>, left: Option<f64>) -> Option<f64> {
        self.rows += 1;
        let text = cell.text();
        let number = Number::parse(text).map(|number| number.value);
        if let Some(number) = number {
            self.numbers.add(number);
            self.extent.add(number);
            self.neighbours.add(left.unwrap_or(f64::NAN), number);
        } else if is_missing(text) {
            return None;
        } else if bool_word(text).is_some() {
            self.bools += 1;
        } else if is_time(text) {
            self.times += 1;
        } else if array::is_array(text) {
            self.add_array(&array::parse(text).unwrap_or_default());
        } else if !is_placeholder(text) {
            self.words += 1;
            self.cuts += usize::from(text == array::CUT);
            if let Some(number) = measure(text) {
                self.measures += 1;
                self.has_fractional_measure |= number.mark.is_some();
            }
        }
        // A column with a fraction is never a choice, which spares most cells the look-up.
        if !self.numbers.has_fractions && self.vocabulary.len() <= MAX_CHOICES {
            self.vocabulary.add(cell);
        }
        number
    }

    fn add_array(&mut self, numbers: &[f64]) {
        *self.lengths.entry(numbers.len()).or_default() += 1;
        numbers.iter().for_each(|&number| self.extent.add(number));
        numbers.windows(2).for_each(|pair| self.neighbours.add(pair[0], pair[1]));
    }

    /// Whether it holds numbers and nulls, but for the odd bad cell.
    pub fn is_numeric(&self) -> bool {
        let others = self.bools + self.times + self.words + self.lengths.values().sum::<usize>();
        others == 0 || 2 * others < self.numbers.count + self.numbers.infinities
    }

    pub fn is_zeros_and_ones(&self) -> bool {
        self.numbers.is_zeros_and_ones() && self.extent.finite == Some((0.0, 1.0))
    }

    /// A column goes with most of its cells. The others are reported when it is read.
    pub fn verdict(&self, is_leading: bool) -> ColumnType {
        let numbers = self.numbers.count + self.numbers.infinities;
        let arrays: usize = self.lengths.values().sum();
        let given = numbers + self.bools + self.times + self.words + arrays;
        let different = self.vocabulary.len();
        let is_most = |count: usize| 2 * count >= given;
        let is_nearly_all = |count: usize| given - count <= (given / 50).max(1) && is_most(count);
        let zeros_and_ones = if self.numbers.is_zeros_and_ones() { self.numbers.count } else { 0 };
        let is_measured = is_most(numbers + self.measures)
            && (self.has_fractional_measure || different > 12 && self.measures > 0);

        if given == 0 {
            ColumnType::LeftOut(Reason::Empty)
        } else if is_most(self.times) || is_stamp_name(self.heading) || self.is_part_of_stamp {
            ColumnType::LeftOut(Reason::Timestamp)
        } else if is_most(self.cuts) {
            ColumnType::LeftOut(Reason::Cut)
        } else if is_most(arrays) {
            let usual = self.lengths.iter().find(|(_, count)| 10 * **count >= 9 * arrays);
            usual.map_or(ColumnType::LeftOut(Reason::UnevenArrays), |(n, _)| ColumnType::Array(*n))
        } else if self.is_index && numbers > 0 && !self.numbers.has_fractions {
            ColumnType::LeftOut(Reason::RowNumber)
        } else if self.bools > 0 && is_nearly_all(self.bools + zeros_and_ones) {
            ColumnType::Bool
        } else if is_most(numbers) {
            self.number_verdict(is_leading)
        } else if is_measured || self.numbers.has_fractions {
            ColumnType::Number
        } else if self.rows >= 8 && different >= 3 && 10 * different >= 9 * given {
            ColumnType::LeftOut(Reason::FreeText)
        } else if different > MAX_CHOICES {
            ColumnType::LeftOut(Reason::TooManyTexts)
        } else if different == 1 && given == self.rows && given > 1 {
            ColumnType::LeftOut(Reason::SameText)
        } else {
            ColumnType::Choice
        }
    }

    fn number_verdict(&self, is_leading: bool) -> ColumnType {
        match self.numbers.verdict(is_leading) {
            Some(reason) => ColumnType::LeftOut(reason),
            None if !self.is_named_as_clock() => ColumnType::Number,
            None if self.numbers.rarely_falls() => ColumnType::LeftOut(Reason::Clock),
            None if self.numbers.mostly_rises() => ColumnType::PerhapsClock,
            None => ColumnType::Number,
        }
    }

    pub fn is_named_as_clock(&self) -> bool {
        self.is_index || is_clock_name(self.heading)
    }

    /// A choice's values.
    pub fn into_names(self) -> Result<Vec<String>, Error> {
        self.vocabulary.into_names()
    }
}

/// The number in a text such as `1.5 m` or `40%`.
fn measure(text: &str) -> Option<Number> {
    const LONGEST_UNIT_BYTES: usize = 8;
    let digits = text.trim_end_matches(|sign: char| !sign.is_ascii_digit());
    Number::parse(digits).filter(|_| text.len() - digits.len() <= LONGEST_UNIT_BYTES)
}

//! Finds where the table starts, below any titles, and whether it starts with a header.

use std::collections::HashSet;

use super::profile::Profile;
use super::records::{Record, most_usual};
use crate::spelling::is_placeholder;
use crate::{Error, MAX_COLUMNS, Names, Problem};

/// The table's first row, as an index into the sample.
pub(super) enum FirstRow {
    Header(usize),
    Data(usize),
}

/// The first of the rows with the most expected names.
pub(super) fn by_names(sample: &[Record], expected: &Names) -> Option<FirstRow> {
    let counts = sample.iter().map(|record| count_expected(record, expected)).enumerate();
    let (index, count) = counts.rev().max_by_key(|&(_, count)| count)?;
    (count > 0).then_some(FirstRow::Header(index))
}

/// How many different expected names a row holds.
pub(super) fn count_expected(record: &Record, expected: &Names) -> usize {
    let texts = record.texts().take(MAX_COLUMNS);
    texts.filter(|text| expected.resembles(text)).collect::<HashSet<_>>().len()
}

/// The best header above the data, or else the first row of data.
pub(super) fn infer(sample: &[Record], expected: &Names) -> Result<FirstRow, Error> {
    let lower = &sample[sample.len() / 2..];
    let width = most_usual(lower).map_or(0, |record| record.cells.len());
    let search = HeaderSearch { sample, expected, profile: Profile::new(sample, lower, width) };

    // The search ends at the first sound row, so a bad row further down never hides those above.
    let last = sample.iter().position(|record| search.is_sound(record)).unwrap_or(sample.len() - 1);
    let headers = (0..=last).filter(|&index| search.may_be_header(index));
    if let Some(index) = headers.max_by_key(|&index| search.merit(&sample[index])) {
        return Ok(FirstRow::Header(index));
    }
    let first =
        sample.iter().position(|record| search.may_be_data(record)).ok_or(Problem::NoRows)?;
    match search.profile.likeness(&sample[first]).like() {
        0 if !sample[first].texts().any(is_placeholder) => {
            Err(sample[first].line.error(Problem::UnclearHeader))
        }
        _ => Ok(FirstRow::Data(first)),
    }
}

struct HeaderSearch<'a> {
    sample: &'a [Record],
    expected: &'a Names,
    profile: Profile,
}

impl HeaderSearch<'_> {
    fn is_sound(&self, record: &Record) -> bool {
        let likeness = self.profile.likeness(record);
        likeness.like() > 0 && likeness.unlike() == 0 && self.profile.is_full(record)
    }

    fn may_be_header(&self, index: usize) -> bool {
        let record = &self.sample[index];
        let is_set_apart = record.text(0).starts_with('#')
            || self
                .sample
                .get(index + 1)
                .is_some_and(|next| next.line.number > record.line.number + 1);
        let is_title = !self.profile.is_full(record) || is_set_apart && !self.profile.fits(record);
        let is_named = count_expected(record, self.expected) > 0;
        let likeness = self.profile.likeness(record);
        // Logs that were joined end to end repeat their header, which makes its words usual.
        let is_repeated = || self.sample[index + 1..].iter().any(|row| row.cells == record.cells);
        let has_own_words = likeness.usual_words == 0
            || likeness.values == 0 && likeness.stray_words > 0 && (is_named || is_repeated());
        let is_unlike_data = likeness.values == 0 && likeness.unlike() > 0;
        if is_named && record.filled().count() > 1 {
            has_own_words || likeness.unlike() > likeness.like()
        } else {
            !is_title && (has_own_words && is_unlike_data || self.profile.is_numbering(record))
        }
    }

    /// A row of units or of group names has fewer different words than the header.
    fn merit(&self, record: &Record) -> (bool, usize, usize) {
        let words: HashSet<_> = record.texts().filter(|text| !is_placeholder(text)).collect();
        (self.profile.fits(record), count_expected(record, self.expected), words.len())
    }

    /// Generous, so that a damaged first row is reported and not dropped as a title.
    fn may_be_data(&self, record: &Record) -> bool {
        let is_like = self.profile.likeness(record).like() > 0;
        let is_alone = record.filled().count() == 1 && !record.text(0).is_empty();
        let is_shaped = self.profile.fits(record) && self.profile.is_full(record);
        let is_marked = record.text(0).starts_with('#') || record.text(0).ends_with(':');
        let is_comment = is_marked && !self.profile.fits(record);
        is_shaped || is_like && !is_alone && !is_comment
    }
}

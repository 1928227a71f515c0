//! Finds what stands between the cells, by trying each sign on the top of the file.

use super::header::count_expected;
use super::records::{Record, Records};
use crate::spelling::{Number, is_time};
use crate::{Error, MAX_COLUMNS, Names, Problem};

const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 4 << 20;

/// An ASCII sign.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Separator(pub u8);

impl Separator {
    pub const SEMICOLON: Self = Self(b';');
    /// A run of spaces counts as one.
    pub const SPACES: Self = Self(b' ');
    /// Among equally good ones, the later wins.
    const CANDIDATES: [Self; 5] =
        [Self::SPACES, Self(b'|'), Self::SEMICOLON, Self(b'\t'), Self(b',')];

    /// The separator, and the first records as it splits them.
    pub fn detect(text: &str, expected: &Names) -> Result<(Self, Vec<Record>), Error> {
        let declared = Self::declared(text);
        let candidates = declared.as_ref().map_or(&Self::CANDIDATES[..], std::slice::from_ref);
        let top = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let tried = candidates.iter().map(|&separator| {
            let records = Records::new(top, separator).skip(usize::from(declared.is_some()));
            let sample: Vec<_> = records.take(SAMPLE_ROWS).collect();
            (separator.merit(&sample, expected), separator, sample)
        });
        let best = tried.max_by_key(|(merit, ..)| *merit);
        let (_, separator, sample) =
            best.filter(|best| !best.2.is_empty()).ok_or(Problem::NoRows)?;
        match sample.iter().find(|record| record.cells.len() > MAX_COLUMNS) {
            Some(record) => Err(Problem::TooManyColumns.on_line(record.line)),
            None => Ok((separator, sample)),
        }
    }

    /// Excel's `sep=;` line.
    fn declared(text: &str) -> Option<Self> {
        match text.trim_start().trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', sign, ..]
                if sign.is_ascii_punctuation() && *sign != b'"' || b" \t".contains(sign) =>
            {
                Some(Self(*sign))
            }
            _ => None,
        }
    }

    /// How many expected names appear as cells, then how cleanly the rows fall apart. Only the
    /// lower half is judged, because titles are at the top.
    fn merit(self, sample: &[Record], expected: &Names) -> (usize, usize) {
        let lower = &sample[sample.len() / 2..];
        let percent = lower.iter().map(|record| self.plain_percent(record)).sum::<usize>()
            / lower.len().max(1);
        // Any prose falls apart at spaces, so they must do better than the signs.
        if self == Self::SPACES && percent < 50 {
            return (0, 0);
        }
        let rows = sample.iter().filter(|record| record.cells.len() > 1);
        (rows.map(|record| count_expected(record, expected)).max().unwrap_or(0), percent)
    }

    fn plain_percent(self, record: &Record) -> usize {
        let width = record.cells.len().min(MAX_COLUMNS);
        let plain = record.texts().take(width).filter(|text| is_plain(text)).count();
        if width < 2 || self == Self::SPACES && plain < width { 0 } else { 100 * plain / width }
    }
}

/// Whether a cell looks like one value, and not like several that were left together.
fn is_plain(text: &str) -> bool {
    let starts_with_number = text.split_once(' ').is_some_and(|(a, _)| Number::parse(a).is_some());
    match text.contains([',', ';', '|', '\t']) {
        true => Number::parse(text).is_some() && !text.starts_with(','),
        false => !starts_with_number || is_time(text),
    }
}

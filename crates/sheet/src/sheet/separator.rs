//! Finds what stands between the cells, by trying each sign on the top of the file.

use super::header::count_expected;
use super::records::{Record, Records, Separator};
use crate::spelling::{Number, array, is_time};
use crate::{Error, MAX_COLUMNS, Names, Problem};

const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 4 << 20;

/// Among equally good ones, the later wins.
const CANDIDATES: [Separator; 5] =
    [Separator::SPACES, Separator(b'|'), Separator::SEMICOLON, Separator(b'\t'), Separator(b',')];

/// The separator, and the first records as it splits them.
pub(super) fn detect(text: &str, expected: &Names) -> Result<(Separator, Vec<Record>), Error> {
    let declared = declared(text);
    let candidates = declared.as_ref().map_or(&CANDIDATES[..], std::slice::from_ref);
    let top = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let tried = candidates.iter().map(|&separator| {
        let records = Records::new(top, separator).skip(usize::from(declared.is_some()));
        let sample: Vec<_> = records.take(SAMPLE_ROWS).collect();
        (merit(separator, &sample, expected), separator, sample)
    });
    let best = tried.max_by_key(|(merit, ..)| *merit);
    let (_, separator, sample) = best.filter(|best| !best.2.is_empty()).ok_or(Problem::NoRows)?;
    match sample.iter().find(|record| record.cells.len() > MAX_COLUMNS) {
        Some(record) => Err(record.line.error(Problem::TooManyColumns)),
        None => Ok((separator, sample)),
    }
}

/// Excel's `sep=;` line.
fn declared(text: &str) -> Option<Separator> {
    match text.trim_start().trim_start_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', sign, ..]
            if sign.is_ascii_punctuation() && *sign != b'"' || b" \t".contains(sign) =>
        {
            Some(Separator(*sign))
        }
        _ => None,
    }
}

/// How many expected names appear as cells, then how cleanly the rows fall apart. Only the
/// lower half is judged, because titles are at the top.
fn merit(separator: Separator, sample: &[Record], expected: &Names) -> (usize, usize) {
    let lower = &sample[sample.len() / 2..];
    let percent = lower.iter().map(|record| plain_percent(separator, record)).sum::<usize>()
        / lower.len().max(1);
    // Any prose falls apart at spaces, so they must do better than the signs.
    if separator == Separator::SPACES && percent < 50 {
        return (0, 0);
    }
    let rows = sample.iter().filter(|record| record.cells.len() > 1);
    (rows.map(|record| count_expected(record, expected)).max().unwrap_or(0), percent)
}

fn plain_percent(separator: Separator, record: &Record) -> usize {
    let width = record.cells.len().min(MAX_COLUMNS);
    let plain = record.texts().take(width).filter(|text| is_plain(text)).count();
    if width < 2 || separator == Separator::SPACES && plain < width {
        0
    } else {
        100 * plain / width
    }
}

/// Whether a cell looks like one value, and not like several that were left together.
fn is_plain(text: &str) -> bool {
    let starts_with_number = text.split_once(' ').is_some_and(|(a, _)| Number::parse(a).is_some());
    match text.contains([',', ';', '|', '\t']) {
        _ if array::is_bracketed(text) => true,
        true => Number::parse(text).is_some() && !text.starts_with(','),
        false => !starts_with_number || is_time(text),
    }
}

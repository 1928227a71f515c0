//! Finds the decimal mark, which matters only for numbers such as `1,234`.

use super::records::Record;
use crate::spelling::{DecimalMark, Number};

/// This many numbers that show their decimal mark settle it.
const ENOUGH_VOTES: usize = 1000;

/// The mark of most numbers in the columns that count. There is none if no number shows it.
pub(super) fn find(rows: &[Record], counts: impl Fn(usize) -> bool) -> Option<DecimalMark> {
    let (mut points, mut commas, mut has_unclear_point) = (0, 0, false);
    for row in rows {
        let texts = row.texts().enumerate().filter(|(c, t)| counts(*c) && t.contains(['.', ',']));
        for number in texts.filter_map(|(_, text)| Number::parse(text)) {
            match (number.mark, number.may_be_thousands) {
                (Some(DecimalMark::Point), false) => points += 1,
                (Some(DecimalMark::Comma), false) => commas += 1,
                (Some(DecimalMark::Point), true) => has_unclear_point = true,
                _ => {}
            }
        }
        if points + commas >= ENOUGH_VOTES {
            break;
        }
    }
    if commas > points {
        return Some(DecimalMark::Comma);
    }
    (points > 0 || has_unclear_point).then_some(DecimalMark::Point)
}

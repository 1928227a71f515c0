//! Finds the decimal mark, which matters only for numbers such as `1,234`.

use super::records::{Record, Separator};
use crate::spelling::{DecimalMark, Number};

/// This many numbers that show their decimal mark settle it.
const ENOUGH_VOTES: usize = 1000;

/// The mark of most numbers in the columns that count. If none shows it, semicolons suggest commas.
pub(super) fn find(
    rows: impl Iterator<Item = Record>,
    counts: impl Fn(usize) -> bool,
    separator: Separator,
) -> DecimalMark {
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
    let is_unshown = points == 0 && !has_unclear_point;
    if commas > points || is_unshown && separator == Separator::SEMICOLON {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    }
}

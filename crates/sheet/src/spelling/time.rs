//! Recognises dates and times by their shape. They are only ever left out, so whether 01/02 is in
//! January or February does not matter.

use super::is_any;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// Whether `text` is a date, a time of day or both.
pub(crate) fn is_time(text: &str) -> bool {
    const LONGEST_BYTES: usize = 64;
    if text.len() > LONGEST_BYTES || !text.contains(|sign: char| sign.is_ascii_digit()) {
        return false;
    }
    let words = || text.split(|sign: char| !sign.is_alphabetic()).filter(|word| !word.is_empty());
    let digit_runs: Vec<usize> = text
        .split(|sign: char| !sign.is_ascii_digit())
        .map(str::len)
        .filter(|&length| length > 0)
        .collect();
    let has_clock = has_clock(text);
    let fits = |word: &str| {
        let is_zone = has_clock && word.len() <= 5 && word.bytes().all(|b| b.is_ascii_uppercase());
        is_zone
            || abbreviates(word, MONTHS)
            || abbreviates(word, WEEKDAYS)
            || is_any(word, &["t", "z", "am", "pm", "st", "nd", "rd", "th", "at", "day", "days"])
            || is_any(word, &["年", "月", "日"])
    };
    let has_date = match digit_runs[..] {
        [4, 1 | 2, 1 | 2, ..] | [1 | 2, 1 | 2, 4, ..] | [8, 6, ..] => true,
        [1 | 2, 1 | 2, 2] => ['/', '-', '.'].iter().any(|&gap| text.matches(gap).count() == 2),
        _ => false,
    };
    words().all(fits) && (has_clock || has_date || words().any(|word| abbreviates(word, MONTHS)))
}

fn has_clock(text: &str) -> bool {
    text.as_bytes().windows(4).any(|w| matches!(w, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

fn abbreviates(word: &str, names: &str) -> bool {
    let starts = |name: &str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    word.len() >= 3 && names.split(' ').any(starts)
}

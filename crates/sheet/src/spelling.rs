//! How people and programs spell values.

pub(crate) mod array;
pub(crate) mod json;
mod number;
mod time;

pub(crate) use number::{DecimalMark, Number};
pub(crate) use time::is_time;

/// Whether `text` says that there is no value, in a column of any kind.
pub(crate) fn is_missing(text: &str) -> bool {
    is_any(text, &["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null"])
}

/// Whether `text` stands in for a number or a bool. Among names, "none" and "-" are names too.
pub(crate) fn is_placeholder(text: &str) -> bool {
    is_missing(text) || is_any(text, &["none", "nil", "-", "?"])
}

/// Whether `text` is what a sensor or a clock gives, and no name.
pub(crate) fn is_value(text: &str) -> bool {
    Number::parse(text).is_some()
        || bool_word(text).is_some()
        || is_time(text)
        || array::is_bracketed(text)
}

/// The bool that `text` spells as a word.
pub(crate) fn bool_word(text: &str) -> Option<bool> {
    let is_true = is_any(text, &["true", "yes"]);
    (is_true || is_any(text, &["false", "no"])).then_some(is_true)
}

/// The bool that `text` spells in a column that is known to hold bools.
pub(crate) fn spelled_bool(text: &str) -> Option<bool> {
    bool_word(text).or_else(|| match Number::parse(text).map(|number| number.value) {
        Some(1.0) => Some(true),
        Some(0.0) => Some(false),
        _ if is_any(text, &["t", "y", "on"]) => Some(true),
        _ => is_any(text, &["f", "n", "off"]).then_some(false),
    })
}

/// Whether `text` is one of `words`, in any letter case.
pub(crate) fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

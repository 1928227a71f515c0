//! JSON Lines, as programs write it.

use std::borrow::Cow;

use crate::encoding::lines;

/// Whether `text` is meant as JSON, even if it has a title. A CSV file's title may start with a
/// bracket too, but hardly with these.
pub(crate) fn is_lines(text: &str) -> bool {
    let mut signs = text.chars().filter(|sign| !sign.is_whitespace());
    matches!((signs.next(), signs.next()), (Some('{'), _) | (Some('['), Some('{')))
        || lines(text).take(10).filter(|(_, line)| line.starts_with("{\"")).count() > 1
}

/// The line with Python's bare `Infinity` and `NaN` as JSON allows them.
pub(crate) fn strict(line: &str) -> Cow<'_, str> {
    if !line.contains("Infinity") && !line.contains("NaN") {
        return line.into();
    }
    let (mut strict, mut is_in_string) = (String::new(), false);
    for piece in line.split_inclusive('"') {
        if is_in_string {
            strict += piece;
            let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\');
            is_in_string = backslashes.count() % 2 == 1;
        } else {
            let piece = piece.replace("-Infinity", "\"-inf\"").replace("Infinity", "\"inf\"");
            strict += &piece.replace("NaN", "null");
            is_in_string = true;
        }
    }
    strict.into()
}

//! What Arduino's serial monitor shows.

use crate::encoding::lines;
use crate::spelling::is_time;

/// How many lines at the top say what kind of file it is.
pub(super) const SAMPLE_LINES: usize = 200;
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

fn unstamped(line: &str) -> Option<&str> {
    line.split_once(" ->").filter(|(time, _)| is_time(time)).map(|(_, rest)| rest)
}

/// The text without the `14:00:00.007 -> ` before each line, if it has those.
pub(super) fn without_stamps(text: &str) -> Option<String> {
    if !lines(text).take(SAMPLE_LINES).any(|(_, line)| unstamped(line).is_some()) {
        return None;
    }
    let (mut plain, mut written) = (String::with_capacity(text.len()), 1);
    for (number, line) in lines(text) {
        plain += &"\n".repeat(number - written);
        plain += unstamped(line).unwrap_or(line).trim_start_matches(' ');
        written = number;
    }
    Some(plain)
}

/// The lines that hold more than separators, each with its number.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, line)| !line.trim_matches(SEPARATORS).is_empty())
}

/// Whether most lines are lists of `name:value`. Titles are at the top, so those do not count.
pub(crate) fn is_labelled(text: &str) -> bool {
    let sample = Vec::from_iter(filled_lines(text).take(SAMPLE_LINES).map(|(_, line)| line));
    let lower = &sample[sample.len() / 2..];
    let labelled = lower.iter().filter_map(|line| labels(unstamped(line).unwrap_or(line)));
    2 * labelled.count() > lower.len()
}

/// The names and values of a line such as `front:44,left:173` or `front = 44 left = 173`.
pub(super) fn labels(line: &str) -> Option<Vec<(String, String)>> {
    let line = line.replace('=', ":");
    let mut labels = Vec::new();
    for part in line.split(SEPARATORS).filter(|part| !part.trim().is_empty()) {
        // Between two colons stand one name's value and the next name.
        let mut pieces = part.split(':').map(str::trim).peekable();
        let mut name = pieces.next()?;
        pieces.peek()?;
        while let Some(piece) = pieces.next() {
            let (value, next) = match pieces.peek() {
                Some(_) => piece.split_once(' ')?,
                None => (piece, ""),
            };
            labels.push((is_name(name).then(|| name.to_owned())?, value.to_owned()));
            name = next.trim();
        }
    }
    (!labels.is_empty()).then_some(labels)
}

/// A time such as `Jan 1 12:00` starts with no name.
fn is_name(text: &str) -> bool {
    let is_number = |word: &str| word.starts_with(|sign: char| sign.is_ascii_digit());
    text.starts_with(char::is_alphabetic) && !text.split(' ').any(is_number)
}

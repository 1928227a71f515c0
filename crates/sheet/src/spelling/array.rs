//! Many numbers in one cell, as JSON, Python, NumPy and ROS print them.

use super::{Number, is_placeholder};
use crate::Problem;
use crate::error::quote;

/// What ROS and NumPy print in place of the rest of a long array.
pub(crate) const CUT: &str = "...";

/// The numbers of an array, with NaN for each that is missing.
pub(crate) fn parse(text: &str) -> Result<Vec<f64>, Problem> {
    let number = |item| match Number::parse(item) {
        Some(number) => Ok(number.value),
        None if is_placeholder(item) => Ok(f64::NAN),
        None if item == CUT => Err(Problem::CutArray),
        None => Err(Problem::BadArray(format!("{} in the array is not a number", quote(item)))),
    };
    items(inside(text).unwrap_or(text)).map(number).collect()
}

/// Whether `text` is numbers between brackets.
pub(crate) fn is_bracketed(text: &str) -> bool {
    inside(text).is_some_and(|inside| count(inside) > 0)
}

/// Whether `text` is an array, even where no task says so. Two bare numbers might be a name.
pub(crate) fn is_array(text: &str) -> bool {
    is_bracketed(text) || count(text) > 2
}

/// How many items there are, or none unless the first few are numbers.
fn count(text: &str) -> usize {
    let is_item = |item| Number::parse(item).is_some() || is_placeholder(item) || item == CUT;
    if items(text).take(3).all(is_item) { items(text).count() } else { 0 }
}

fn inside(text: &str) -> Option<&str> {
    let is_call = ["array(", "tensor("].iter().any(|name| text.starts_with(name));
    if is_call {
        return Some(text.split_once('[')?.1.rsplit_once(']')?.0);
    }
    let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    between('[', ']').or_else(|| between('(', ')'))
}

/// Between semicolons, a comma is a decimal mark.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let sign = if text.contains(';') { ';' } else { ',' };
    let items = text.split(move |other: char| other == sign || other.is_whitespace());
    items.filter(|item| !item.is_empty()).map(|item| item.trim_matches(['"', '\'']))
}

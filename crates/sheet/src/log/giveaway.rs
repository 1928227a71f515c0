//! Finds features that are really a part of the action, such as the other wheel's speed.
//!
//! A replay learns from those at once, and the robot does not have them when it must decide.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::Columns;
use super::source::Source;
use crate::Note;
use crate::names::fold;
use crate::spelling::Number;

/// A column with more different texts is a sensor's.
const MOST_LEVELS: usize = 16;
const FEWEST_ROWS: usize = 20;

pub(super) fn notes(columns: &Columns, sources: &[Source]) -> Vec<Note> {
    let plain = sources.iter().filter_map(|source| match source {
        Source::Cell(column) if sources.len() > 1 => Some(*column),
        _ => None,
    });
    let gives_away =
        |&column: &usize| columns.actions.iter().any(|&to| is_part(columns, column, to));
    let note = |column| Note::GivesAway { column: column + 1, name: columns.name(column) };
    plain.filter(gives_away).map(note).collect()
}

/// Whether `column` names the same things as the action's, or holds levels of a like command.
fn is_part(columns: &Columns, column: usize, action: usize) -> bool {
    let mut actions_of = BTreeMap::<&str, BTreeSet<&str>>::new();
    for row in columns.sheet.rows().filter(|row| !row.cell(action).is_missing()) {
        actions_of.entry(row.cell(column).text()).or_default().insert(row.cell(action).text());
        if actions_of.len() > MOST_LEVELS {
            return false;
        }
    }
    let levels = BTreeSet::from_iter(actions_of.keys().copied());
    let actions = BTreeSet::from_iter(actions_of.values().flatten().copied());
    let is_one_to_one =
        levels.len() == actions.len() && actions_of.values().all(|of| of.len() == 1);
    let are_numbers = levels.union(&actions).all(|text| Number::parse(text).is_some());
    let has_same_levels = levels == actions && levels != BTreeSet::from(["0", "1"]);
    let words = |column| {
        let heading = fold(columns.sheet.heading(column));
        let words = heading.split(|sign: char| !sign.is_alphabetic()).filter(|word| word.len() > 1);
        BTreeSet::from_iter(words.map(String::from))
    };
    let is_named_alike = !words(column).is_disjoint(&words(action));
    columns.sheet.rows().len() >= FEWEST_ROWS
        && levels.len() > 1
        && (is_one_to_one && levels.len() > 2 || are_numbers && (has_same_levels || is_named_alike))
}

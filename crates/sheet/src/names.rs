//! Matches what someone typed against the names that are known.

use std::collections::HashMap;

use tutela_core::limits::MAX_NAME_BYTES;
use unicode_normalization::UnicodeNormalization;

use crate::Problem;
use crate::error::{quote, quote_list};

/// Known names, each found in constant time.
#[derive(Debug, Clone, Default)]
pub(crate) struct Names {
    names: Vec<String>,
    exact: HashMap<String, Vec<usize>>,
    folded: HashMap<String, Vec<usize>>,
}

impl Names {
    /// Indexes `names` in their order.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut known = Self::default();
        for (index, name) in names.into_iter().map(Into::into).enumerate() {
            known.exact.entry(name.clone()).or_default().push(index);
            // An empty cell is a missing value, even where a name is all spaces.
            if !name.trim().is_empty() {
                known.folded.entry(fold(&name)).or_default().push(index);
            }
            known.names.push(name);
        }
        known
    }

    /// The index of the name that `typed` means: the exact one, else the one without the spaces
    /// round it, else the one that differs only in case or spacing. If several fit equally well,
    /// that is an error.
    pub fn find(&self, typed: &str) -> Result<Option<usize>, Problem> {
        let exact = self.exact.get(typed).or_else(|| self.exact.get(typed.trim()));
        match exact.or_else(|| self.folded.get(&fold(typed))).map(Vec::as_slice) {
            None => Ok(None),
            Some(&[index]) => Ok(Some(index)),
            Some(_) if exact.is_some() => Err(Problem::RepeatedName(quote(typed))),
            Some(several) => Err(Problem::UnclearName {
                value: quote(typed),
                candidates: quote_list(several.iter().map(|&index| &self.names[index])),
            }),
        }
    }

    /// As [`Names::find`], but an unknown name is an error that lists the known ones.
    pub fn require(&self, typed: &str) -> Result<usize, Problem> {
        self.find(typed)?.ok_or_else(|| self.unknown(typed))
    }

    /// The names, in their order.
    pub fn as_slice(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn resembles(&self, typed: &str) -> bool {
        self.folded.contains_key(&fold(typed))
    }

    pub(crate) fn unknown(&self, typed: &str) -> Problem {
        Problem::UnknownName { value: quote(typed), known: quote_list(&self.names) }
    }
}

/// What is left of a name without its case, its stray spaces and a full stop after it.
pub(crate) fn fold(name: &str) -> String {
    let mut folded = tidy(&name.nfkc().collect::<String>()).to_lowercase();
    if folded.strip_suffix('.').is_some_and(|word| word.ends_with(char::is_alphabetic)) {
        folded.pop();
    }
    folded
}

/// A name as it would be typed: composed accents, and single plain spaces between its words.
pub(crate) fn tidy(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Refuses a text that a task could not use as a name.
pub(crate) fn check(name: &str) -> Result<(), Problem> {
    if name.len() > MAX_NAME_BYTES {
        Err(Problem::LongName(quote(name)))
    } else if name.contains(char::is_control) {
        Err(Problem::ControlCharacter(quote(name)))
    } else {
        Ok(())
    }
}

//! The different names in a column, however each is spelled.

use std::collections::HashMap;

use crate::names::{check, fold, tidy};
use crate::{Cell, Error};

#[derive(Default)]
pub(crate) struct Vocabulary {
    spellings: HashMap<String, Spelling>,
    /// Numbers the names by their folded form.
    names: HashMap<String, usize>,
    /// The first cell that cannot be a name. It matters only if the column is kept.
    flaw: Option<Error>,
}

struct Spelling {
    name: usize,
    tidied: String,
    count: usize,
}

impl Vocabulary {
    pub fn add(&mut self, cell: Cell<'_>) {
        if let Some(spelling) = self.spellings.get_mut(cell.text()) {
            spelling.count += 1;
            return;
        }
        if self.flaw.is_none() {
            self.flaw = check(cell.text()).err().map(|problem| cell.error(problem));
        }
        let tidied = cell.plain_number().unwrap_or_else(|| tidy(cell.text()));
        let next = self.names.len();
        let name = *self.names.entry(fold(&tidied)).or_insert(next);
        self.spellings.insert(cell.text().to_owned(), Spelling { name, tidied, count: 1 });
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Each name in its most usual spelling, sorted. Among equally usual ones, lower case wins.
    pub fn into_names(self) -> Result<Vec<String>, Error> {
        if let Some(flaw) = self.flaw {
            return Err(flaw);
        }
        let mut best = vec![(0, String::new()); self.names.len()];
        for Spelling { name, tidied, count } in self.spellings.into_values() {
            best[name] = std::mem::take(&mut best[name]).max((count, tidied));
        }
        let mut names: Vec<_> = best.into_iter().map(|(_, spelling)| spelling).collect();
        names.sort();
        Ok(names)
    }
}

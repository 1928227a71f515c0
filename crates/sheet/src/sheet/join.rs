//! Makes one sheet of a log that is in several files.

use std::collections::BTreeSet;

use super::Sheet;
use crate::error::quote_list;
use crate::{Error, MAX_ROWS, Names, Problem};

impl Sheet {
    /// Adds the rows of `next`. Its header may be in another order, or be left out.
    pub(super) fn join(mut self, mut next: Self) -> Result<Self, Error> {
        let order = self.order_in(&next).ok_or_else(|| {
            let has = match self.header {
                Some(_) => format!("are {}", quote_list(self.headings())),
                None => format!("are {}, with no header", self.width),
            };
            let first = next.header.as_ref().or(next.rows.first());
            first.map(|record| record.line).unwrap_or_default().error(Problem::OtherColumns(has))
        })?;
        for row in next.rows.iter_mut().filter(|_| !order.is_sorted()) {
            row.cells = order.iter().map(|&at| row.cells.get(at).unwrap_or_default()).collect();
        }
        self.rows.append(&mut next.rows);
        next.notes.retain(|note| !self.notes.contains(note));
        self.notes.append(&mut next.notes);
        if self.rows.len() > MAX_ROWS { Err(Problem::TooManyRows.into()) } else { Ok(self) }
    }

    /// Where `next` has each of this sheet's columns, if it has just those.
    fn order_in(&self, next: &Self) -> Option<Vec<usize>> {
        if next.width != self.width {
            return None;
        }
        if next.header.is_none() || self.headings().eq(next.headings()) {
            return Some((0..self.width).collect());
        }
        let names = Names::new(next.headings());
        let order: Vec<_> =
            self.headings().map(|name| names.find(name).ok()?).collect::<Option<_>>()?;
        (BTreeSet::from_iter(&order).len() == self.width).then_some(order)
    }

    fn headings(&self) -> impl Iterator<Item = &str> {
        (0..self.width).map(|column| self.heading(column))
    }
}

//! A Q table's rows, stored as what is to be done to those of an earlier table.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::practice::Row;
use tutela_learn::q::Entry;

use super::Storable;
use super::table::{StoredRow, StoredValue};

/// What becomes of the earlier table's next rows.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Edit {
    /// So many stay as they are.
    Keep(usize),
    /// One has these entries. Those with no value stay as they are.
    Change(IndexMap<String, Option<StoredValue>>),
    /// This one comes before them.
    Insert(StoredRow),
}

#[derive(Serialize, Deserialize)]
pub struct TableEdits(Vec<Edit>);

/// To the bit, since `==` takes -0 for 0.
fn is_same(old: &Entry, new: &Entry) -> bool {
    old == new && old.value.to_bits() == new.value.to_bits()
}

impl TableEdits {
    /// The edits that make `rows` out of none.
    pub fn whole(rows: &[Row]) -> Self {
        Self(rows.iter().map(|row| Edit::Insert(row.to_stored())).collect())
    }

    /// The edits that make `new` out of `old`, unless a state has gone or moved.
    pub fn between(old: &[Row], new: &[Row]) -> Option<Self> {
        let mut old = old.iter().peekable();
        let mut edits = Vec::new();
        for row in new {
            let edit = match old.next_if(|old| old.state.0.iter().eq(&row.state.0)) {
                Some(old) => Edit::between(old, row),
                None => Edit::Insert(row.to_stored()),
            };
            match (edits.last_mut(), edit) {
                (Some(Edit::Keep(kept)), Edit::Keep(more)) => *kept += more,
                (_, edit) => edits.push(edit),
            }
        }
        old.next().is_none().then_some(Self(edits))
    }

    /// The rows that they make of `old`, unless they were made for other ones.
    pub fn apply(self, old: Vec<Row>) -> Option<Vec<Row>> {
        let mut rows = Vec::with_capacity(old.len());
        let mut old = old.into_iter();
        for edit in self.0 {
            match edit {
                Edit::Keep(count) if count > old.len() => return None,
                Edit::Keep(count) => rows.extend(old.by_ref().take(count)),
                Edit::Insert(row) => rows.push(Row::from_stored(row)),
                Edit::Change(changes) => {
                    let Row { state, entries } = old.next()?;
                    let changed = changes.into_iter().map(|(action, value)| {
                        let entry = value.map(Entry::from_stored).or(entries.get(&action).copied());
                        Some((action, entry?))
                    });
                    rows.push(Row { state, entries: changed.collect::<Option<_>>()? });
                }
            }
        }
        old.next().is_none().then_some(rows)
    }
}

impl Edit {
    fn between(old: &Row, new: &Row) -> Self {
        let is_kept =
            |action, entry| old.entries.get(action).is_some_and(|old| is_same(old, entry));
        if old.entries.keys().eq(new.entries.keys())
            && new.entries.iter().all(|(action, entry)| is_kept(action, entry))
        {
            return Self::Keep(1);
        }
        let changes = new.entries.iter().map(|(action, entry)| {
            (action.clone(), (!is_kept(action, entry)).then(|| entry.to_stored()))
        });
        Self::Change(changes.collect())
    }
}

#[cfg(test)]
mod tests {
    use tutela_core::{Reading, Readings};

    use super::*;

    fn row(room: &str, values: &[(&str, f64)]) -> Row {
        let entry = |&(action, value): &(&str, f64)| {
            (action.to_owned(), Entry { value, tried: true, ..Entry::default() })
        };
        let state = Readings([("room".to_owned(), Reading::Text(room.into()))].into());
        Row { state, entries: values.iter().map(entry).collect() }
    }

    #[test]
    fn edits_give_the_very_rows_in_their_order() {
        let old = [row("b", &[("right", 1.0)]), row("c", &[("left", 0.0)]), row("d", &[])];
        let new = [
            row("a", &[("left", 3.0)]),
            row("b", &[("left", 2.0), ("right", 1.0)]),
            row("c", &[("left", -0.0)]),
            row("d", &[]),
            row("e", &[("right", 4.0)]),
        ];
        let edits = TableEdits::between(&old, &new).expect("no state has gone");
        assert_eq!(format!("{:?}", edits.apply(old.into())), format!("{:?}", Some(new)));
    }

    #[test]
    fn edits_fit_only_the_rows_that_they_were_made_for() {
        let rows = [row("a", &[("left", 1.0)]), row("b", &[("left", 1.0)])];
        assert!(TableEdits::between(&rows, &rows[1..]).is_none());
        let keep = |count| TableEdits::between(&rows[..count], &rows[..count]).expect("all stay");
        assert_eq!(keep(2).apply(rows[..1].into()), None);
        assert_eq!(keep(1).apply(rows.to_vec()), None);
    }
}

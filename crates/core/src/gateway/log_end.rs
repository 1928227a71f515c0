//! The end of the log, after which a write's entries are numbered.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::log::{Change, Entry};
use crate::recovery::Draft;
use crate::{EntryId, Name, Revision};

/// An undo or a redo of more lessons is split, so that no entry holds up a pause for long.
const MOST_UNDONE_IN_ENTRY: usize = 256;

/// Where the next write begins. It holds until something is appended.
pub struct LogEnd {
    /// The newest entry.
    pub revision: Revision,
    pub(super) unsaved_pauses: BTreeMap<Option<Name>, Name>,
}

impl LogEnd {
    /// The entries to store, all or none: any unsaved pauses, and then `changes`.
    pub fn entries(
        self,
        changes: Vec<Change>,
        teacher: Name,
        at: Timestamp,
        new_stamp: impl FnMut() -> i64,
    ) -> Vec<Entry> {
        let changes = changes.into_iter().flat_map(|change| match change {
            Change::Undo(ids) => {
                ids.chunks(MOST_UNDONE_IN_ENTRY).map(|ids| Change::Undo(ids.into())).collect()
            }
            Change::Redo(ids) => {
                ids.chunks(MOST_UNDONE_IN_ENTRY).map(|ids| Change::Redo(ids.into())).collect()
            }
            change => vec![change],
        });
        let drafts = changes.map(|change| Draft { teacher: teacher.clone(), at, change });
        self.entries_of_drafts(drafts, at, new_stamp)
    }

    /// As [`entries`](Self::entries), for drafts that keep their own teachers and times.
    pub fn entries_of_drafts(
        self,
        drafts: impl IntoIterator<Item = Draft>,
        at: Timestamp,
        mut new_stamp: impl FnMut() -> i64,
    ) -> Vec<Entry> {
        let Self { mut revision, unsaved_pauses } = self;
        let pauses = unsaved_pauses.into_iter().map(|(robot, teacher)| Draft {
            teacher,
            at,
            change: Change::Pause { robot, paused: true },
        });
        let entries = pauses.chain(drafts).map(|Draft { teacher, at, change }| {
            revision = revision.next();
            Entry { mark: EntryId { revision, stamp: new_stamp() }, teacher, at, change }
        });
        entries.collect()
    }
}

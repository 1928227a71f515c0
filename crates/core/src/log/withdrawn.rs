//! Which past states of a log hold something that has since been taken back.

use serde::{Deserialize, Serialize};

use super::Revision;

/// Every heartbeat carries the spans, so older ones are merged to keep it small.
const MOST_SPANS: usize = 8;

/// The revisions at which the log held something that has since been taken back.
///
/// A host that is behind learns from this, before it has the entries, whether it may go on acting.
/// It may cover more revisions than it must, and never fewer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Withdrawn {
    /// Each runs from its first revision to just before its second. They are apart, and in order.
    spans: Vec<(Revision, Revision)>,
}

impl Withdrawn {
    /// Notes that the newest entry, `until`, takes back what has held `since` an earlier one.
    pub(super) fn add(&mut self, mut since: Revision, until: Revision) {
        while let Some((start, _)) = self.spans.pop_if(|(_, end)| *end >= since) {
            since = since.min(start);
        }
        self.spans.push((since, until));
        if self.spans.len() > MOST_SPANS {
            let (start, _) = self.spans.remove(0);
            self.spans[0].0 = start;
        }
    }

    /// Whether the log up to `revision` holds something that was taken back later.
    pub fn covers(&self, revision: Revision) -> bool {
        self.spans.iter().any(|&(start, end)| (start..end).contains(&revision))
    }

    /// Whether the entry at `revision`, or a later one, takes anything back.
    pub fn has_any_from(&self, revision: Revision) -> bool {
        self.spans.last().is_some_and(|&(_, end)| end >= revision)
    }
}

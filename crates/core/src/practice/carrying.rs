//! Carrying a Q table over to a log that has taken back the entries of the table's own.

use super::{PracticeLog, QSnapshot};
use crate::Revision;
use crate::task::Role;

impl PracticeLog {
    /// A table that was learned under the log `old`, as of this log's `head`. Revisions differ
    /// between the two, so guided trials are matched by id. There is none if this log has replaced
    /// the table, or has undone a trial that it holds.
    pub(crate) fn carried(
        &self,
        old: &Self,
        role: &Role,
        robot: &str,
        kept: &QSnapshot,
        head: Revision,
    ) -> Option<QSnapshot> {
        let restored = |practice_log: &Self| {
            let (_, table) = practice_log.restored().find(|(name, _)| ***name == *robot)?;
            Some(QSnapshot { upto: Revision(0), ..(**table).clone() })
        };
        let held = old.teaching(role, robot).filter(|(at, _)| *at <= kept.upto);
        let held: Vec<_> = held.map(|(_, guided)| guided.id).collect();
        let is_void = old.is_void(role, robot, kept.upto)
            || held.iter().any(|id| self.undone_at(*id).is_some() && !kept.lacks.contains(id))
            || restored(self).is_some_and(|table| Some(table) != restored(old));
        if is_void {
            return None;
        }
        let mut table = kept.table(role);
        for (_, guided) in self.teaching(role, robot) {
            if !held.contains(&guided.id) {
                guided.experience.imitate(&mut table, role);
            }
        }
        Some(QSnapshot { upto: head, ..kept.history() }.holding(role, &table))
    }
}

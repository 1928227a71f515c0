//! How well a policy's checks have gone, which sets how often it is checked.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::{Revision, Taught};

#[derive(Default)]
pub(super) struct Agreement {
    /// Whether each live answer to a check agreed with the robot.
    checks: BTreeMap<Revision, bool>,
    /// Counted again only when needed, because one undo may take many checks away.
    count: OnceLock<u32>,
}

fn after(count: u32, agreed: bool) -> u32 {
    if agreed { count + 1 } else { count / 2 }
}

impl Agreement {
    pub fn add(&mut self, lesson: &Taught) {
        let Some(agreed) = lesson.chose.map(|chose| lesson.accepts(chose)) else { return };
        let is_newest = self.checks.range(lesson.revision..).next().is_none();
        self.checks.insert(lesson.revision, agreed);
        if let Some(count) = self.count.take().filter(|_| is_newest) {
            self.count = after(count, agreed).into();
        }
    }

    pub fn remove(&mut self, lesson: &Taught) {
        if self.checks.remove(&lesson.revision).is_some() {
            self.count.take();
        }
    }

    /// The agreeing checks, halved by each that disagreed.
    pub fn count(&self) -> u32 {
        *self.count.get_or_init(|| self.checks.values().copied().fold(0, after))
    }
}

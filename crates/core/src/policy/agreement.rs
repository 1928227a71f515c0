//! How well a policy's checks have gone, which sets how often it is checked.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::Effect;
use crate::{Revision, Taught};

/// From this many corrections in a row, each counts as a check that disagreed. Fewer mend one spot.
const MANY_CORRECTIONS: u32 = 4;

#[derive(Default)]
pub(super) struct Agreement {
    /// Whether each check of the running policy agreed with the robot.
    checks: BTreeMap<Revision, bool>,
    /// Counted again only when needed, because one undo may take many checks away.
    count: OnceLock<u32>,
    /// How many of the newest lessons were taught one by one, with nobody asking.
    corrections: u32,
}

fn after(count: u32, agreed: bool) -> u32 {
    if agreed { count + 1 } else { count / 2 }
}

impl Agreement {
    /// Follows a lesson that has become live at `revision`.
    pub fn add(&mut self, lesson: &Taught, revision: Revision) {
        match lesson.effect_at(revision) {
            Effect::Gradual => {
                self.corrections = 0;
                if let Some(agreed) = lesson.agrees() {
                    self.record(revision, agreed);
                }
            }
            Effect::Correction => {
                self.corrections += 1;
                if self.corrections >= MANY_CORRECTIONS {
                    self.record(revision, false);
                }
            }
            Effect::Restart => *self = Self::default(),
        }
    }

    fn record(&mut self, revision: Revision, agreed: bool) {
        self.count = after(self.count(), agreed).into();
        self.checks.insert(revision, agreed);
    }

    pub fn remove(&mut self, lesson: &Taught) {
        self.checks.remove(&lesson.revision);
        if lesson.agrees() != Some(true) {
            // The later checks were of a policy that this lesson shaped.
            self.checks.split_off(&lesson.revision);
        }
        self.count.take();
    }

    /// The agreeing checks, halved by each that disagreed.
    pub fn count(&self) -> u32 {
        *self.count.get_or_init(|| self.checks.values().copied().fold(0, after))
    }
}

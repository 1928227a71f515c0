//! How many decisions each lesson has driven, as hosts estimate it.

use foldhash::HashMap;

use crate::wire::Use;
use crate::{PolicyKey, Revision, Taught};

/// Fewer samples than this may be chance, however many decisions each stands for.
const LEAST_SAMPLES: u64 = 8;
/// A much used lesson drives one decision in this many. So a policy has only a few hundred of
/// them at a time, whatever the size of the fleet.
const MUCH_ONE_IN: u64 = 200;

struct OfLesson {
    decisions: u64,
    samples: u64,
    /// Its policy's total when the lesson was first used.
    total_before: u64,
}

/// The counts since the hub started, or the task last changed.
#[derive(Default)]
pub(super) struct Uses {
    lessons: HashMap<Revision, OfLesson>,
    totals: HashMap<PolicyKey, u64>,
}

impl Uses {
    pub fn add(&mut self, lesson: &Taught, used: Use) {
        let total = self.totals.entry(lesson.situation.policy.clone()).or_default();
        let unused = OfLesson { decisions: 0, samples: 0, total_before: *total };
        let own = self.lessons.entry(lesson.revision).or_insert(unused);
        *total = total.saturating_add(used.decisions);
        own.decisions = own.decisions.saturating_add(used.decisions);
        own.samples = own.samples.saturating_add(used.samples.into());
    }

    /// Whether the lesson has driven much of what its policy decided since it was first used.
    pub fn is_much(&self, lesson: &Taught) -> bool {
        let own = self.lessons.get(&lesson.revision);
        own.zip(self.totals.get(&lesson.situation.policy)).is_some_and(|(own, total)| {
            let all = total - own.total_before;
            own.samples >= LEAST_SAMPLES && own.decisions >= all / MUCH_ONE_IN
        })
    }

    pub fn of(&self, lesson: Revision) -> u64 {
        self.lessons.get(&lesson).map_or(0, |own| own.decisions)
    }
}

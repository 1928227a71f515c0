//! What has failed where a robot truly is, whatever its sensors read.

use crate::task::{Actions, Facts};

/// The entry that set the task, and the robot's state without noise.
pub type Place = (usize, Facts);

#[derive(Default)]
pub struct Failures {
    place: Place,
    /// What the robot was last told to do there.
    last: Option<usize>,
    /// The action that failed last, and how often in a row.
    streak: Option<(usize, u32)>,
    /// The actions that have failed there too often.
    pub exhausted: Actions,
    /// The actions that have failed anywhere.
    pub ever_failed: Actions,
}

impl Failures {
    /// Takes the robot's word on its last action, before the next is chosen.
    pub fn observe(&mut self, place: Place, failed: bool, limit: u32) {
        let has_succeeded = self.last.is_some() && !failed;
        let failure = self.last.take().filter(|_| failed);
        self.ever_failed |= failure.map_or(0, |action| 1 << action);
        if place != self.place || has_succeeded {
            *self = Self { place, ever_failed: self.ever_failed, ..Self::default() };
            return;
        }
        self.streak = failure.map(|action| match self.streak {
            Some((same, times)) if same == action => (action, times + 1),
            _ => (action, 1),
        });
        if let Some((action, _)) = self.streak.filter(|(_, times)| *times >= limit) {
            self.exhausted |= 1 << action;
        }
    }

    /// How often an action has just failed in a row.
    pub fn in_a_row(&self, action: usize) -> u32 {
        self.streak.filter(|(failed, _)| *failed == action).map_or(0, |(_, times)| times)
    }

    pub fn attempt(&mut self, action: usize) {
        self.last = Some(action);
    }
}

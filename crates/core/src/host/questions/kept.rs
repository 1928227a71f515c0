//! Which questions stay although no robot waits on them.

use std::collections::VecDeque;

use crate::Moment;

/// The most questions that a host keeps.
pub const MOST_KEPT: usize = 256;
/// How often a full backlog takes a new question in place of its oldest. Robots may meet thousands
/// in a second, and a teacher needs time to read one.
const TURNOVER_MS: u64 = 1000;

/// The slots of the kept questions, oldest first.
#[derive(Default)]
pub(super) struct Kept {
    slots: VecDeque<usize>,
    next_turnover: Moment,
}

impl Kept {
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().copied()
    }

    /// Whether one more may be added now.
    pub fn has_room(&self, now: Moment) -> bool {
        self.slots.len() < MOST_KEPT || now >= self.next_turnover
    }

    /// Adds a question, and returns the one that must go for it.
    pub fn add(&mut self, slot: usize, now: Moment) -> Option<usize> {
        self.slots.push_back(slot);
        if self.slots.len() <= MOST_KEPT {
            return None;
        }
        self.next_turnover = now + TURNOVER_MS;
        self.slots.pop_front()
    }

    pub fn remove(&mut self, slot: usize) {
        self.slots.retain(|&other| other != slot);
    }
}

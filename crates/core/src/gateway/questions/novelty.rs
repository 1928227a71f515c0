//! Whether a role meets new situations again after a quiet time.

use std::collections::VecDeque;

use super::QuestionId;
use crate::Moment;

/// A quiet time is this long, with robots at work and no new question.
pub const QUIET_MS: u64 = 60_000;
/// This many different new questions within [`QUIET_MS`] are a rise.
const RISE: usize = 5;

/// One role's new questions.
#[derive(Default)]
pub struct Novelty {
    quiet_since: Option<Moment>,
    has_been_quiet: bool,
    /// The latest different questions, oldest first.
    opened: VecDeque<(QuestionId, Moment)>,
    is_rising: bool,
}

impl Novelty {
    /// Notes a question that was not open already, and on which a robot waits.
    pub fn open(&mut self, question: QuestionId, now: Moment) {
        self.quiet_since = None;
        self.opened.retain(|&(id, at)| id != question && now.since(at) < QUIET_MS);
        self.opened.push_back((question, now));
        self.opened.drain(..self.opened.len().saturating_sub(RISE));
        self.is_rising |= self.has_been_quiet && self.opened.len() == RISE;
    }

    /// Notes that some of the role's robots are acting.
    pub fn keep_working(&mut self, now: Moment) {
        if now.since(*self.quiet_since.get_or_insert(now)) >= QUIET_MS {
            self.has_been_quiet = true;
            self.is_rising = false;
        }
    }

    /// Notes that a question is still open. A rise lasts while robots are stuck in it.
    pub fn keep_waiting(&mut self) {
        self.quiet_since.take_if(|_| self.is_rising);
    }

    /// When the role last had a new question.
    pub fn last_new(&self) -> Option<Moment> {
        self.opened.back().map(|&(_, at)| at)
    }

    pub fn is_rising(&self) -> bool {
        self.is_rising
    }
}

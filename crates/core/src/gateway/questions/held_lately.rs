//! The situations of the questions that teachers have lately had on screen.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::QuestionId;
use crate::Situation;

const REMEMBERED: usize = 256;

/// A teacher may go on writing a rule for a question after it has closed.
#[derive(Default)]
pub(super) struct HeldLately(IndexMap<QuestionId, Situation, RandomState>);

impl HeldLately {
    pub fn add(&mut self, id: QuestionId, situation: &Situation) {
        self.0.entry(id).or_insert_with(|| situation.clone());
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED));
    }

    pub fn get(&self, id: QuestionId) -> Option<&Situation> {
        self.0.get(&id)
    }
}

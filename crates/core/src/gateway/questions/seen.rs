//! What teachers have lately been shown, for an answer that comes after its question has closed.

use std::collections::VecDeque;

use super::{Question, QuestionId};
use crate::Shown;

/// With pictures of at most 1 MiB, this also bounds their memory.
const REMEMBERED: usize = 128;

/// Newest first.
#[derive(Default)]
pub struct Seen(VecDeque<(QuestionId, Shown)>);

impl Seen {
    pub fn add(&mut self, question: &Question) {
        let shown = question.shown().or(self.get(question.id));
        if !shown.is_empty() {
            self.0.retain(|(id, _)| *id != question.id);
            self.0.truncate(REMEMBERED - 1);
            self.0.push_front((question.id, shown));
        }
    }

    pub fn get(&self, id: QuestionId) -> Shown {
        let found = self.0.iter().find(|(other, _)| *other == id);
        found.map(|(_, shown)| shown.clone()).unwrap_or_default()
    }
}

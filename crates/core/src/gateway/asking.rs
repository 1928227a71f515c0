//! What teachers are asked: questions, then checks.

use super::{Gateway, Question, QuestionId, Seat};
use crate::Moment;

impl Gateway {
    /// The first `limit` questions and checks, most useful first.
    pub fn questions(&self, limit: usize, now: Moment) -> Vec<Question> {
        self.order(limit).into_iter().filter_map(|id| self.question(id, now)).collect()
    }

    /// How many questions and checks there are, with those that hosts did not send.
    pub fn question_count(&self) -> u64 {
        self.soft.queue.count(&self.log_state).saturating_add(self.soft.checks.ids().len() as u64)
    }

    /// A question or check, while it is open.
    pub fn question(&self, id: QuestionId, now: Moment) -> Option<Question> {
        let asked = self.soft.queue.question(id, &self.log_state, now);
        let question = asked.or_else(|| self.soft.checks.question(id, now))?;
        let held_by = self.soft.holds.holder(id, now).map(|seat| seat.teacher.clone());
        Some(Question { held_by, ..question })
    }

    /// Holds for `seat` the best question that is not in `skip`, and that no other seat holds.
    pub fn take(&mut self, seat: &Seat, skip: &[QuestionId], now: Moment) -> Option<Question> {
        let holds = &self.soft.holds;
        let is_free = |id: &QuestionId| {
            !skip.contains(id) && holds.holder(*id, now).is_none_or(|holder| holder == seat)
        };
        let Some(id) = self.order(holds.count() + skip.len() + 1).into_iter().find(is_free) else {
            self.soft.holds.release(seat);
            return None;
        };
        self.keep(seat, id, now)
    }

    /// Renews the hold of `seat` on a question, if that is still open.
    pub fn keep(&mut self, seat: &Seat, id: QuestionId, now: Moment) -> Option<Question> {
        self.question(id, now)?;
        if self.soft.holds.holder(id, now).is_none_or(|holder| holder == seat) {
            self.soft.holds.hold(seat, id, now);
        }
        self.question(id, now)
    }

    fn order(&self, limit: usize) -> Vec<QuestionId> {
        let mut checks = self.soft.checks.ids();
        let due = if self.soft.checks.is_due() { checks.next() } else { None };
        let questions = self.soft.queue.first(limit, &self.log_state);
        due.into_iter().chain(questions).chain(checks).take(limit).collect()
    }
}

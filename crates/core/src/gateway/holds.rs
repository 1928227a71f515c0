//! Which teacher has which question on screen, and how long answers take.

use std::collections::{BTreeMap, VecDeque};

use uuid::Uuid;

use super::QuestionId;
use crate::{Moment, Name};

/// A hold that is not renewed lapses after this long.
pub const HOLD_MS: u64 = 5000;
/// The most seats that hold a question. Any more see one without holding it.
const MOST_SEATS: usize = 256;
/// How many answers the pace is the median of.
const TIMED_ANSWERS: usize = 32;

/// One open page of one teacher.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    /// The name of the teacher's token.
    pub teacher: Name,
    /// Made by the page.
    pub id: Uuid,
}

struct Hold {
    question: QuestionId,
    since: Moment,
    until: Moment,
}

#[derive(Default)]
pub(super) struct Holds {
    /// The questions that the lessons now being written answer.
    pub answering: BTreeMap<Uuid, QuestionId>,
    seats: BTreeMap<Seat, Hold>,
    last_answer: Moment,
    took_ms: VecDeque<u64>,
}

impl Holds {
    pub fn hold(&mut self, seat: &Seat, question: QuestionId, now: Moment) {
        let held = self.seats.remove(seat).filter(|hold| hold.question == question);
        let since = held.map_or(now, |hold| hold.since);
        if self.seats.len() < MOST_SEATS {
            self.seats.insert(seat.clone(), Hold { question, since, until: now + HOLD_MS });
        }
    }

    pub fn release(&mut self, seat: &Seat) {
        self.seats.remove(seat);
    }

    pub fn lapse(&mut self, now: Moment) {
        self.seats.retain(|_, hold| hold.until > now);
    }

    pub fn count(&self) -> usize {
        self.seats.len()
    }

    pub fn holder(&self, question: QuestionId, now: Moment) -> Option<&Seat> {
        let holds = |hold: &Hold| hold.question == question && hold.until > now;
        self.seats.iter().find(|(_, hold)| holds(hold)).map(|(seat, _)| seat)
    }

    /// Times an answer from when its question could first have been read.
    pub fn answered(&mut self, question: QuestionId, opened: Option<Moment>, now: Moment) {
        let held = self.seats.values().find(|hold| hold.question == question);
        let since = held.map(|hold| hold.since).or(opened.map(|it| it.max(self.last_answer)));
        if let Some(since) = since {
            self.took_ms.truncate(TIMED_ANSWERS - 1);
            self.took_ms.push_front(now.since(since));
        }
        self.last_answer = now;
    }

    pub fn ms_per_answer(&self) -> Option<u64> {
        let mut took_ms = Vec::from(self.took_ms.clone());
        took_ms.sort_unstable();
        took_ms.get(took_ms.len() / 2).copied()
    }
}

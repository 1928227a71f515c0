//! Which teacher has which question on screen, and how long answers take.

use std::collections::{BTreeMap, VecDeque};

use uuid::Uuid;

use super::QuestionId;
use crate::{Moment, Name};

/// A hold that is not renewed lapses after this long.
pub const HOLD_MS: u64 = 5000;
/// The most tabs that hold a question. Any more see one without holding it.
const MOST_TABS: usize = 256;
/// How many answers the pace is the median of.
const TIMED_ANSWERS: usize = 32;

/// One browser tab of one teacher, which the API calls a `seat`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tab {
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
pub struct Holds {
    tabs: BTreeMap<Tab, Hold>,
    last_answer: Moment,
    took_ms: VecDeque<u64>,
}

impl Holds {
    pub fn hold(&mut self, tab: &Tab, question: QuestionId, now: Moment) {
        let held = self.tabs.remove(tab).filter(|hold| hold.question == question);
        let since = held.map_or(now, |hold| hold.since);
        if self.tabs.len() < MOST_TABS {
            self.tabs.insert(tab.clone(), Hold { question, since, until: now + HOLD_MS });
        }
    }

    pub fn release(&mut self, tab: &Tab) {
        self.tabs.remove(tab);
    }

    pub fn lapse(&mut self, now: Moment) {
        self.tabs.retain(|_, hold| hold.until > now);
    }

    pub fn count(&self) -> usize {
        self.tabs.len()
    }

    pub fn holder(&self, question: QuestionId, now: Moment) -> Option<&Tab> {
        let holds = |hold: &Hold| hold.question == question && hold.until > now;
        self.tabs.iter().find(|(_, hold)| holds(hold)).map(|(tab, _)| tab)
    }

    /// Times an answer from when its question could first have been read.
    pub fn answered(&mut self, question: QuestionId, opened: Option<Moment>, now: Moment) {
        let held = self.tabs.values().find(|hold| hold.question == question);
        let since =
            held.map(|hold| hold.since).or(opened.map(|opened| opened.max(self.last_answer)));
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

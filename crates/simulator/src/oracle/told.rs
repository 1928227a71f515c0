//! The pauses that an agent has been told of.

use tutela_core::Mark;

use super::Book;
use crate::body::REGULARS;
use crate::network::Postmark;

/// A bit for the fleet, and one for each regular robot.
pub type Scopes = u8;

pub fn scope(robot: Option<&str>) -> Scopes {
    let Some(name) = robot else { return 1 };
    let number = name[1..].parse().ok().filter(|number| *number < REGULARS);
    number.map_or(0, |number: usize| 2 << number)
}

#[derive(Default)]
pub struct Told {
    /// For each scope, the last message that said that it was paused.
    paused: [Option<Postmark>; 1 + REGULARS],
    newest: u64,
    /// Whether the agent's last write failed.
    pub is_unstored: bool,
}

impl Told {
    /// Notes a batch, unless a newer one has overtaken it.
    pub fn note(&mut self, postmark: Postmark) {
        let Postmark { step, paused, .. } = postmark;
        if step >= self.newest {
            self.newest = step;
            let told = self.paused.iter_mut().enumerate().filter(|(bit, _)| paused >> bit & 1 == 1);
            told.for_each(|(_, since)| *since = Some(postmark));
        }
    }

    /// Forgets the pauses for which the agent's log has a later resume.
    pub fn lift(&mut self, book: &Book, head: Mark) {
        for (bit, since) in self.paused.iter_mut().enumerate() {
            since.take_if(|since| book.has_resumed(head, 1 << bit, since));
        }
    }

    /// An agent cannot know after a restart what it had no room to store.
    pub fn restart(&mut self) {
        if self.is_unstored {
            *self = Self::default();
        }
    }

    pub fn holds(&self, robot: &str) -> bool {
        let scopes = scope(None) | scope(Some(robot));
        self.paused.iter().enumerate().any(|(bit, since)| scopes >> bit & 1 == 1 && since.is_some())
    }
}

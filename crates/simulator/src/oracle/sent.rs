//! How things stood at the hub when it sent a message.

use super::scopes::Scopes;

#[derive(Clone, Copy, Debug)]
pub struct Sent {
    pub at: u64,
    pub step: u64,
    /// The number of its newest entry.
    pub head: usize,
    pub paused: Scopes,
    /// The longest that team updates had lately taken to reach it.
    pub delay_ms: u64,
}

impl Sent {
    /// The longest that a team update in the message may have been on its way.
    pub fn delay_at(self, now: u64) -> u64 {
        now - self.at + self.delay_ms
    }
}

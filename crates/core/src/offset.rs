//! How another host's clock stands to ours.

use crate::Moment;
use crate::wire::HEARTBEAT_MS;

/// An observation reaches a teammate with the next heartbeat, so silence is declared this much
/// later than on the robot's own host.
pub const SILENCE_SLACK_MS: u64 = HEARTBEAT_MS + 50;
/// Messages must come evenly for this long before a sudden lateness is blamed on the sender's clock.
const STEADY_MS: u64 = 3000;

/// Our clock less the sender's, as of its quickest message. One that was held up on the way is
/// thereby known to be old.
pub struct Offset {
    ms: i64,
    /// When the offset was last let grow, which it must since clocks drift.
    eased: Moment,
    /// The difference as of the last message.
    latest_ms: i64,
    /// After a sudden lateness: the difference that messages have kept to, and since when.
    stall: Option<(i64, Moment)>,
}

impl Offset {
    pub fn new(clock_ms: i64, now: Moment) -> Self {
        let ms = now.0.saturating_sub(clock_ms);
        Self { ms, eased: now, latest_ms: ms, stall: None }
    }

    /// A reading of the sender's clock, by ours.
    pub fn ours(&self, clock_ms: i64) -> Moment {
        Moment(clock_ms.saturating_add(self.ms))
    }

    /// Takes the reading in a message that has just come.
    pub fn note(&mut self, clock_ms: i64, now: Moment) {
        // A millisecond a second is ten times what two poor clocks drift.
        let seconds = now.since(self.eased) / 1000;
        self.eased = self.eased + seconds * 1000;
        self.ms = self.ms.saturating_add_unsigned(seconds).min(now.0.saturating_sub(clock_ms));
    }

    /// Starts afresh if the sender's clock has stood still. Its messages are then suddenly late, and
    /// all by the same amount, whereas a queue on the way grows by degrees and drains in a rush.
    pub fn watch_for_stall(&mut self, clock_ms: i64, now: Moment) {
        let difference = now.0.saturating_sub(clock_ms);
        let before = std::mem::replace(&mut self.latest_ms, difference);
        let exceeds = |other: i64| difference > other.saturating_add_unsigned(SILENCE_SLACK_MS);
        self.stall = match self.stall {
            _ if !exceeds(self.ms) => None,
            Some((steady, _)) if difference.abs_diff(steady) > HEARTBEAT_MS / 2 => {
                Some((difference, now))
            }
            None if exceeds(before) => Some((difference, now)),
            stall => stall,
        };
        if let Some((steady, _)) = self.stall.take_if(|(_, since)| now.since(*since) >= STEADY_MS) {
            self.ms = steady.min(difference);
        }
    }
}

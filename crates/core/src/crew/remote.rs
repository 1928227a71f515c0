//! A teammate on another host, as its voices tell of it.

use crate::wire::{HEARTBEAT_MS, Run, Voice};
use crate::{Moment, Value};

/// An observation reaches a teammate with the next heartbeat, so silence is declared this much
/// later than on the robot's own host.
pub const SILENCE_SLACK_MS: u64 = HEARTBEAT_MS + 50;

pub(super) struct Remote {
    pub voice: Voice,
    /// Our clock less the sender's, as of its quickest voice. A voice that was held up on the way
    /// is thereby known to be old.
    offset_ms: i64,
    /// When the offset was last let grow, which it must since clocks drift.
    eased: Moment,
    /// The run before this one, whose late voices must not count.
    former: Option<Run>,
}

impl Remote {
    pub fn new(voice: Voice, now: Moment) -> Self {
        Self { offset_ms: now.0.saturating_sub(voice.clock_ms), eased: now, former: None, voice }
    }

    /// When it last observed, by our clock.
    pub fn seen(&self) -> Moment {
        Moment(self.voice.clock_ms.saturating_add(self.offset_ms)).ago(self.voice.quiet_ms)
    }

    pub fn is_silent(&self, silent_after_ms: u64, now: Moment) -> bool {
        self.voice.quiet_ms > silent_after_ms
            || now.since(self.seen()) > silent_after_ms.saturating_add(SILENCE_SLACK_MS)
    }

    /// What it says of a spoken feature: nothing if it has left, and null if it is silent.
    pub fn says(&self, spoken: usize, silent_after_ms: u64, now: Moment) -> Option<Value> {
        let said = self.voice.said.as_ref()?;
        Some(if self.is_silent(silent_after_ms, now) { Value::NULL } else { said[spoken] })
    }

    /// Takes `voice`, unless it is older than the one held.
    pub fn hear(&mut self, voice: Voice, silent_after_ms: u64, now: Moment) {
        if voice.run == self.voice.run {
            // A millisecond a second is ten times what two poor clocks drift.
            let seconds = now.since(self.eased) / 1000;
            self.eased = self.eased + seconds * 1000;
            let eased = self.offset_ms.saturating_add_unsigned(seconds);
            self.offset_ms = eased.min(now.0.saturating_sub(voice.clock_ms));
            if voice.sequence > self.voice.sequence {
                self.voice = voice;
            }
            return;
        }
        let is_late = self.former == Some(voice.run) && !self.is_silent(silent_after_ms, now);
        if !is_late && now.ago(voice.quiet_ms) >= self.seen() {
            *self = Self { former: Some(self.voice.run), ..Self::new(voice, now) };
        }
    }
}

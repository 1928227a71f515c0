//! A teammate on another host, as its voices tell of it.

use super::offset::Offset;
use crate::wire::{HEARTBEAT_MS, Run, Voice};
use crate::{Moment, Value};

/// An observation reaches a teammate with the next heartbeat, so silence is declared this much
/// later than on the robot's own host.
pub const SILENCE_SLACK_MS: u64 = HEARTBEAT_MS + 50;
/// The hub is asked after a teammate that has not observed for this long.
const QUIET_MS: u64 = 1000;

/// Whether a robot that was there at `seen` went after that, as far as the link lets one tell.
pub(super) fn went_after(went: Moment, seen: Moment) -> bool {
    seen <= went + SILENCE_SLACK_MS
}

pub(super) struct Remote {
    pub voice: Voice,
    offset: Offset,
    /// The run before this one, whose late voices must not count.
    former: Option<Run>,
    /// When the hub says that it went. That holds until it observes again.
    dismissed: Option<Moment>,
}

impl Remote {
    pub fn new(voice: Voice, now: Moment) -> Self {
        Self { offset: Offset::new(voice.clock_ms, now), former: None, dismissed: None, voice }
    }

    /// When it last observed, by our clock.
    pub fn seen(&self) -> Moment {
        self.spoke().ago(self.voice.quiet_ms)
    }

    /// When its latest voice was sent, by our clock.
    pub fn spoke(&self) -> Moment {
        self.offset.ours(self.voice.clock_ms)
    }

    /// Whether it has neither left nor been dismissed.
    pub fn is_member(&self) -> bool {
        self.voice.said.is_some() && self.dismissed.is_none_or(|at| !went_after(at, self.seen()))
    }

    /// Whether it is a member that may have gone without our hearing of it.
    pub fn is_quiet(&self, now: Moment) -> bool {
        self.is_member() && now.since(self.seen()) > QUIET_MS
    }

    /// Takes the hub's word that it went at `at`, and says whether that holds.
    pub fn dismiss(&mut self, at: Moment) -> bool {
        self.dismissed = self.dismissed.max(Some(at));
        !self.is_member()
    }

    pub fn is_silent(&self, silent_after_ms: u64, now: Moment) -> bool {
        self.voice.quiet_ms > silent_after_ms
            || now.since(self.seen()) > silent_after_ms.saturating_add(SILENCE_SLACK_MS)
    }

    /// What it says of a spoken feature: nothing if it has left, and null if it is silent.
    pub fn says(&self, spoken: usize, silent_after_ms: u64, now: Moment) -> Option<Value> {
        let said = self.voice.said.as_ref().filter(|_| self.is_member())?;
        Some(if self.is_silent(silent_after_ms, now) { Value::NULL } else { said[spoken] })
    }

    /// Takes `voice`, unless it is older than the one held.
    pub fn hear(&mut self, voice: Voice, silent_after_ms: u64, now: Moment) {
        if voice.run == self.voice.run {
            self.offset.note(voice.clock_ms, now);
            if voice.sequence > self.voice.sequence {
                self.offset.watch_for_stall(voice.clock_ms, now);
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

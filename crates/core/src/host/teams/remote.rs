//! A teammate on another host, as its team updates tell of it.

use crate::offset::{Offset, SILENCE_SLACK_MS};
use crate::wire::{Run, TeamUpdate};
use crate::{Moment, Value};

/// The hub is asked after a teammate that has not observed for this long.
const QUIET_MS: u64 = 1000;

/// Whether a robot that was there at `seen` went after that, as far as the link lets one tell.
pub(super) fn went_after(went: Moment, seen: Moment) -> bool {
    seen <= went + SILENCE_SLACK_MS
}

pub(in crate::host) struct Remote {
    pub update: TeamUpdate,
    offset: Offset,
    /// The run before this one, whose late team updates must not count, and its last number.
    former: Option<(Run, u64)>,
    /// When the hub says that it went. That holds until it observes again.
    dismissed: Option<Moment>,
}

impl Remote {
    pub fn new(update: TeamUpdate, now: Moment) -> Self {
        Self { offset: Offset::new(update.clock_ms, now), former: None, dismissed: None, update }
    }

    /// When it last observed, by our clock.
    pub fn seen(&self) -> Moment {
        self.spoke().ago(self.update.quiet_ms)
    }

    /// When its latest team update was sent, by our clock.
    pub fn spoke(&self) -> Moment {
        self.offset.ours(self.update.clock_ms)
    }

    /// Whether it has neither left nor been dismissed.
    pub fn is_member(&self) -> bool {
        self.update.said.is_some() && self.dismissed.is_none_or(|at| !went_after(at, self.seen()))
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

    /// Takes the hub's word that it is a member after all.
    pub fn readmit(&mut self) {
        self.dismissed = None;
    }

    pub fn is_silent(&self, silent_after_ms: u64, now: Moment) -> bool {
        self.update.quiet_ms > silent_after_ms
            || now.since(self.seen()) > silent_after_ms.saturating_add(SILENCE_SLACK_MS)
    }

    /// What it says of a spoken feature: nothing if it has left, and null if it is silent.
    pub fn says(&self, spoken: usize, silent_after_ms: u64, now: Moment) -> Option<Value> {
        let said = self.update.said.as_ref().filter(|_| self.is_member())?;
        Some(if self.is_silent(silent_after_ms, now) { Value::NULL } else { said[spoken] })
    }

    /// Takes `update`, unless it is older than the one held.
    pub fn hear(&mut self, update: TeamUpdate, silent_after_ms: u64, now: Moment) {
        if update.run == self.update.run {
            self.offset.note(update.clock_ms, now);
            if update.sequence > self.update.sequence {
                self.offset.watch_for_stall(update.clock_ms, now);
                if update.observed() > self.update.observed() {
                    self.dismissed = None;
                }
                self.update = update;
            }
            return;
        }
        // A robot that has left this run may have gone back to the former one.
        let is_here = self.is_member() && !self.is_silent(silent_after_ms, now);
        let is_late = self.former.is_some_and(|(run, sequence)| {
            run == update.run && (is_here || update.sequence <= sequence)
        });
        if !is_late && now.ago(update.quiet_ms) >= self.seen() {
            let former = Some((self.update.run, self.update.sequence));
            *self = Self { former, ..Self::new(update, now) };
        }
    }
}

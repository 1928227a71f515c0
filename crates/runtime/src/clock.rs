//! The one clock that ages are measured by.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use tutela_core::Moment;

/// Linux's monotonic clock, and so `Instant`, stands still while the machine is suspended.
#[cfg(target_os = "linux")]
const SOURCE: ClockId = ClockId::Boottime;
#[cfg(not(target_os = "linux"))]
const SOURCE: ClockId = ClockId::Monotonic;

/// Counts the time since it was started, including any for which the machine was suspended.
#[derive(Clone, Copy, Debug)]
pub struct Clock(Duration);

fn since_boot() -> Duration {
    clock_gettime(SOURCE).try_into().expect("the time since boot is not negative")
}

impl Clock {
    /// A clock that reads zero.
    pub fn start() -> Self {
        Self(since_boot())
    }

    /// The time since it was started.
    pub fn elapsed(self) -> Duration {
        since_boot().saturating_sub(self.0)
    }

    /// Its reading, as the rules take it.
    pub fn now(self) -> Moment {
        Moment::default() + self.elapsed().as_millis() as u64
    }
}

//! One process's monotonic clock. Like the product's, it runs on while its machine is suspended.

use tutela_core::Moment;

use crate::rng::Rng;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    started: u64,
    offset_ms: i64,
    drift_ppm: i64,
}

impl Clock {
    /// A clock that starts now. It may be 19 days off, and drifts as a poor crystal does.
    pub fn start(now: u64, rng: &mut Rng) -> Self {
        let offset_ms = rng.pick(&[0, 19 * 86_400_000]);
        Self { started: now, offset_ms, drift_ppm: rng.pick(&[-400, 0, 400]) }
    }

    pub fn read(self, now: u64) -> Moment {
        let elapsed = (now - self.started).cast_signed();
        Moment(self.offset_ms + elapsed + elapsed * self.drift_ppm / 1_000_000)
    }
}

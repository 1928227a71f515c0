//! The monitor's rules: tracking frames in, poses and rewards out.
//!
//! Rewards travel as running totals, so a robot may read them at any rate, and a lost or doubled
//! message neither loses a reward nor pays it twice.

mod frame;
mod track;
mod tracks;

pub use frame::{Frame, MAX_THINGS, Pose};
pub use track::{Earned, Track, TrackedObject, Tracking, TrackingState};
pub(super) use track::{needed, targets};
pub use tracks::{MAX_TEAMS, REMEMBERED_FRAMES, Taken, Tracks};

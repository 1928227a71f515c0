//! A scripted teacher, who sees only the state that a question shows.

use tutela_core::Value;
use tutela_core::task::{ArrayPlace, Scan, Wedge};

use super::Drive;

/// An action that would be right if everything were this much nearer or farther is fine too.
const MARGIN_M: f64 = 0.08;
/// The same for the direction of the flag.
const MARGIN_DEG: f64 = 7.0;

/// Keeps clear of what is near, and otherwise steers to the flag.
pub(super) struct Teacher {
    place: ArrayPlace,
    /// Ahead, to the left and to the right.
    wedges: [Wedge; 3],
}

impl Teacher {
    pub(super) fn new(scan: &Scan, place: ArrayPlace) -> Self {
        let wedges = [[-35.0, 35.0], [35.0, 90.0], [-90.0, -35.0]];
        Self { place, wedges: wedges.map(|it| scan.wedge(it).expect("the scan has such beams")) }
    }

    /// Its first choice in a state.
    pub fn advise(&self, state: &[Value]) -> Drive {
        self.read(state).map_or(Drive::Stop, |(nearest, flag_deg)| choose(nearest, flag_deg))
    }

    /// The other actions that are fine there, because it is a close call.
    pub fn also(&self, state: &[Value]) -> Vec<Drive> {
        let Some((nearest, flag_deg)) = self.read(state) else { return Vec::new() };
        let is_fine = |drive: Drive| {
            [-MARGIN_M, 0.0, MARGIN_M].into_iter().any(|off| {
                let turns = [-MARGIN_DEG, 0.0, MARGIN_DEG].into_iter();
                turns
                    .map(|turn| choose(nearest.map(|it| it + off), flag_deg + turn))
                    .any(|it| it == drive)
            })
        };
        let first = choose(nearest, flag_deg);
        Drive::ALL.into_iter().filter(|&drive| drive != first && is_fine(drive)).collect()
    }

    fn read(&self, state: &[Value]) -> Option<([f64; 3], f64)> {
        let scan = state[0].get().map(|_| self.place.of(state))?;
        let [ahead, left, right] = self.wedges.map(|wedge| wedge.nearest(scan));
        Some(([ahead?, left?, right?], state[1].get()?))
    }
}

fn choose([ahead, left, right]: [f64; 3], flag_deg: f64) -> Drive {
    if ahead < 0.55 {
        Drive::Spin
    } else if left < 0.4 {
        Drive::VeerRight
    } else if right < 0.4 || (flag_deg >= 20.0 && left >= 0.7) {
        Drive::VeerLeft
    } else if flag_deg < -20.0 && right >= 0.7 {
        Drive::VeerRight
    } else {
        Drive::Forward
    }
}

//! A scripted teacher, who sees only the state that a question shows.

use super::{Features, Lane, SIGHT_M, Steer};

/// A car this far behind has been passed.
const PASSED_M: f64 = -5.0;
/// A lane with this much room is good to drive in.
const CLEAR_M: f64 = 20.0;
/// A lane with this much room is good enough to cross to the shoulder.
const PASSABLE_M: f64 = 13.0;

/// Keeps to the centre, passes on the left before the right, and takes to a shoulder only to get
/// round a car.
pub fn advise(features: Features) -> Steer {
    let [left, centre, right] =
        features.cars_m.map(|ahead_m| if ahead_m < PASSED_M { SIGHT_M } else { ahead_m });
    match features.lane {
        Lane::LeftShoulder if left >= CLEAR_M => Steer::Right,
        Lane::RightShoulder if right >= CLEAR_M => Steer::Left,
        Lane::Left if centre >= CLEAR_M => Steer::Right,
        Lane::Left if left < CLEAR_M => Steer::Left,
        Lane::Right if centre >= CLEAR_M => Steer::Left,
        Lane::Right if right < CLEAR_M => Steer::Right,
        Lane::Centre if centre >= CLEAR_M => Steer::Forward,
        Lane::Centre if left >= CLEAR_M => Steer::Left,
        Lane::Centre if right >= PASSABLE_M => Steer::Right,
        Lane::Centre if left >= PASSABLE_M => Steer::Left,
        _ => Steer::Forward,
    }
}

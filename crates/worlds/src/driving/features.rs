//! What the robot observes.

use tutela_core::{State, Value};

use super::Lane;

/// The robot's state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features {
    /// Where it drives.
    pub lane: Lane,
    /// How far ahead the nearest car is in the left, centre and right lanes: negative if it is
    /// behind, and [`SIGHT_M`](super::SIGHT_M) if none is in sight.
    pub cars_m: [f64; 3],
}

impl Features {
    /// The values, in the task file's order.
    pub fn state(self) -> State {
        let lane = Value::from(self.lane as usize);
        [lane].into_iter().chain(self.cars_m.map(Value::from)).collect()
    }

    /// Reads a state in the task file's order, unless it has a null.
    pub fn of(state: &[Value]) -> Option<Self> {
        let [lane, left, centre, right] = state else { return None };
        let lane = *Lane::ALL.get(lane.choice()?)?;
        Some(Self { lane, cars_m: [left.get()?, centre.get()?, right.get()?] })
    }
}

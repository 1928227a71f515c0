//! A cell as the dashboard draws it.

use serde::Serialize;

use super::station::{BIN_CAPACITY, Colour, Station};
use super::task::Communication;

#[derive(Serialize)]
pub(super) struct Scene<'a> {
    world: &'static str,
    communication: Communication,
    /// A's, then B's.
    stations: [StationView<'a>; 2],
}

#[derive(Serialize)]
struct StationView<'a> {
    robot: String,
    /// The next ball first.
    ramp: &'a [Colour],
    /// The ball on its way to a bin or to the teammate.
    held: Option<Colour>,
    doing: &'static str,
    left: Bin,
    right: Bin,
}

#[derive(Serialize)]
struct Bin {
    colour: Colour,
    count: u32,
    /// Only a bin that can fill has one.
    capacity: Option<u8>,
}

impl<'a> Scene<'a> {
    pub fn of(
        communication: Communication,
        stations: &'a [Station; 2],
        name: impl Fn(usize) -> String,
    ) -> Self {
        let bins_fill = communication.bins_fill();
        let station = |robot: usize| {
            let station = &stations[robot];
            let capacity = bins_fill.then_some(BIN_CAPACITY);
            let yellow = if bins_fill { station.filled.into() } else { station.binned[1] };
            StationView {
                robot: name(robot),
                ramp: &station.ramp,
                held: station.held,
                doing: ["wait", "sort_left", "sort_right", "pass"][station.doing.index()],
                left: Bin { colour: station.own, count: station.binned[0], capacity: None },
                right: Bin { colour: Colour::Yellow, count: yellow, capacity },
            }
        };
        let stations = [0, 1].map(station);
        Self { world: "ball-sorting", communication, stations }
    }
}

//! What a picture of the road needs.

use serde::Serialize;

use super::{Lane, Tally};

/// The road around one robot.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scene {
    /// How many lanes to the right of the centre the robot is, from -2 to 2. It is not a whole
    /// number during a change of lane.
    pub across: f64,
    /// How far the robot has driven, for moving the road's markings.
    pub driven_m: f64,
    /// The other cars in sight.
    pub cars: Vec<Car>,
    /// Whether the robot touches one of them.
    pub colliding: bool,
    /// The drive so far.
    #[serde(flatten)]
    pub tally: Tally,
}

/// Another car.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Car {
    /// The lane that it keeps to.
    pub lane: Lane,
    /// How far its middle is ahead of the robot's.
    pub ahead_m: f64,
    /// Its steady speed.
    pub speed_mph: f64,
}

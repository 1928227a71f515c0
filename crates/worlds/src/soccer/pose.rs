//! Places and directions.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

/// Where the robot is on the pitch, and which way it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Metres from the centre.
    pub position: DVec2,
    /// From −π to π; 0 is along the pitch, towards the goal's end.
    pub heading_rad: f64,
}

impl Pose {
    /// A place on the pitch as the robot has it: x ahead, y to its left.
    pub(super) fn relative(self, place: DVec2) -> DVec2 {
        DVec2::from_angle(-self.heading_rad).rotate(place - self.position)
    }
}

/// The same direction, from −π to π.
pub(super) fn wrap(angle_rad: f64) -> f64 {
    (angle_rad + PI).rem_euclid(TAU) - PI
}

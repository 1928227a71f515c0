//! The five starting positions.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec2;

use super::Pose;

/// Where robot and ball are put at the start of a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Play {
    /// The ball lies between the robot and the goal.
    Straight,
    /// The ball is ahead, out on the left wing.
    Wing,
    /// The robot is at the goal's end, and the ball deep in its own half.
    Retrieve,
    /// The ball is behind the robot's back, in its own half.
    Turn,
    /// The ball is across the pitch, out of view.
    Across,
}

impl Play {
    /// Plays 1 to 5, in the order of a round.
    pub const ALL: [Self; 5] =
        [Self::Straight, Self::Wing, Self::Retrieve, Self::Turn, Self::Across];

    /// The robot's pose and the ball's place.
    pub(super) fn start(self) -> (Pose, DVec2) {
        let (robot, heading_rad, ball) = match self {
            Self::Straight => ((-0.3, 0.0), 0.0, (0.7, 0.0)),
            Self::Wing => ((-0.6, 0.0), 0.0, (0.6, 0.7)),
            Self::Retrieve => ((1.5, 0.6), FRAC_PI_2, (-1.3, -0.7)),
            Self::Turn => ((0.3, -0.3), 0.0, (-0.8, 0.5)),
            Self::Across => ((-0.5, 0.9), PI, (0.2, -0.8)),
        };
        (Pose { position: robot.into(), heading_rad }, ball.into())
    }
}

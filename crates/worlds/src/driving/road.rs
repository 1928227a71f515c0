//! The lanes, and the ways to move between them.

use serde::Serialize;

/// A strip of the road.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    /// Off the road, where there is no traffic.
    LeftShoulder,
    /// A lane with traffic.
    Left,
    /// A lane with traffic, in which the robot starts.
    Centre,
    /// A lane with traffic.
    Right,
    /// Off the road, where there is no traffic.
    RightShoulder,
}

impl Lane {
    /// From left to right, as in the task file.
    pub const ALL: [Self; 5] =
        [Self::LeftShoulder, Self::Left, Self::Centre, Self::Right, Self::RightShoulder];
    /// The lanes that other cars use.
    pub const WITH_TRAFFIC: [Self; 3] = [Self::Left, Self::Centre, Self::Right];

    /// Where `steer` leads. There is nothing beyond a shoulder.
    pub fn after(self, steer: Steer) -> Self {
        let index = match steer {
            Steer::Forward => self as usize,
            Steer::Left => (self as usize).saturating_sub(1),
            Steer::Right => self as usize + 1,
        };
        Self::ALL.get(index).copied().unwrap_or(self)
    }

    /// How many lanes to the right of the centre it is.
    pub(super) fn across(self) -> f64 {
        f64::from(self as i8 - Self::Centre as i8)
    }
}

/// One of the robot's actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steer {
    /// Stay in the lane for one time step.
    Forward,
    /// Move one lane to the left.
    Left,
    /// Move one lane to the right.
    Right,
}

impl Steer {
    /// In the task file's order.
    pub const ALL: [Self; 3] = [Self::Forward, Self::Left, Self::Right];

    /// Its name in the task file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

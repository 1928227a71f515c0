//! How a host refers to its robots.

/// A robot's position in its host. It is given to another after the robot has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RobotId(pub u32);

impl RobotId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

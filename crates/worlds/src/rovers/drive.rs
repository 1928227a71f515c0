//! What a rover can do.

/// A rover's actions, in the task file's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Drive {
    /// Straight on.
    Forward,
    /// A curve to the left.
    VeerLeft,
    /// A curve to the right.
    VeerRight,
    /// A turn to the left, on the spot.
    Spin,
    /// Nothing.
    Stop,
}

impl Drive {
    /// All of them, in order.
    pub const ALL: [Self; 5] =
        [Self::Forward, Self::VeerLeft, Self::VeerRight, Self::Spin, Self::Stop];

    /// Metres a second ahead, and radians a second to the left.
    pub(super) fn speeds(self) -> (f64, f64) {
        match self {
            Self::Forward => (0.6, 0.0),
            Self::VeerLeft => (0.3, 1.0),
            Self::VeerRight => (0.3, -1.0),
            Self::Spin => (0.0, 1.3),
            Self::Stop => (0.0, 0.0),
        }
    }
}

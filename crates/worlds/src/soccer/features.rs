//! The four bits that the learner sees.

use super::senses::Belief;

pub(super) const NEAR_M: f64 = 0.35;
const BEHIND_RAD: f64 = 0.7;
const ALIGNED_RAD: f64 = 0.2;
/// A bit that is on stays on up to this multiple of its limit, so that noise cannot flicker it.
pub(super) const HYSTERESIS: f64 = 1.4;

/// The robot's state, from its own senses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Features {
    /// It has seen the ball within the last second.
    pub ball_found: bool,
    /// The ball is a few steps away.
    pub ball_near: bool,
    /// The ball is between it and the goal.
    pub behind_ball: bool,
    /// It faces the goal.
    pub aligned_with_goal: bool,
}

impl Features {
    /// The names in the task, in the paper's order p1 to p4.
    pub const NAMES: [&str; 4] = ["ball_found", "ball_near", "behind_ball", "aligned_with_goal"];

    /// The values, in the order of [`Self::NAMES`].
    pub fn values(self) -> [bool; 4] {
        [self.ball_found, self.ball_near, self.behind_ball, self.aligned_with_goal]
    }

    /// The state that follows this one, given what the robot now believes.
    pub(super) fn next(self, belief: &Belief) -> Self {
        let near = |ball: glam::DVec2| within(ball.length(), NEAR_M, self.ball_near);
        let behind = |ball| within(belief.detour_rad(ball), BEHIND_RAD, self.behind_ball);
        Self {
            ball_found: belief.ball.is_some(),
            ball_near: belief.ball.is_some_and(near),
            behind_ball: belief.ball.is_some_and(behind),
            aligned_with_goal: within(belief.goal.to_angle(), ALIGNED_RAD, self.aligned_with_goal),
        }
    }
}

impl From<[bool; 4]> for Features {
    fn from([ball_found, ball_near, behind_ball, aligned_with_goal]: [bool; 4]) -> Self {
        Self { ball_found, ball_near, behind_ball, aligned_with_goal }
    }
}

fn within(value: f64, limit: f64, was_within: bool) -> bool {
    value.abs() < if was_within { limit * HYSTERESIS } else { limit }
}

//! The walled pitch. The origin is its centre, and the robot attacks the goal at positive x.

use glam::DVec2;

/// From goal line to goal line.
pub const LENGTH_M: f64 = 4.2;
/// From side wall to side wall.
pub const WIDTH_M: f64 = 2.7;
/// From post to post.
pub const GOAL_WIDTH_M: f64 = 0.6;

pub(super) const GOAL_CENTRE: DVec2 = DVec2::new(LENGTH_M / 2.0, 0.0);

/// The nearest place to `position` that is at least `margin_m` from every wall.
pub(super) fn confine(position: DVec2, margin_m: f64) -> DVec2 {
    let corner = DVec2::new(LENGTH_M, WIDTH_M) / 2.0 - margin_m;
    position.clamp(-corner, corner)
}

/// Whether `position` is in the lane that leads between the posts, where no wall is ahead.
pub(super) fn before_goal(position: DVec2) -> bool {
    position.x > 0.0 && position.y.abs() < GOAL_WIDTH_M / 2.0
}

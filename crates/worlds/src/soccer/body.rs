//! The robot's legs: what they can do, and how far off they are.

use glam::DVec2;

use super::ball::{self, Ball};
use super::noise::Noise;
use super::pose::{Pose, wrap};
use super::{FRAME_S, pitch};

const RADIUS_M: f64 = 0.1;
pub(super) const FORWARD_M_S: f64 = 0.2;
const SIDEWAYS_M_S: f64 = 0.1;
const TURN_RAD_S: f64 = 1.0;
/// The standard deviation of a step's error, as a share of the step.
const SLIP: f64 = 0.2;
/// The standard deviation of the turn that walking adds, per metre per second of speed.
const VEER_RAD_M: f64 = 0.5;

/// The front legs reach a ball whose centre is this close to the robot's, and this far off ahead.
pub(super) const REACH_M: f64 = 0.2;
const REACH_RAD: f64 = 0.6;

/// How fast to walk, x ahead and y to the left, and how fast to turn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gait {
    pub walk_m_s: DVec2,
    pub turn_rad_s: f64,
}

impl Gait {
    /// The wanted gait, slowed to what the legs can do.
    pub fn new(walk_m_s: DVec2, turn_rad_s: f64) -> Self {
        let along_m_s = if walk_m_s.x > 0.0 { FORWARD_M_S } else { SIDEWAYS_M_S };
        let effort = (walk_m_s / DVec2::new(along_m_s, SIDEWAYS_M_S)).length();
        Self {
            walk_m_s: walk_m_s / effort.max(1.0),
            turn_rad_s: turn_rad_s.clamp(-TURN_RAD_S, TURN_RAD_S),
        }
    }
}

/// A way to hit the ball straight ahead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stroke {
    /// For how many steps in a row it must be asked for before it lands.
    steps: u32,
    speed_m_s: f64,
    spread_rad: f64,
}

impl Stroke {
    pub const KICK: Self = Self { steps: 8, speed_m_s: 1.0, spread_rad: 0.2 };
    pub const TAP: Self = Self { steps: 1, speed_m_s: 0.3, spread_rad: 0.3 };
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub pose: Pose,
    /// What the legs really do during this step.
    gait: Gait,
    wound_up_steps: u32,
}

impl Body {
    pub fn at(pose: Pose) -> Self {
        Self { pose, gait: Gait::default(), wound_up_steps: 0 }
    }

    /// Sets the gait for one step, with that step's error.
    pub fn set_gait(&mut self, gait: Gait, noise: &mut Noise) {
        let speed_m_s = gait.walk_m_s.length();
        let veer_rad_s = noise.error(VEER_RAD_M * speed_m_s);
        self.gait = Gait {
            walk_m_s: gait.walk_m_s + noise.offset(SLIP * speed_m_s),
            turn_rad_s: gait.turn_rad_s * (1.0 + noise.error(SLIP)) + veer_rad_s,
        };
    }

    /// Spends one step on a stroke, or gives it up. It moves the ball only if that is in reach.
    pub fn swing(&mut self, stroke: Option<Stroke>, ball: &mut Ball, noise: &mut Noise) {
        self.wound_up_steps = stroke.map_or(0, |stroke| (self.wound_up_steps + 1) % stroke.steps);
        if let Some(stroke) = stroke
            && self.wound_up_steps == 0
            && self.reaches(ball)
        {
            let direction_rad = self.pose.heading_rad + noise.error(stroke.spread_rad);
            let speed_m_s = stroke.speed_m_s * (1.0 + noise.error(SLIP));
            ball.velocity_m_s = DVec2::from_angle(direction_rad) * speed_m_s;
        }
    }

    /// Walks for one frame.
    pub fn walk(&mut self) {
        let Pose { position, heading_rad } = self.pose;
        self.pose = Pose {
            position: pitch::confine(position + self.velocity_m_s() * FRAME_S, RADIUS_M),
            heading_rad: wrap(heading_rad + self.gait.turn_rad_s * FRAME_S),
        };
    }

    /// Pushes the ball if it is in the way.
    pub fn push(&self, ball: &mut Ball) {
        if self.pose.position.distance(ball.position) < RADIUS_M + ball::RADIUS_M {
            ball.give_way(self.pose.position, RADIUS_M, self.velocity_m_s());
        }
    }

    fn velocity_m_s(&self) -> DVec2 {
        DVec2::from_angle(self.pose.heading_rad).rotate(self.gait.walk_m_s)
    }

    fn reaches(&self, ball: &Ball) -> bool {
        let ball = self.pose.relative(ball.position);
        ball.length() < REACH_M && ball.to_angle().abs() < REACH_RAD
    }
}

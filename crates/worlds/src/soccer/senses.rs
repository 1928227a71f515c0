//! The camera on the robot's head, and what the robot believes from it.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec2;

use super::body::Gait;
use super::noise::Noise;
use super::{Pose, STEP_S, pitch};

const FIELD_OF_VIEW_RAD: f64 = 1.0;
const SIGHT_M: f64 = 2.5;
/// The share of images in which a ball in view is missed.
const MISSED: f64 = 0.1;
/// The standard deviation of a sighting on each axis, as a share of its distance.
const SIGHTING_ERROR: f64 = 0.05;
/// How far a sighting moves the remembered ball towards itself.
const SIGHTING_WEIGHT: f64 = 0.5;
const MEMORY_STEPS: u32 = 10;

const PAN_RAD: f64 = FRAC_PI_2;
const PAN_RAD_S: f64 = 2.0;

/// Standard deviations of where the robot thinks it is.
const POSITION_ERROR_M: f64 = 0.05;
const HEADING_ERROR_RAD: f64 = 0.05;
/// The share of that error that is still there a step later.
const ERROR_KEPT: f64 = 0.95;

/// What a behaviour does with the head.
#[derive(Clone, Copy, Debug)]
pub(super) enum Gaze {
    /// Sweep from side to side.
    Scan,
    /// Follow the ball, or look ahead without one.
    Track,
}

/// Where the robot thinks things are: x ahead of it, y to its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub ball: Option<DVec2>,
    pub goal: DVec2,
    pub centre: DVec2,
}

impl Belief {
    /// How far the robot must turn to face the ball. A lost ball is as bad as one behind it.
    pub fn ball_angle_rad(&self) -> f64 {
        self.ball.map_or(PI, |ball| ball.to_angle().abs())
    }

    /// How far round the ball, anticlockwise, the robot must go to be right behind it.
    pub fn detour_rad(&self, ball: DVec2) -> f64 {
        ball.angle_to(self.goal - ball)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Senses {
    pan_rad: f64,
    /// The end of its sweep that the head is making for.
    sweep_to_rad: f64,
    ball: Option<DVec2>,
    unseen_steps: u32,
    position_error_m: DVec2,
    heading_error_rad: f64,
}

impl Senses {
    pub fn new(noise: &mut Noise) -> Self {
        Self {
            pan_rad: 0.0,
            sweep_to_rad: PAN_RAD,
            ball: None,
            unseen_steps: 0,
            position_error_m: noise.offset(POSITION_ERROR_M),
            heading_error_rad: noise.error(HEADING_ERROR_RAD),
        }
    }

    /// Moves the head for one step, and the remembered ball by what the legs were told to do.
    pub fn follow(&mut self, gaze: Gaze, gait: Gait) {
        let turned = DVec2::from_angle(-gait.turn_rad_s * STEP_S);
        self.ball = self.ball.map(|ball| turned.rotate(ball - gait.walk_m_s * STEP_S));

        if (self.sweep_to_rad - self.pan_rad).abs() < PAN_RAD_S * STEP_S {
            self.sweep_to_rad = -self.sweep_to_rad;
        }
        let wanted_rad = match gaze {
            Gaze::Scan => self.sweep_to_rad,
            Gaze::Track => self.ball.map_or(0.0, DVec2::to_angle).clamp(-PAN_RAD, PAN_RAD),
        };
        self.pan_rad += (wanted_rad - self.pan_rad).clamp(-PAN_RAD_S * STEP_S, PAN_RAD_S * STEP_S);
    }

    /// Takes one image of a world in which the robot has `pose` and the ball is at `ball`.
    pub fn sense(&mut self, pose: Pose, ball: DVec2, noise: &mut Noise) -> Belief {
        self.look_for(pose.relative(ball), noise);
        let pose = self.localise(pose, noise);
        Belief {
            ball: self.ball,
            goal: pose.relative(pitch::GOAL_CENTRE),
            centre: pose.relative(DVec2::ZERO),
        }
    }

    fn look_for(&mut self, ball: DVec2, noise: &mut Noise) {
        let in_view = ball.length() < SIGHT_M
            && (ball.to_angle() - self.pan_rad).abs() < FIELD_OF_VIEW_RAD / 2.0;
        if in_view && !noise.happens(MISSED) {
            let seen = ball + noise.offset(SIGHTING_ERROR * ball.length());
            self.ball = Some(self.ball.map_or(seen, |known| known.lerp(seen, SIGHTING_WEIGHT)));
            self.unseen_steps = 0;
        } else if self.unseen_steps < MEMORY_STEPS {
            self.unseen_steps += 1;
        } else {
            self.ball = None;
        }
    }

    /// The error of localising by beacons wanders; it is not drawn afresh for each image.
    fn localise(&mut self, pose: Pose, noise: &mut Noise) -> Pose {
        let fresh = (1.0 - ERROR_KEPT * ERROR_KEPT).sqrt();
        self.position_error_m =
            ERROR_KEPT * self.position_error_m + noise.offset(fresh * POSITION_ERROR_M);
        self.heading_error_rad =
            ERROR_KEPT * self.heading_error_rad + noise.error(fresh * HEADING_ERROR_RAD);
        Pose {
            position: pose.position + self.position_error_m,
            heading_rad: pose.heading_rad + self.heading_error_rad,
        }
    }
}

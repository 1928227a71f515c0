//! One trial: a robot and a ball, stepped by behaviours.

use glam::DVec2;

use super::ball::Ball;
use super::body::Body;
use super::noise::Noise;
use super::pose::{Pose, wrap};
use super::senses::{Belief, Senses};
use super::{Behaviour, FRAMES_PER_STEP, Features, Play};

/// Standard deviations of putting robot and ball on their marks.
const PLACING_ERROR_M: f64 = 0.05;
const PLACING_ERROR_RAD: f64 = 0.1;
/// Standard deviations of the overhead camera.
const TRACKING_ERROR_M: f64 = 0.002;
const TRACKING_ERROR_RAD: f64 = 0.02;
const REWARD_PER_RAD: f64 = 1.0;

/// One image of the overhead camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The robot's pose.
    pub robot: Pose,
    /// The ball's place, in metres from the centre.
    pub ball: DVec2,
    /// The ball crossed the goal line in this frame. At most one frame of a trial says so.
    pub goal: bool,
}

/// What came of one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// For the monitor, oldest first.
    pub frames: [Frame; FRAMES_PER_STEP],
    /// The on-board reward: by how much the angle to the ball shrank. Over any stretch that ends
    /// as it began these add up to 0, so neither dawdling nor losing and finding the ball pays.
    pub reward: f64,
}

/// The world during one trial. The same play, seed and behaviours give the same trial.
#[derive(Clone, Debug)]
pub struct Soccer {
    body: Body,
    ball: Ball,
    senses: Senses,
    belief: Belief,
    features: Features,
    frame: Frame,
    noise: Noise,
}

impl Soccer {
    /// Sets up `play`.
    pub fn new(play: Play, seed: u64) -> Self {
        let mut noise = Noise::new(seed);
        let (robot, ball) = play.start();
        let robot = blur(robot, PLACING_ERROR_M, PLACING_ERROR_RAD, &mut noise);
        let ball = ball + noise.offset(PLACING_ERROR_M);
        let mut senses = Senses::new(&mut noise);
        let belief = senses.sense(robot, ball, &mut noise);
        Self {
            body: Body::at(robot),
            ball: Ball::at(ball),
            senses,
            belief,
            features: Features::default().next(&belief),
            frame: track(robot, ball, false, &mut noise),
            noise,
        }
    }

    /// What the robot observes now.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The latest frame; before the first step, that of the start.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// Whether the ball is in the goal, where it then stays.
    pub fn scored(&self) -> bool {
        self.ball.in_goal()
    }

    /// Runs `behaviour` for one step.
    pub fn step(&mut self, behaviour: Behaviour) -> Step {
        let command = behaviour.command(&self.belief);
        self.body.set_gait(command.gait, &mut self.noise);
        self.body.swing(command.stroke, &mut self.ball, &mut self.noise);
        self.senses.follow(command.gaze, command.gait);
        let frames = std::array::from_fn(|_| self.advance_frame());

        let angle_before_rad = self.belief.ball_angle_rad();
        self.belief = self.senses.sense(self.body.pose, self.ball.position, &mut self.noise);
        self.features = self.features.next(&self.belief);
        Step { frames, reward: REWARD_PER_RAD * (angle_before_rad - self.belief.ball_angle_rad()) }
    }

    fn advance_frame(&mut self) -> Frame {
        let in_play = !self.scored();
        self.body.walk();
        if in_play {
            self.body.push(&mut self.ball);
            self.ball.roll();
        }
        let goal = in_play && self.scored();
        self.frame = track(self.body.pose, self.ball.position, goal, &mut self.noise);
        self.frame
    }
}

fn track(robot: Pose, ball: DVec2, goal: bool, noise: &mut Noise) -> Frame {
    Frame {
        robot: blur(robot, TRACKING_ERROR_M, TRACKING_ERROR_RAD, noise),
        ball: ball + noise.offset(TRACKING_ERROR_M),
        goal,
    }
}

fn blur(pose: Pose, error_m: f64, error_rad: f64, noise: &mut Noise) -> Pose {
    Pose {
        position: pose.position + noise.offset(error_m),
        heading_rad: wrap(pose.heading_rad + noise.error(error_rad)),
    }
}

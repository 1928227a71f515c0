//! The behaviours, as controllers that know only what the robot believes.

use glam::DVec2;

use super::body::{FORWARD_M_S, Gait, REACH_M, Stroke};
use super::features::{HYSTERESIS, NEAR_M};
use super::senses::{Belief, Gaze};

/// Speed per unit of error, for both walking and turning.
const GAIN_PER_S: f64 = 2.0;
/// How far from the ball the robot waits, or circles it.
const STAND_OFF_M: f64 = 0.25;
const SEARCH_RAD_S: f64 = 0.5;
const SEARCH_M_S: f64 = 0.06;
const SHUFFLE_M_S: f64 = 0.07;
const DRIBBLE_M_S: f64 = 0.12;
/// Facing the goal from further round the ball than this would put the ball out of view.
const FACE_GOAL_RAD: f64 = 1.0;
/// Where the robot wants the ball for a kick, and how far off it may be: well within reach.
const KICK_SPOT_M: DVec2 = DVec2::new(0.75 * REACH_M, 0.0);
const KICK_WITHIN_M: f64 = 0.9 * REACH_M;
const KICK_WITHIN_RAD: f64 = 0.4;

/// The striker's actions, in the task's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Behaviour {
    /// Scan with the head, turn, and drift towards the centre.
    FindBall,
    /// Walk to the ball, and round it to face the goal.
    ChaseBall,
    /// Shuffle until robot, ball and goal are in line.
    AlignWithGoal,
    /// Step up to the ball and kick it ahead.
    KickBall,
    /// Walk on, tapping the ball ahead.
    DribbleBall,
    /// Stand still, while waiting or paused.
    Stand,
}

/// What legs and head are to do for one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command {
    pub gait: Gait,
    pub gaze: Gaze,
    pub stroke: Option<Stroke>,
}

impl Behaviour {
    /// The paper's five: what a teacher or a learner may choose, in every state.
    pub const ALLOWED: [Self; 5] =
        [Self::FindBall, Self::ChaseBall, Self::AlignWithGoal, Self::KickBall, Self::DribbleBall];

    /// The action's name in the task.
    pub fn name(self) -> &'static str {
        match self {
            Self::FindBall => "find_ball",
            Self::ChaseBall => "chase_ball",
            Self::AlignWithGoal => "align_with_goal",
            Self::KickBall => "kick_ball",
            Self::DribbleBall => "dribble_ball",
            Self::Stand => "stand",
        }
    }

    /// The behaviour that the task calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALLOWED.into_iter().chain([Self::Stand]).find(|behaviour| behaviour.name() == name)
    }

    pub(super) fn command(self, belief: &Belief) -> Command {
        match self {
            Self::FindBall => find(belief),
            Self::ChaseBall => chase(belief),
            Self::AlignWithGoal => align(belief),
            Self::KickBall => kick(belief),
            Self::DribbleBall => dribble(belief),
            Self::Stand => Command::STILL,
        }
    }
}

impl Command {
    const STILL: Self = Self {
        gait: Gait { walk_m_s: DVec2::ZERO, turn_rad_s: 0.0 },
        gaze: Gaze::Track,
        stroke: None,
    };

    /// Walks while turning towards `facing`.
    fn walk(walk_m_s: DVec2, facing: DVec2) -> Self {
        Self { gait: Gait::new(walk_m_s, GAIN_PER_S * facing.to_angle()), ..Self::STILL }
    }
}

fn find(belief: &Belief) -> Command {
    let gait = Gait::new(belief.centre.clamp_length_max(SEARCH_M_S), SEARCH_RAD_S);
    Command { gait, gaze: Gaze::Scan, stroke: None }
}

fn chase(belief: &Belief) -> Command {
    let Some(ball) = belief.ball else { return Command::STILL };
    Command::walk(way_behind(ball, belief).clamp_length_max(FORWARD_M_S), ball)
}

fn align(belief: &Belief) -> Command {
    let Some(ball) = close_ball(belief) else { return Command::walk(DVec2::ZERO, belief.goal) };
    let facing = if belief.detour_rad(ball).abs() < FACE_GOAL_RAD { belief.goal } else { ball };
    Command::walk(way_behind(ball, belief).clamp_length_max(SHUFFLE_M_S), facing)
}

fn kick(belief: &Belief) -> Command {
    match close_ball(belief) {
        Some(ball) if ball.length() > KICK_WITHIN_M || ball.to_angle().abs() > KICK_WITHIN_RAD => {
            Command::walk(GAIN_PER_S * (ball - KICK_SPOT_M), DVec2::X)
        }
        _ => Command { stroke: Some(Stroke::KICK), ..Command::STILL },
    }
}

fn dribble(belief: &Belief) -> Command {
    let ahead = belief.ball.unwrap_or(DVec2::X);
    let walking = Command::walk(ahead.normalize_or_zero() * DRIBBLE_M_S, ahead);
    Command { stroke: Some(Stroke::TAP), ..walking }
}

/// The ball, if it is close enough for footwork.
fn close_ball(belief: &Belief) -> Option<DVec2> {
    belief.ball.filter(|ball| ball.length() < NEAR_M * HYSTERESIS)
}

/// The velocity that spirals in to the place behind the ball without touching the ball.
fn way_behind(ball: DVec2, belief: &Belief) -> DVec2 {
    let (inwards, distance_m) = ball.normalize_and_length();
    let round_m = STAND_OFF_M * belief.detour_rad(ball);
    GAIN_PER_S * (inwards * (distance_m - STAND_OFF_M) - inwards.perp() * round_m)
}

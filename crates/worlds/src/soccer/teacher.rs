//! The scripted teacher: it knows the game, but is late and sometimes wrong.

use std::ops::RangeInclusive;

use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Behaviour, Features, Frame, pitch};

/// From seeing that another behaviour is needed to pressing a key.
const REACTION_STEPS: RangeInclusive<u32> = 3..=9;
/// The share of key presses that hit one of the four other behaviours.
const WRONG: f64 = 0.15;
/// From a wrong key to pressing again.
const NOTICE_STEPS: RangeInclusive<u32> = 10..=30;
/// It has the robot dribble until the ball is this close to the goal.
const SHOOTING_RANGE_M: f64 = 1.0;

/// Guides one trial, from what the dashboard shows: the robot's state and the overhead view.
#[derive(Clone, Debug)]
pub struct Teacher {
    guiding: Behaviour,
    /// Steps until the next key press, if one is coming.
    press_in_steps: Option<u32>,
    rng: ChaCha8Rng,
}

impl Teacher {
    /// A teacher that starts with `find_ball`, as the paper's trials do.
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // A world with the same seed must not share its random numbers.
        rng.set_stream(1);
        Self { guiding: Behaviour::FindBall, press_in_steps: None, rng }
    }

    /// The behaviour for this step. Call it once a step.
    pub fn guide(&mut self, features: Features, frame: &Frame) -> Behaviour {
        let in_range = frame.ball.distance(pitch::GOAL_CENTRE) < SHOOTING_RANGE_M;
        let meant = meant(features, in_range);
        self.press_in_steps = match self.press_in_steps {
            _ if meant == self.guiding => None,
            None => Some(self.rng.random_range(REACTION_STEPS)),
            Some(1) => self.press(meant),
            Some(steps) => Some(steps - 1),
        };
        self.guiding
    }

    /// Whether the teacher never means `behaviour` in this state, wherever the ball is. If it was
    /// taught there all the same, that was a late or a wrong key.
    pub fn is_mistake(features: Features, behaviour: Behaviour) -> bool {
        [true, false].into_iter().all(|in_range| meant(features, in_range) != behaviour)
    }

    /// Presses a key. After a wrong one, returns the steps until it is put right.
    fn press(&mut self, meant: Behaviour) -> Option<u32> {
        let others = Behaviour::ALLOWED.into_iter().filter(|&behaviour| behaviour != meant);
        let wrong = others.choose(&mut self.rng).filter(|_| self.rng.random_bool(WRONG));
        self.guiding = wrong.unwrap_or(meant);
        wrong.map(|_| self.rng.random_range(NOTICE_STEPS))
    }
}

fn meant(features: Features, in_range: bool) -> Behaviour {
    match features {
        Features { ball_found: false, .. } => Behaviour::FindBall,
        Features { ball_near: false, .. } | Features { behind_ball: false, .. } => {
            Behaviour::ChaseBall
        }
        Features { aligned_with_goal: false, .. } => Behaviour::AlignWithGoal,
        _ if in_range => Behaviour::KickBall,
        _ => Behaviour::DribbleBall,
    }
}

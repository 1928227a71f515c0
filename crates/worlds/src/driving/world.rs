//! One robot's drive.

use serde::Serialize;

use super::traffic::{Car, Traffic};
use super::{Features, Lane, METRES_PER_SECOND_PER_MPH, SIGHT_M, SPEED_MPH, STEP_S, Steer};

const STEPS_PER_SHIFT: f64 = 4.0;
const CAR_LENGTH_M: f64 = 4.5;
const CAR_WIDTH_LANES: f64 = 0.6;

/// How a drive has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// Time steps driven.
    pub steps: u64,
    /// Those that ended with the robot touching another car.
    pub collision_steps: u64,
    /// How often it began to touch one.
    pub collisions: u64,
}

impl Tally {
    /// The share of time steps in collision.
    pub fn collision_share(self) -> f64 {
        self.collision_steps as f64 / self.steps.max(1) as f64
    }
}

/// The road around one robot.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scene {
    /// How many lanes to the right of the centre the robot is, from -2 to 2. It is not a whole
    /// number during a change of lane.
    pub across: f64,
    /// How far the robot has driven, for moving the road's markings.
    pub driven_m: f64,
    /// The other cars in sight.
    pub cars: Vec<Car>,
    /// Whether the robot touches one of them.
    pub colliding: bool,
    /// The drive so far.
    #[serde(flatten)]
    pub tally: Tally,
}

/// An endless road with one robot on it. The same seed and actions give the same drive.
#[derive(Clone, Debug)]
pub struct Driving {
    /// The lane that the robot is in, or is moving to.
    lane: Lane,
    across: f64,
    traffic: Traffic,
    colliding: bool,
    tally: Tally,
}

impl Driving {
    /// Starts in the centre lane, with no car in sight yet.
    pub fn new(seed: u64) -> Self {
        let (lane, traffic) = (Lane::Centre, Traffic::new(seed));
        Self { lane, across: lane.across(), traffic, colliding: false, tally: Tally::default() }
    }

    /// What the robot observes now.
    pub fn features(&self) -> Features {
        let nearest = |lane| {
            let cars = self.traffic.in_sight().filter(|car| car.lane == lane);
            cars.map(|car| car.ahead_m).min_by(|a, b| a.abs().total_cmp(&b.abs()))
        };
        let cars_m = Lane::WITH_TRAFFIC.map(|lane| nearest(lane).unwrap_or(SIGHT_M));
        Features { lane: self.lane, cars_m }
    }

    /// Carries out an action to its end.
    pub fn drive(&mut self, steer: Steer) {
        self.begin(steer);
        self.advance();
        while self.is_shifting() {
            self.advance();
        }
    }

    /// Starts an action, which [`advance`](Self::advance) then carries out. Until then,
    /// another can take its place.
    pub fn begin(&mut self, steer: Steer) {
        let resting = Lane::ALL.into_iter().find(|lane| lane.across() == self.across);
        self.lane = resting.unwrap_or(self.lane).after(steer);
    }

    /// Whether the robot is between lanes, where it makes no decision.
    pub fn is_shifting(&self) -> bool {
        self.across != self.lane.across()
    }

    /// Moves on by one time step. A collision is counted, and stops nobody.
    pub fn advance(&mut self) {
        let stride = 1.0 / STEPS_PER_SHIFT;
        self.across = self.lane.across().clamp(self.across - stride, self.across + stride);
        self.traffic.advance();
        let colliding = self.traffic.in_sight().any(|car| {
            car.ahead_m.abs() < CAR_LENGTH_M
                && (car.lane.across() - self.across).abs() < CAR_WIDTH_LANES
        });
        self.tally.steps += 1;
        self.tally.collision_steps += u64::from(colliding);
        self.tally.collisions += u64::from(colliding && !self.colliding);
        self.colliding = colliding;
    }

    /// How the drive has gone.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The road as it looks now.
    pub fn scene(&self) -> Scene {
        Scene {
            across: self.across,
            driven_m: self.tally.steps as f64 * STEP_S * SPEED_MPH * METRES_PER_SECOND_PER_MPH,
            cars: self.traffic.in_sight().collect(),
            colliding: self.colliding,
            tally: self.tally,
        }
    }
}

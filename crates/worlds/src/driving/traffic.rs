//! The other cars. They take no notice of the robot, so a seed gives the same traffic to any driver.

use std::ops::Range;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::{Lane, METRES_PER_SECOND_PER_MPH, SIGHT_M, SPEED_MPH, STEP_S};

const SPEEDS_MPH: Range<f64> = 20.0..40.0;
/// The time from drawing level with one car to drawing level with the next. Its lower end keeps
/// three cars from walling off the road.
const INTERVALS_S: Range<f64> = 0.8..2.0;
/// The least such time within a lane, which keeps the cars in sight from running into each other.
const HEADWAY_S: f64 = 2.4;
/// A car is put on the road this long before the robot reaches it, when even the fastest is unseen.
const NOTICE_S: f64 = 3.0;

/// Another car.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Car {
    /// The lane that it keeps to.
    pub lane: Lane,
    /// How far its middle is ahead of the robot's.
    pub ahead_m: f64,
    /// Its steady speed.
    pub speed_mph: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Traffic {
    cars: Vec<Car>,
    until_next_s: f64,
    /// For each lane with traffic, how long ago it last got a car.
    since_last_s: [f64; 3],
    rng: Xoshiro256PlusPlus,
}

impl Traffic {
    /// An empty road, which starts to fill.
    pub fn new(seed: u64) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { cars: Vec::new(), until_next_s: 0.0, since_last_s: [HEADWAY_S; 3], rng }
    }

    pub fn in_sight(&self) -> impl Iterator<Item = Car> {
        self.cars.iter().copied().filter(|car| car.ahead_m.abs() <= SIGHT_M)
    }

    /// Moves on by one time step.
    pub fn advance(&mut self) {
        self.cars.retain_mut(|car| {
            car.ahead_m -= closing_m_per_s(car.speed_mph) * STEP_S;
            car.ahead_m >= -SIGHT_M
        });
        self.since_last_s = self.since_last_s.map(|since_s| since_s + STEP_S);
        self.until_next_s -= STEP_S;
        if self.until_next_s <= 0.0 {
            self.add_car();
        }
    }

    fn add_car(&mut self) {
        let open: Vec<_> = (0..3).filter(|&lane| self.since_last_s[lane] >= HEADWAY_S).collect();
        let Some(&lane) = open.choose(&mut self.rng) else { return };
        let speed_mph = self.rng.random_range(SPEEDS_MPH);
        let ahead_m = closing_m_per_s(speed_mph) * (NOTICE_S + self.until_next_s);
        self.cars.push(Car { lane: Lane::WITH_TRAFFIC[lane], ahead_m, speed_mph });
        self.since_last_s[lane] = 0.0;
        self.until_next_s += self.rng.random_range(INTERVALS_S);
    }
}

fn closing_m_per_s(speed_mph: f64) -> f64 {
    (SPEED_MPH - speed_mph) * METRES_PER_SECOND_PER_MPH
}

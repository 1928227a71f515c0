//! One yard, with its rovers.

use std::f64::consts::TAU;

use glam::DVec2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use tutela_core::task::{Kind, Packed, RoleId, Scan};
use tutela_core::{ActionId, Observation, State, Value};

use super::site::{self, Disc, SIZE_M};
use super::{Drive, ROVER_RADIUS_M, ROVERS, STEP_MS, lidar};
use crate::{Counts, Member, World, WorldError};

/// A rover has reached a flag that is this near.
const REACHED_M: f64 = 0.5;
/// Rovers start, and flags stand, this far from anything.
const ROOM_M: f64 = 0.8;

struct Rover {
    at: DVec2,
    heading: f64,
    flag: DVec2,
    /// What it sensed after the last tick.
    state: State,
    /// What it does in the next.
    drive: Option<Drive>,
    is_bumping: bool,
}

/// A walled yard. A rover that waits stands still, and the others go on round it.
pub struct Yard {
    number: usize,
    scan: Scan,
    rng: ChaCha8Rng,
    drums: Vec<Disc>,
    rovers: Vec<Rover>,
    flags: u64,
    bumps: u64,
}

impl Yard {
    pub(super) fn new(number: usize, seed: u64, scan: Scan) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let drums = site::drums(&mut rng);
        let mut yard = Self { number, scan, rng, drums, rovers: Vec::new(), flags: 0, bumps: 0 };
        for rover in 0..ROVERS {
            let others = yard.obstacles(rover);
            yard.rovers.push(Rover {
                at: site::free_spot(&mut yard.rng, &others, ROOM_M / 2.0),
                heading: yard.rng.random_range(0.0..TAU),
                flag: site::free_spot(&mut yard.rng, &yard.drums, ROOM_M),
                state: State::new(),
                drive: None,
                is_bumping: false,
            });
        }
        (0..ROVERS).for_each(|rover| yard.sense(rover));
        yard
    }

    /// The drums, and all rovers but this one.
    fn obstacles(&self, rover: usize) -> Vec<Disc> {
        let others = self.rovers.iter().enumerate().filter(|(other, _)| *other != rover);
        let others = others.map(|(_, other)| Disc::new(other.at, ROVER_RADIUS_M));
        self.drums.iter().copied().chain(others).collect()
    }

    fn sense(&mut self, number: usize) {
        let obstacles = self.obstacles(number);
        let rover = &mut self.rovers[number];
        let beams = lidar::measure(&self.scan, rover.at, rover.heading, &obstacles, &mut self.rng);
        let scan = Kind::Scan(self.scan.clone()).array(&beams).expect("it has every beam");
        let flag_deg =
            DVec2::from_angle(rover.heading).angle_to(rover.flag - rover.at).to_degrees();
        rover.state = Packed::from_iter([scan, Value::from(flag_deg.round()).into()]).0;
    }

    /// A rover that would hit something only turns.
    fn advance(&mut self, number: usize, drive: Drive) {
        let obstacles = self.obstacles(number);
        let rover = &mut self.rovers[number];
        let ((speed, turn), step_s) = (drive.speeds(), f64::from(STEP_MS) / 1000.0);
        rover.heading = (rover.heading + turn * step_s).rem_euclid(TAU);
        let next = rover.at + DVec2::from_angle(rover.heading) * speed * step_s;
        let is_bumping = site::room(next, &obstacles) < ROVER_RADIUS_M;
        self.bumps += u64::from(is_bumping && !rover.is_bumping);
        rover.is_bumping = is_bumping;
        rover.at = if is_bumping { rover.at } else { next };
        if rover.at.distance(rover.flag) < REACHED_M {
            self.flags += 1;
            rover.flag = site::free_spot(&mut self.rng, &self.drums, ROOM_M);
        }
    }
}

impl World for Yard {
    fn member(&self, robot: usize) -> Member {
        let name = format!("rover-{}", self.number * ROVERS + robot + 1);
        Member { name, role: RoleId(0), team: None }
    }

    fn observe(&mut self, robot: usize) -> Option<Observation> {
        let rover = &self.rovers[robot];
        rover.drive.is_none().then(|| rover.state.clone().into())
    }

    fn act(&mut self, robot: usize, action: ActionId) {
        self.rovers[robot].drive = Some(Drive::ALL[action.index()]);
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        for rover in 0..ROVERS {
            if let Some(drive) = self.rovers[rover].drive.take() {
                self.advance(rover, drive);
            }
        }
        (0..ROVERS).for_each(|rover| self.sense(rover));
        Ok(())
    }

    fn count(&self, counts: &mut Counts) {
        *counts.entry("flags").or_default() += self.flags;
        *counts.entry("bumps").or_default() += self.bumps;
    }

    fn scene(&self, robot: usize) -> Option<serde_json::Value> {
        let rover = |Rover { at, heading, flag, is_bumping, .. }: &Rover| {
            json!({
                "x": at.x,
                "y": at.y,
                "heading_deg": heading.to_degrees(),
                "flag": { "x": flag.x, "y": flag.y },
                "bumping": is_bumping,
            })
        };
        Some(json!({
            "world": "rovers",
            "width_m": SIZE_M.x,
            "depth_m": SIZE_M.y,
            "rover_radius_m": ROVER_RADIUS_M,
            "drums": self.drums,
            "rovers": Vec::from_iter(self.rovers.iter().map(rover)),
            "me": robot,
            "flags": self.flags,
            "bumps": self.bumps,
        }))
    }
}

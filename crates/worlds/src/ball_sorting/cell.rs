//! Two stations, joined by their ramps.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;
use tutela_core::task::RoleId;
use tutela_core::{ActionId, Observation, State};

use super::scene::Scene;
use super::station::Colour::{Blue, Red, Yellow};
use super::station::{COLOURS, Station};
use super::task::{Communication, PASS, SORT_LEFT, SORT_RIGHT, WAIT};
use crate::{Counts, Member, World, WorldError};

/// How long it takes to sort or pass a ball.
const ACTION_TICKS: u8 = 3;
/// The feed stops while the cell holds this many balls.
const MOST_BALLS: usize = 16;

/// One team: the robots A and B at their stations.
pub struct Cell {
    communication: Communication,
    stations: [Station; 2],
    number: u32,
    rng: Xoshiro128PlusPlus,
    is_feeding: bool,
    fed: u32,
    missorted: u32,
}

impl Cell {
    /// A cell that opens as the paper's figure 2 does: A has one ball, and B seven.
    pub(super) fn new(communication: Communication, number: usize, seed: u64) -> Self {
        let stations = [
            Station::new(Red, &[Red]),
            Station::new(Blue, &[Yellow, Yellow, Blue, Yellow, Red, Blue, Yellow]),
        ];
        Self {
            communication,
            fed: stations.iter().map(Station::balls).sum::<usize>() as u32,
            stations,
            number: number as u32 + 1,
            rng: Xoshiro128PlusPlus::seed_from_u64(seed),
            is_feeding: true,
            missorted: 0,
        }
    }

    fn balls(&self) -> usize {
        self.stations.iter().map(Station::balls).sum()
    }

    /// A ball lands a tick before the robot is free again. So a teammate that is passed the last
    /// ball still takes the passer for busy, and sorts it rather than passing it back for ever.
    fn release(&mut self, robot: usize) {
        let bins_fill = self.communication.bins_fill();
        let station = &mut self.stations[robot];
        let Some(ball) = station.held.take() else { return };
        match station.doing {
            SORT_LEFT => {
                station.binned[0] += 1;
                self.missorted += u32::from(ball != station.own);
            }
            SORT_RIGHT => {
                station.binned[1] += 1;
                self.missorted += u32::from(ball != Yellow || station.is_full());
                if bins_fill {
                    station.fill();
                }
            }
            _ => self.stations[1 - robot].ramp.push(ball),
        }
    }
}

impl World for Cell {
    fn member(&self, robot: usize) -> Member {
        Member {
            name: format!("{}-{}", ["a", "b"][robot], self.number),
            role: RoleId(robot as u16),
            team: Some(format!("cell-{}", self.number)),
        }
    }

    fn observe(&mut self, robot: usize) -> Option<Observation> {
        let station = &self.stations[robot];
        if station.busy > 0 {
            return None;
        }
        let next = station.ramp.first().copied();
        let mut observed = State::from_slice(&COLOURS.map(|colour| (next == Some(colour)).into()));
        observed.push(next.is_none().into());
        if self.communication.bins_fill() {
            observed.push(station.is_full().into());
        }
        Some(observed.into())
    }

    fn act(&mut self, robot: usize, action: ActionId) {
        let station = &mut self.stations[robot];
        let takes_ball = matches!(action, SORT_LEFT | SORT_RIGHT | PASS);
        station.held = (takes_ball && !station.ramp.is_empty()).then(|| station.ramp.remove(0));
        station.busy = if takes_ball { ACTION_TICKS } else { 1 };
        station.doing = action;
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        for robot in 0..2 {
            let station = &mut self.stations[robot];
            station.empty_bin_in_time();
            station.busy = station.busy.saturating_sub(1);
            match station.busy {
                0 => station.doing = WAIT,
                1 => self.release(robot),
                _ => {}
            }
            if let Some(ball) = self.stations[robot].feed(&mut self.rng)
                && self.is_feeding
                && self.balls() < MOST_BALLS
            {
                self.stations[robot].ramp.push(ball);
                self.fed += 1;
            }
        }
        Ok(())
    }

    fn wind_down(&mut self) {
        self.is_feeding = false;
    }

    fn is_busy(&self) -> bool {
        self.balls() > 0
    }

    fn count(&self, counts: &mut Counts) {
        let binned: u32 = self.stations.iter().flat_map(|station| station.binned).sum();
        let sorted = binned - self.missorted;
        for (name, count) in [("fed", self.fed), ("sorted", sorted), ("missorted", self.missorted)]
        {
            *counts.entry(name).or_default() += u64::from(count);
        }
    }

    fn scene(&self, _robot: usize) -> Option<serde_json::Value> {
        let scene = Scene::of(self.communication, &self.stations, |robot| self.member(robot).name);
        serde_json::to_value(scene).ok()
    }
}

//! A host's running totals.

use crate::task::{RoleId, Task};
use crate::wire::{Status, Tally};
use crate::{Moment, Outcome, Step};

#[derive(Clone, Default)]
struct OfRole {
    tally: Tally,
    /// For each status, the ends of robots' stays in it less their starts. Open stays lack their ends.
    stayed_ms: [i64; 4],
}

impl OfRole {
    /// The time that robots have spent in `status`.
    fn time_in(&self, status: Status, now: Moment) -> u64 {
        let open = self.tally.robots[status as usize] as i64;
        (self.stayed_ms[status as usize] + open * now.0).max(0) as u64
    }
}

pub(super) struct Counts(Vec<OfRole>);

impl Counts {
    pub fn new(task: &Task) -> Self {
        Self(vec![OfRole::default(); task.roles.len()])
    }

    /// Moves a robot between statuses. `None` is outside the host.
    pub fn shift(&mut self, role: RoleId, from: Option<Status>, to: Option<Status>, now: Moment) {
        let counts = &mut self.0[role.index()];
        if let Some(from) = from {
            counts.tally.robots[from as usize] -= 1;
            counts.stayed_ms[from as usize] += now.0;
        }
        if let Some(to) = to {
            counts.tally.robots[to as usize] += 1;
            counts.stayed_ms[to as usize] -= now.0;
        }
    }

    pub fn message(&mut self, role: RoleId) {
        self.0[role.index()].tally.messages += 1;
    }

    pub fn step(&mut self, step: &Step) {
        let tally = &mut self.0[step.situation.policy.role.index()].tally;
        match step.outcome {
            Outcome::Alone { .. } | Outcome::Guessed { .. } => tally.decisions += 1,
            Outcome::Taught | Outcome::Guided => {
                tally.decisions += 1;
                tally.helped += 1;
            }
            Outcome::Asks(_) | Outcome::Waits(_) => tally.waits += 1,
            _ => {}
        }
    }

    pub fn tallies(&self, now: Moment) -> Vec<Tally> {
        let until_now = |counts: &OfRole| Tally {
            waited_ms: counts.time_in(Status::Waiting, now),
            acted_ms: counts.time_in(Status::Acting, now),
            ..counts.tally
        };
        self.0.iter().map(until_now).collect()
    }
}

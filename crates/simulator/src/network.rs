//! Links that lose, double, delay and reorder messages, carry the log slowly, and may be cut.

use tutela_core::routing::ConnectionId;
use tutela_core::wire::Run;

use crate::rng::Rng;

/// Either end may go on believing in a connection after the other has gone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Connection {
    pub agent: usize,
    pub hub: Run,
    pub id: ConnectionId,
}

/// How the network treats messages. The chances are in percent.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    lost: u64,
    doubled: u64,
    held_up: u64,
    delay_ms: u64,
    /// The most entries in a batch. With a few, a short log is fetched as a long one would be.
    pub batch_entries: usize,
    /// The time that each entry of a batch adds to its delay.
    entry_ms: u64,
    /// The chance that a link goes down after a batch that leaves its agent behind.
    cut_midway: u64,
}

impl Conditions {
    pub const PERFECT: Self = Self {
        lost: 0,
        doubled: 0,
        held_up: 0,
        delay_ms: 1,
        batch_entries: usize::MAX,
        entry_ms: 0,
        cut_midway: 0,
    };

    pub fn draw(rng: &mut Rng) -> Self {
        Self {
            lost: rng.pick(&[0, 0, 5, 30]),
            doubled: rng.pick(&[0, 0, 20]),
            held_up: rng.pick(&[0, 0, 5]),
            delay_ms: rng.pick(&[1, 20, 40, 400]),
            batch_entries: rng.pick(&[usize::MAX, usize::MAX, 8, 3]),
            entry_ms: rng.pick(&[0, 0, 2, 10]),
            cut_midway: rng.pick(&[0, 0, 10]),
        }
    }
}

pub struct Network {
    pub conditions: Conditions,
    /// For each agent, until when its link is down.
    cut_until: Vec<u64>,
}

impl Network {
    pub fn new(conditions: Conditions, agents: usize) -> Self {
        Self { conditions, cut_until: vec![0; agents] }
    }

    pub fn cut(&mut self, agent: usize, until: u64) {
        self.cut_until[agent] = until.max(self.cut_until[agent]);
    }

    pub fn is_cut(&self, agent: usize, now: u64) -> bool {
        now < self.cut_until[agent]
    }

    /// Perhaps cuts the link of an agent that is catching up, and says whether it did.
    pub fn may_cut_midway(&mut self, agent: usize, now: u64, rng: &mut Rng) -> bool {
        let cuts = rng.percent(self.conditions.cut_midway);
        if cuts {
            self.cut(agent, now + rng.within(100..2000));
        }
        cuts
    }

    /// How many copies of a message arrive.
    pub fn copies(&self, agent: usize, now: u64, rng: &mut Rng) -> usize {
        if self.is_cut(agent, now) || rng.percent(self.conditions.lost) {
            return 0;
        }
        1 + usize::from(rng.percent(self.conditions.doubled))
    }

    /// How long a message with this many entries of the log takes.
    pub fn delay_ms(&self, entries: usize, rng: &mut Rng) -> u64 {
        let Conditions { held_up, delay_ms, entry_ms, .. } = self.conditions;
        let longest = if rng.percent(held_up) { 3000 } else { delay_ms };
        rng.within(1..longest + 1) + (entries as u64 * entry_ms).min(800)
    }
}

//! The order in which a host of a scripted run plays its worlds.
//!
//! Worlds know nothing of each other, so a block of them can play many ticks while it is in the
//! processor's cache, and the next block then plays the same ticks. A batch takes every block that
//! far. It stops for each question, so the blocks that come later find it answered.

use tutela_core::Moment;
use tutela_worlds::Simulation;

use super::Plan;
use super::shard::{Round, Shard};

/// A fleet up to this size stays in the cache whole, and goes tick by tick.
const SMALL_FLEET: usize = 2048;
const LONG_BATCH: u64 = 128;

/// How many ticks a batch has.
pub(super) fn ticks(simulation: &impl Simulation, plan: &Plan) -> u64 {
    let is_large = plan.worlds > 1 && plan.worlds * simulation.robots_per_world() > SMALL_FLEET;
    if is_large { LONG_BATCH } else { 1 }
}

/// How far a host has come.
pub(super) struct TickBatch {
    ticks: u64,
    /// The ticks of the batches before this one.
    past: u64,
    block: usize,
    /// The ticks that the block has played, once its robots have had their first turn.
    played: Option<u64>,
}

impl TickBatch {
    pub fn new(ticks: u64) -> Self {
        Self { ticks, past: 0, block: 0, played: None }
    }

    /// Whether every block has played all of the batch.
    pub fn is_whole(&self, shard: &Shard<impl Simulation>) -> bool {
        self.block >= shard.block_count()
    }

    /// Begins the next batch.
    pub fn next(&mut self) {
        (self.past, self.block) = (self.past + self.ticks, 0);
    }

    /// Lets the robots that have stopped the batch decide again.
    pub async fn settle(&self, shard: &mut Shard<impl Simulation>) -> anyhow::Result<()> {
        shard.play_block(self.block, Round::Retry).await
    }

    /// Plays one more tick of the block, or moves on to the next block.
    pub async fn step(&mut self, shard: &mut Shard<impl Simulation>) -> anyhow::Result<()> {
        let played = self.played.map_or(0, |played| played + 1);
        if played > self.ticks {
            (self.block, self.played) = (self.block + 1, None);
            return Ok(());
        }
        self.played = Some(played);
        shard
            .handle
            .set_clock(Moment::default() + (self.past + played) * shard.simulation.tick_ms());
        let round = if played == 0 { Round::Retry } else { Round::Tick };
        shard.play_block(self.block, round).await
    }
}

//! Worlds that run on the machine's clock, for a person to teach.

use std::time::Duration;

use tokio::time::MissedTickBehavior;
use tutela_worlds::Simulation;

use super::Plan;
use super::shard::{Round, Shard};

/// The worlds are counted once a period, with one period more for each so many of them.
const COUNT_PERIOD: Duration = Duration::from_millis(250);
const WORLDS_PER_PERIOD: usize = 5000;

/// Runs a host's worlds until their robots have finished, or the run is stopped.
pub(super) async fn run<S: Simulation>(shard: &mut Shard<S>, plan: &Plan) -> anyhow::Result<()> {
    let period = Duration::from_millis(shard.simulation.tick_ms()).div_f64(plan.speed);
    let mut ticks = tokio::time::interval(period.max(Duration::from_micros(1)));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let periods = 1 + shard.worlds.borrow().len() / WORLDS_PER_PERIOD;
    let mut countings = tokio::time::interval(COUNT_PERIOD * periods as u32);
    countings.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let handle = shard.handle.clone();
    let mut settled = None;
    while !shard.is_done() {
        tokio::select! {
            () = plan.stop.cancelled() => break,
            () = handle.until(|handle| settled != Some(handle.epoch())) => {
                settled = Some(handle.epoch());
                shard.play(Round::Retry).await?;
            }
            _ = countings.tick() => shard.report_counts(),
            _ = ticks.tick(), if shard.is_moving() => shard.play(Round::Tick).await?,
        }
    }
    Ok(())
}

//! Worlds that run on the machine's clock, for a person to teach.

use std::time::Duration;

use tokio::time::MissedTickBehavior;
use tutela_worlds::Simulation;

use super::Plan;
use super::site::Site;

/// Runs a host's worlds until their robots have finished, or the run is stopped.
pub(super) async fn run<S: Simulation>(site: &mut Site<S>, plan: &Plan) -> anyhow::Result<()> {
    let period = Duration::from_millis(site.simulation.tick_ms()).div_f64(plan.speed);
    let mut ticks = tokio::time::interval(period.max(Duration::from_micros(1)));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let floor = site.floor.clone();
    let mut settled = None;
    while !site.is_done() {
        tokio::select! {
            () = plan.stop.cancelled() => break,
            () = floor.until(|floor| settled != Some(floor.epoch())) => {
                settled = Some(floor.epoch());
                site.settle().await?;
            }
            _ = ticks.tick(), if site.is_moving() => site.tick().await?,
        }
    }
    Ok(())
}

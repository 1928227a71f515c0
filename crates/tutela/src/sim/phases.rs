//! A scripted run of a `q` role: guided trials, practice and evaluations, phase by phase.
//!
//! All hosts hand in their trials at the same tick, and only then fetch the fleet's table. So pooled
//! practice takes the same course on any number of threads.

use std::time::Duration;

use tutela_core::host::{HostState, RobotId};
use tutela_core::practice::Stage;
use tutela_hub::Hub;
use tutela_worlds::{Phase, Simulation, World};

use super::hosts::Hosts;
use super::shard::{Round, Shard};
use crate::{SCRIPT, Stop};

const FIRST: RobotId = RobotId(0);
/// The script presses each key once, and the end of the trial lifts it.
const GUIDE_MS: u64 = u32::MAX as u64;
/// How often hosts speak to the hub.
const SYNC_TICKS: u32 = 250;
const WHILE_PAUSED: Duration = Duration::from_millis(100);

/// Plays the simulation's phases. With a number of steps to take, its last phase lasts until then.
/// The teacher guides only the first robot of the first host.
pub(super) async fn run<S: Simulation>(
    shard: &mut Shard<S>,
    hub: &Hub,
    hosts: &Hosts,
    is_first: bool,
    plan: &super::Plan,
) -> anyhow::Result<()> {
    let mut phases = shard.simulation.phases().to_vec();
    if let Some(last) = phases.last_mut().filter(|_| plan.steps.is_some()) {
        last.trials = u32::MAX;
    }
    for phase in phases {
        if hosts.any(plan.stop.is_cancelled()).await {
            break;
        }
        let worlds = if phase.stage == Stage::Imitate { usize::from(is_first) } else { usize::MAX };
        play(shard, hub, hosts, phase, worlds, &plan.stop).await?;
    }
    Ok(())
}

/// Plays one phase to its end in the first of the host's `worlds`, and waits until it is recorded.
pub(super) async fn play<S: Simulation>(
    shard: &mut Shard<S>,
    hub: &Hub,
    hosts: &Hosts,
    phase: Phase,
    worlds: usize,
    stop: &Stop,
) -> anyhow::Result<()> {
    let handle = shard.handle.clone();
    handle.caught_up(hub.set_stage(SCRIPT, None, phase.stage).await?).await;
    handle.sync_practice().await;
    // With nothing to play, no world is left holding still for a robot that waits.
    shard
        .worlds
        .borrow_mut()
        .iter_mut()
        .for_each(|world| world.begin(Phase { trials: 0, ..phase }));
    shard.play(Round::Retry).await?;
    shard.worlds.borrow_mut().iter_mut().take(worlds).for_each(|world| world.begin(phase));

    let mut settled = handle.epoch();
    while hosts.any(is_busy(shard, stop)).await {
        handle.report().await;
        handle.sync_pools().await;
        hosts.meet().await;
        for _ in 0..SYNC_TICKS {
            if !is_busy(shard, stop) {
                break;
            }
            if phase.stage == Stage::Imitate {
                guide(shard, hub).await?;
            }
            let decisions = shard.totals.decisions;
            handle.advance(shard.simulation.tick_ms());
            shard.play(Round::Tick).await?;
            if std::mem::replace(&mut settled, handle.epoch()) != handle.epoch() {
                shard.play(Round::Retry).await?;
            }
            if shard.totals.decisions == decisions && is_held_up(&handle.state(), phase) {
                tokio::time::sleep(WHILE_PAUSED).await;
                break;
            }
        }
        handle.sync_practice().await;
    }
    Ok(())
}

fn is_busy<S: Simulation>(shard: &Shard<S>, stop: &Stop) -> bool {
    let is_playing =
        |(number, world): (usize, &S::World)| world.is_busy() && !shard.has_finished(number);
    !stop.is_cancelled() && shard.worlds.borrow().iter().enumerate().any(is_playing)
}

/// Whether someone at the dashboard has paused robots, or set another stage.
fn is_held_up(host_state: &HostState, phase: Phase) -> bool {
    let stage = host_state.log().practice_log().stage(host_state.role(FIRST)).0;
    host_state.pauses().fleet() || host_state.pauses().robots().len() > 0 || stage != phase.stage
}

/// Presses the scripted teacher's key, unless the robot is already guided to that action.
async fn guide<S: Simulation>(shard: &Shard<S>, hub: &Hub) -> anyhow::Result<()> {
    let key = shard.worlds.borrow_mut()[0].guide(0);
    let held = shard.handle.state().guided_to(FIRST, shard.handle.now());
    if let Some(action) = key.filter(|_| key != held) {
        let name = shard.handle.state().name(FIRST).clone();
        let action = shard.handle.state().role(FIRST).action(action).name.clone();
        hub.guide(SCRIPT, &name, &action, GUIDE_MS, false).await?;
    }
    Ok(())
}

//! A scripted run of `q` roles: guided trials, practice and evaluations, phase by phase.
//!
//! All hosts hand in their trials at the same tick, and only then fetch the fleet's table. So pooled
//! practice takes the same course on any number of threads.

use std::time::Duration;

use anyhow::bail;
use tutela_core::host::{HostState, RobotId};
use tutela_core::practice::Stage;
use tutela_core::{ActionId, Outcome, Step};
use tutela_hub::Hub;
use tutela_worlds::{Phase, Simulation, World};

use super::hosts::Hosts;
use super::phase_progress::PhaseProgress;
use super::script;
use super::shard::{Round, Shard};
use crate::{SCRIPT, Stop};

/// The script presses each key once, and the end of the trial lifts it.
const KEY_MS: u64 = u32::MAX as u64;
/// A guide of this length has lapsed by the next tick.
const STEP_MS: u64 = 1;
/// How often robots are helped in one tick. Each message that one is taught to send takes a turn.
const MOST_HELPS: usize = 256;
/// How often hosts speak to the hub.
const SYNC_TICKS: u32 = 250;
const WHILE_PAUSED: Duration = Duration::from_millis(100);

/// Plays the simulation's phases. With a number of steps to take, its last phase lasts until then.
pub(super) async fn run<S: Simulation>(
    shard: &mut Shard<S>,
    hub: &Hub,
    hosts: &Hosts,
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
        play(shard, hub, hosts, phase, usize::MAX, &plan.stop).await?;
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
    let simulation = shard.simulation.clone();
    for role in simulation.task().roles.iter().filter(|role| role.learns_from_rewards()) {
        handle.caught_up(hub.set_stage(SCRIPT, Some(role.name.clone()), phase.stage).await?).await;
    }
    handle.sync_practice().await;
    shard.begin(phase, worlds).await?;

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
                press_keys(shard, hub).await?;
            }
            let decisions = shard.totals.decisions;
            handle.advance(shard.simulation.tick_ms());
            shard.play(Round::Tick).await?;
            if std::mem::replace(&mut settled, handle.epoch()) != handle.epoch() {
                shard.play(Round::Retry).await?;
            }
            help(shard, hub).await?;
            if shard.totals.decisions == decisions && is_held_up(&handle.state(), phase) {
                tokio::time::sleep(WHILE_PAUSED).await;
                break;
            }
        }
        if let Some(robot) = shard.phase.as_ref().and_then(PhaseProgress::never_restarted) {
            let name = handle.state().name(robot).clone();
            bail!(
                "the trials of `{name}` keep ending before it acts; on `restart`, set up a new one"
            );
        }
        handle.sync_practice().await;
    }
    Ok(())
}

fn is_busy<S: Simulation>(shard: &Shard<S>, stop: &Stop) -> bool {
    !stop.is_cancelled() && shard.playing().next().is_some()
}

/// Whether someone at the dashboard has paused robots, or set another stage.
fn is_held_up(host_state: &HostState, phase: Phase) -> bool {
    let log = host_state.log();
    let mut roles = log.task().roles.iter().filter(|role| role.learns_from_rewards());
    let is_restaged = roles.any(|role| log.practice_log().stage(role).0 != phase.stage);
    host_state.pauses().fleet() || host_state.pauses().robots().len() > 0 || is_restaged
}

/// Presses the key that a world's teacher has for each robot, unless it is already guided to that
/// action.
async fn press_keys<S: Simulation>(shard: &Shard<S>, hub: &Hub) -> anyhow::Result<()> {
    let size = shard.simulation.robots_per_world();
    for robot in shard.playing() {
        let key = shard.worlds.borrow_mut()[robot.index() / size].guide(robot.index() % size);
        let held = shard.handle.state().guided_to(robot, shard.handle.now());
        if let Some(action) = key.filter(|_| key != held) {
            guide(shard, hub, robot, action, KEY_MS).await?;
        }
    }
    Ok(())
}

/// Answers the robots that ask, and guides those that have no key for one step, until all can act.
async fn help<S: Simulation>(shard: &mut Shard<S>, hub: &Hub) -> anyhow::Result<()> {
    for _ in 0..MOST_HELPS {
        let stuck = shard.phase.as_mut().map(PhaseProgress::take_stuck).unwrap_or_default();
        if stuck.is_empty() {
            return Ok(());
        }
        for (robot, Step { situation, outcome, .. }) in stuck {
            if !matches!(outcome, Outcome::Asks(_)) {
                let action =
                    shard.simulation.answer(&situation).map_err(anyhow::Error::from_boxed)?;
                guide(shard, hub, robot, action, STEP_MS).await?;
            } else if shard.handle.state().is_asking(robot) {
                let lesson = script::lesson(&*shard.simulation, &situation)?;
                shard.handle.caught_up(script::teach(hub, lesson).await?).await;
            }
        }
        shard.play(Round::Retry).await?;
    }
    bail!("the scripted teacher keeps choosing an action that is not allowed")
}

async fn guide<S: Simulation>(
    shard: &Shard<S>,
    hub: &Hub,
    robot: RobotId,
    action: ActionId,
    for_ms: u64,
) -> anyhow::Result<()> {
    let name = shard.handle.state().name(robot).clone();
    let action = shard.handle.state().role(robot).action(action).name.clone();
    hub.guide(SCRIPT, &name, &action, for_ms, false).await?;
    Ok(())
}

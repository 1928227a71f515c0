//! Simulated fleets: worlds spread over hosts, taught by a person or a script.

mod hosts;
mod live;
mod lockstep;
mod phase_progress;
mod phases;
mod plan;
mod script;
mod shard;
mod stepped;
mod summary;
mod tick_batch;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
pub(crate) use lockstep::{QUIET_DECISIONS, WIND_DOWN_TICKS};
pub use plan::Plan;
pub(crate) use shard::launch_host;
pub use stepped::Stepped;
pub use summary::{PhaseSummary, Summary};
use tokio::sync::oneshot;
use tutela_core::Mode;
use tutela_hub::Hub;
use tutela_runtime::link::{Access, Link};
use tutela_runtime::nats::BusClient;
use tutela_worlds::Simulation;

use self::hosts::Hosts;
use self::shard::Shard;
use self::summary::Totals;

/// Who teaches a run, and through which hub.
#[derive(Clone)]
pub enum Teaching {
    /// The simulation's script, in lockstep. The hub must keep the world's clock.
    Script(Hub),
    /// People, or programs through the API, at a hub in this process.
    Here(Hub),
    /// The same at a hub elsewhere.
    Elsewhere(Access),
    /// The same at a hub on a NATS bus.
    OnBus(BusClient),
}

/// Runs a fleet to its end. Call it inside an [`actix::System`].
pub async fn run<S: Simulation>(
    simulation: Arc<S>,
    teaching: Teaching,
    plan: Plan,
) -> anyhow::Result<Summary> {
    let started = Instant::now();
    let mut coordinator = lockstep::Coordinator::default();
    let mut threads = Threads(Vec::new());
    let mut ends = Vec::new();
    let shares = plan.shares(simulation.robots_per_world());
    let hosts = Arc::new(Hosts::new(shares.len()));
    let has_phases = !simulation.phases().is_empty();
    let practises = simulation.task().roles.iter().any(|role| role.learns_from_rewards());
    ensure!(practises || !has_phases, "the world has `phases`, and no role has `learner = \"q\"`");
    ensure!(
        has_phases || !practises || !matches!(teaching, Teaching::Script(_)),
        "a script needs the world's `phases` to teach a role with `learner = \"q\"`"
    );
    for worlds in shares {
        let drive = match &teaching {
            Teaching::Script(hub) if has_phases => Drive::Phases(hub.clone(), hosts.clone()),
            Teaching::Script(_) => Drive::Lockstep(coordinator.add_shard()),
            _ => Drive::Live,
        };
        let (simulation, teaching, plan) = (simulation.clone(), teaching.clone(), plan.clone());
        let (ended, end) = oneshot::channel();
        let start = move || {
            actix::spawn(async move {
                ended.send(host(simulation, &teaching, &plan, worlds, drive).await).ok();
            });
        };
        // The first host shares this thread, so that a small fleet's ticks cross no threads.
        if ends.is_empty() {
            start()
        } else {
            threads.start(start)
        }
        ends.push(async { end.await.context("a world panicked")? });
    }
    let coordinate = async {
        match &teaching {
            Teaching::Script(hub) if !has_phases => {
                coordinator.coordinate(&*simulation, hub, &plan).await
            }
            _ => Ok(()),
        }
    };
    let (totals, ()) = tokio::try_join!(try_join_all(ends), coordinate)?;
    Ok(Summary::of(&*simulation, totals, started.elapsed()))
}

/// What moves a host's worlds on.
enum Drive {
    Live,
    Lockstep(lockstep::CommandChannel),
    Phases(Hub, Arc<Hosts>),
}

/// Runs some worlds on this thread.
async fn host<S: Simulation>(
    simulation: Arc<S>,
    teaching: &Teaching,
    plan: &Plan,
    worlds: Range<usize>,
    drive: Drive,
) -> anyhow::Result<Totals> {
    let mode = if matches!(drive, Drive::Live) { Mode::Simulated } else { Mode::Lockstep };
    let (news, identity) = match teaching {
        Teaching::Script(hub) | Teaching::Here(hub) => (Link::in_memory(hub.connect()), None),
        Teaching::OnBus(client) => (Link::on_bus(client.clone()), None),
        Teaching::Elsewhere(access) => {
            let (link, news) = Link::new(None);
            (news, Some(link.dial(access.clone())?))
        }
    };
    let handle = launch_host(news, mode).await?;
    // A robot's token speaks only for names below its own.
    let token = identity.and_then(|identity| identity.borrow().as_deref().map(String::from));
    let prefix: String = token.iter().chain(&plan.prefix).map(|part| format!("{part}/")).collect();
    let mut shard = Shard::new(simulation, handle, plan, worlds, &prefix).await?;
    match drive {
        Drive::Lockstep(commands) => lockstep::follow(&mut shard, plan, commands).await?,
        Drive::Phases(hub, hosts) => phases::run(&mut shard, &hub, &hosts, plan).await?,
        Drive::Live => live::run(&mut shard, plan).await?,
    }
    Ok(shard.finish().await)
}

/// The hosts' threads, which end with the run.
struct Threads(Vec<actix::Arbiter>);

impl Threads {
    fn start(&mut self, work: impl FnOnce() + Send + 'static) {
        let thread = actix::Arbiter::new();
        thread.spawn_fn(work);
        self.0.push(thread);
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.iter().for_each(|thread| _ = thread.stop());
    }
}

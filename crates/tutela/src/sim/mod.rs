//! Simulated fleets: worlds spread over hosts, taught by a person or a script.

mod live;
mod lockstep;
mod phases;
mod shard;
mod stepped;
mod summary;
mod tick_batch;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use futures_util::future::try_join_all;
pub use stepped::Stepped;
pub use summary::Summary;
use tokio::sync::{Barrier, oneshot};
use tutela_core::crew::Bodies;
use tutela_hub::Hub;
use tutela_runtime::link::{Access, Link};
use tutela_runtime::nats::Member;
use tutela_runtime::{Host, Pace};
use tutela_worlds::Simulation;

use self::shard::Shard;
use self::summary::Totals;
use crate::Stop;

/// A thread is not worth having for fewer robots than this.
const ROBOTS_PER_THREAD: usize = 2048;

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
    OnBus(Member),
}

/// The size and length of a run.
#[derive(Clone)]
pub struct Plan {
    /// How many worlds.
    pub worlds: usize,
    /// Drives the worlds and the checks.
    pub seed: u64,
    /// The decisions after which a robot has finished.
    pub steps: Option<u32>,
    /// How many hosts. By default one for each core, in a fleet large enough.
    pub threads: Option<usize>,
    /// How many times faster than its own clock a world runs, unless a script teaches.
    pub speed: f64,
    /// Goes before each robot's and team's name, to tell them from others at the same hub.
    pub prefix: Option<String>,
    /// Counts the decisions.
    pub progress: indicatif::ProgressBar,
    /// Ends the run early.
    pub stop: Stop,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            worlds: 1,
            seed: 1,
            steps: None,
            threads: None,
            speed: 1.0,
            prefix: None,
            progress: indicatif::ProgressBar::hidden(),
            stop: Stop::new(),
        }
    }
}

impl Plan {
    /// The worlds of each host.
    fn shares(&self, robots_per_world: usize) -> Vec<Range<usize>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let worth = cores.min(self.worlds * robots_per_world / ROBOTS_PER_THREAD);
        let hosts = self.threads.unwrap_or(worth).min(self.worlds).max(1);
        let start = |host| self.worlds * host / hosts;
        (0..hosts).map(|host| start(host)..start(host + 1)).collect()
    }
}

/// Runs a fleet to its end. Call it inside an [`actix::System`].
pub async fn run<S: Simulation>(
    simulation: Arc<S>,
    teaching: Teaching,
    plan: Plan,
) -> anyhow::Result<Summary> {
    let started = Instant::now();
    let mut coordinator = lockstep::Coordinator::default();
    let (mut threads, mut ends) = (Threads(Vec::new()), Vec::new());
    let shares = plan.shares(simulation.robots_per_world());
    let (hosts, has_phases) =
        (Arc::new(Barrier::new(shares.len())), !simulation.phases().is_empty());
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
    Phases(Hub, Arc<Barrier>),
}

/// Runs some worlds on this thread.
async fn host<S: Simulation>(
    simulation: Arc<S>,
    teaching: &Teaching,
    plan: &Plan,
    worlds: Range<usize>,
    drive: Drive,
) -> anyhow::Result<Totals> {
    let pace = if matches!(drive, Drive::Live) { Pace::Live } else { Pace::Lockstep };
    let is_first = worlds.start == 0;
    let (news, identity) = match teaching {
        Teaching::Script(hub) | Teaching::Here(hub) => (Link::in_memory(hub.connect()), None),
        Teaching::OnBus(member) => (Link::on_bus(member.clone()), None),
        Teaching::Elsewhere(access) => {
            let (link, news) = Link::new(None);
            (news, Some(link.dial(access.clone())?))
        }
    };
    let floor = Host::launch(news, None, Bodies::Simulated, pace).await?;
    floor.connected().await;
    // A robot's token speaks only for names below its own.
    let token = identity.and_then(|identity| identity.borrow().as_deref().map(String::from));
    let prefix: String = token.iter().chain(&plan.prefix).map(|part| format!("{part}/")).collect();
    let mut shard = Shard::new(simulation, floor, plan, worlds, &prefix).await?;
    match drive {
        Drive::Lockstep(commands) => lockstep::follow(&mut shard, plan, commands).await?,
        Drive::Phases(hub, hosts) => phases::run(&mut shard, &hub, &hosts, is_first, plan).await?,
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

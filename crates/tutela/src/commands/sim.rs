//! `tutela sim`.

use std::sync::Arc;

use anyhow::ensure;
use tutela::Stop;
use tutela::sim::{Plan, Teaching};
use tutela_core::task::{Scope, Task};
use tutela_runtime::nats::BusClient;
use tutela_worlds::Simulation;
use tutela_worlds::ball_sorting::{self, BallSorting};
use tutela_worlds::driving::Roads;
use tutela_worlds::rovers::Yards;
use tutela_worlds::soccer::Strikers;

use super::own_world::OwnWorld;
use crate::bus::BusOptions;
use crate::failure::require;
use crate::options::{HubOptions, RemoteOptions, RunOptions, Teacher};
use crate::{memory, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The world to run
    #[arg(required_unless_present = "world_command")]
    world: Option<World>,
    #[command(flatten)]
    variant: Variant,
    /// Soccer: whether strikers learn from each other's practice [default: pooled, if there are several]
    #[arg(long, value_enum)]
    practice: Option<Practice>,
    #[command(flatten)]
    run: RunOptions,
    /// How many threads run robots [default: one for each core, in a large fleet]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How many times faster than life the world runs while a person teaches
    #[arg(long, value_name = "TIMES", default_value_t = 1.0)]
    speed: f64,
    #[command(flatten)]
    own: OwnWorld,
    #[command(flatten)]
    hub: HubOptions,
    #[command(flatten)]
    remote: RemoteOptions,
    #[command(flatten)]
    bus: BusOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum World {
    /// Pairs of robots sort coloured balls, and share the work
    BallSorting,
    /// A fast car weaves through slower traffic
    Driving,
    /// Rovers with lidars drive to flags, among drums and each other
    Rovers,
    /// A legged robot is guided to the goal, and then practises
    Soccer,
}

/// The variants of ball sorting.
#[derive(clap::Args)]
pub struct Variant {
    /// Ball sorting: how teammates learn of each other [default: shared]
    #[arg(long, value_enum)]
    communication: Option<Communication>,
    /// Ball sorting: whether a role's robots pool their lessons [default: role]
    #[arg(long, value_enum)]
    policy: Option<Policy>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Communication {
    Shared,
    Active,
    Combined,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Policy {
    Role,
    Own,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Practice {
    Pooled,
    Own,
}

impl Args {
    fn strikers(&self) -> Strikers {
        let are_several = self.run.robots.is_some_and(|robots| robots > 1);
        let is_pooled = self.practice.map_or(are_several, |practice| practice == Practice::Pooled);
        if is_pooled { Strikers::pooled() } else { Strikers::default() }
    }
}

impl Variant {
    fn ball_sorting(&self) -> BallSorting {
        let communication = match self.communication {
            None | Some(Communication::Shared) => ball_sorting::Communication::Shared,
            Some(Communication::Active) => ball_sorting::Communication::Active,
            Some(Communication::Combined) => ball_sorting::Communication::Combined,
        };
        let policy = if self.policy == Some(Policy::Own) { Scope::Own } else { Scope::Role };
        BallSorting::new(communication, policy)
    }

    /// The task of a built-in world.
    pub fn task(&self, world: World) -> Task {
        match world {
            World::BallSorting => self.ball_sorting().task().clone(),
            World::Driving => Roads::default().task().clone(),
            World::Rovers => Yards::default().task().clone(),
            World::Soccer => Strikers::default().task().clone(),
        }
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let Variant { communication, policy } = args.variant;
    require!(
        matches!(args.world, Some(World::BallSorting))
            || communication.is_none() && policy.is_none(),
        "--communication and --policy are options of `sim ball-sorting` alone"
    );
    require!(
        matches!(args.world, Some(World::Soccer)) || args.practice.is_none(),
        "--practice is an option of `sim soccer` alone; in a task file, set `pooled` under `q`"
    );
    require!(
        args.practice.is_none() || args.remote.access()?.is_none() && args.bus.bus()?.is_none(),
        "at a hub elsewhere, its task says whether practice is pooled; leave out --practice"
    );
    memory::require_room(args.run.robots.unwrap_or(0) as usize)?;
    let stop = terminal::stop_on_signal()?;
    match args.world {
        Some(World::BallSorting) => simulate(args.variant.ball_sorting(), &args, stop).await,
        Some(World::Driving) => simulate(Roads::default(), &args, stop).await,
        Some(World::Rovers) => simulate(Yards::default(), &args, stop).await,
        Some(World::Soccer) => simulate(args.strikers(), &args, stop).await,
        None => simulate(args.own.start(&args.run, &stop)?, &args, stop).await,
    }
}

async fn simulate(simulation: impl Simulation, args: &Args, stop: Stop) -> anyhow::Result<()> {
    let RunOptions { teacher, robots, seed, steps, json } = args.run;
    let size = simulation.robots_per_world();
    let robots = robots.map_or(size, |robots| robots as usize);
    require!(
        robots.is_multiple_of(size),
        "--robots must be a multiple of {size}, the size of a team"
    );
    memory::require_room_for(robots, simulation.task())?;
    require!((0.001..=1e6).contains(&args.speed), "--speed must be between 0.001 and 1000000");
    let access = args.remote.access()?;
    require!(
        access.is_none() || teacher == Teacher::Browser,
        "a scripted teacher needs a hub of its own; leave out --hub, and unset TUTELA_HUB"
    );
    let bus = args.bus.bus()?;
    if bus.is_some() {
        let way = "leave out --bus, and unset TUTELA_BUS";
        require!(teacher == Teacher::Browser, "a scripted teacher needs a hub of its own; {way}");
        require!(access.is_none(), "give either a hub (--hub, TUTELA_HUB) or a bus, not both");
    }
    let (teaching, started) = match (access, bus) {
        (Some(access), _) => (Teaching::Elsewhere(access), None),
        (None, Some(bus)) => {
            if args.hub.is_given() {
                tracing::warn!("on a bus this runs no hub, so the hub's options are ignored");
            }
            let client = BusClient::join(bus, "tutela sim", args.bus.hub()).await?;
            let Some(found) = stop.run_until_cancelled(client.found()).await else { return Ok(()) };
            found?;
            (Teaching::OnBus(client), None)
        }
        (None, None) => {
            let started = args.hub.start(simulation.task(), teacher).await?;
            let teaching =
                if teacher == Teacher::Script { Teaching::Script } else { Teaching::Here };
            (teaching(started.hub.clone()), Some(started))
        }
    };
    let progress =
        terminal::progress("decisions", steps.map(|steps| u64::from(steps) * robots as u64));
    let plan = Plan {
        worlds: robots / size,
        seed,
        steps,
        threads: args.threads.map(Into::into),
        speed: args.speed,
        // Other simulations may have joined that hub, with the same names.
        prefix: started.is_none().then(|| format!("sim-{:.6}", uuid::Uuid::new_v4().to_string())),
        progress: progress.clone(),
        stop,
    };
    let summary = tutela::sim::run(Arc::new(simulation), teaching.clone(), plan).await;
    progress.finish_and_clear();
    if let Teaching::OnBus(client) = teaching {
        client.leave().await;
    }
    if let Some(started) = started {
        started.hub.stop().await;
    }
    let summary = summary?;
    terminal::print_summary(&summary, json)?;
    ensure!(summary.panicked == 0, "{} robots panicked, and stopped early", summary.panicked);
    Ok(())
}

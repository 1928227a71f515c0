//! How fast a taught driving fleet decides, beside one that sorts balls. Both run on one thread,
//! tick by tick, and the time includes their worlds.

use std::time::Instant;

use tutela::sim::{Plan, Stepped};
use tutela_core::Moment;
use tutela_core::task::Scope;
use tutela_worlds::Simulation;
use tutela_worlds::ball_sorting::{BallSorting, Communication};
use tutela_worlds::driving::Roads;

const ROBOTS: usize = 10_000;
/// The script gives an answer in each of these ticks, if it is asked.
const TEACHING_TICKS: usize = 1000;
const TIMED_TICKS: usize = 300;

/// Decisions a second. Nobody teaches while it is timed, so a robot that is unsure stops.
async fn rate(simulation: impl Simulation) -> anyhow::Result<f64> {
    let plan = Plan { worlds: ROBOTS / simulation.robots_per_world(), ..Plan::default() };
    let mut fleet = Stepped::start(simulation, &plan).await?;
    for _ in 0..TEACHING_TICKS {
        if let Some(question) = fleet.questions(1).await?.pop() {
            fleet.answer(&question).await?;
        }
        fleet.tick().await?;
    }
    let decisions = |fleet: &Stepped<_>| -> u64 {
        let tallies = fleet.state().tallies(Moment::default() + fleet.now_ms());
        tallies.iter().map(|tally| tally.decisions).sum()
    };
    let before = decisions(&fleet);
    let started = Instant::now();
    for _ in 0..TIMED_TICKS {
        fleet.tick().await?;
    }
    let rate = (decisions(&fleet) - before) as f64 / started.elapsed().as_secs_f64();
    fleet.finish().await;
    Ok(rate)
}

fn main() -> anyhow::Result<()> {
    let system = actix::System::new();
    let sorting = system.block_on(rate(BallSorting::new(Communication::Shared, Scope::Role)))?;
    let driving = system.block_on(rate(Roads::default()))?;
    println!("| {ROBOTS} taught robots | Decisions a second | Relative to ball sorting |");
    println!("|---|---|---|");
    println!("| Ball sorting | {sorting:.0} | 1 |");
    println!("| Driving | {driving:.0} | {:.2} |", driving / sorting);
    Ok(())
}

//! Runs a range of seeds, or replays one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use tutela_simulator::{Promise, Seen, run};

/// Runs Tutela's rules through seeded faults, on a virtual clock.
#[derive(Parser)]
struct Options {
    /// The seeds to run, from A up to but not including B.
    #[arg(long, value_name = "A..B", default_value = "0..1000", value_parser = range)]
    seeds: Range<u64>,
    /// Runs this one seed, and prints every step.
    #[arg(long, value_name = "SEED", conflicts_with = "seeds")]
    replay: Option<u64>,
}

fn range(text: &str) -> Result<Range<u64>, String> {
    let bounds = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    bounds.filter(|seeds| !seeds.is_empty()).ok_or("expected a range such as 0..1000".into())
}

fn main() -> ExitCode {
    const MOST_SHOWN: u64 = 5;
    let Options { seeds, replay } = Options::parse();
    let seeds = replay.map_or_else(|| seeds.start..=seeds.end - 1, |seed| seed..=seed);
    let (started, mut seen, mut runs) = (Instant::now(), Seen::new(), 0);
    let mut breaches = BTreeMap::<Promise, u64>::new();
    for seed in seeds {
        runs += 1;
        if let Err(breach) = run(seed, replay.is_some(), &mut seen) {
            let count = breaches.entry(breach.promise).or_default();
            *count += 1;
            if *count <= MOST_SHOWN {
                println!("seed {seed}: {breach}");
            }
        }
    }
    seen.iter().for_each(|(what, count)| println!("{count:>12} {what}"));
    println!("{runs} seeds in {:.1?}; breaches: {breaches:?}", started.elapsed());
    if breaches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

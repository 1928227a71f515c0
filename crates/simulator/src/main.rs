//! Runs a range of seeds, or replays one.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::process::ExitCode;
use std::thread;
use std::time::Instant;

use clap::Parser;
use tutela_simulator::{Promise, Summary, run};

/// The most breaches of one promise that are printed.
const MOST_SHOWN: u64 = 5;

/// Runs Tutela's rules through seeded faults, on a virtual clock.
#[derive(Parser)]
struct Options {
    /// The seeds to run, from A up to but not including B.
    #[arg(long, value_name = "A..B", default_value = "0..1000", value_parser = range)]
    seeds: Range<u64>,
    /// Runs this one seed, and prints every step.
    #[arg(long, value_name = "SEED", conflicts_with = "seeds")]
    replay: Option<u64>,
    /// How many threads share the seeds. By default, one for each core.
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
    /// Prints only a hash of all that happened, which a change of behaviour alters.
    #[arg(long, conflicts_with = "replay")]
    digest: bool,
}

fn range(text: &str) -> Result<Range<u64>, String> {
    let bounds = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    bounds.filter(|seeds| !seeds.is_empty()).ok_or("expected a range such as 0..1000".into())
}

fn run_on_threads(seeds: &Range<u64>, threads: usize) -> Summary {
    thread::scope(|scope| {
        let share = |first| seeds.clone().skip(first).step_by(threads);
        let start = |seeds| scope.spawn(|| run(seeds, false));
        let workers = Vec::from_iter((0..threads).map(share).map(start));
        let summaries = workers.into_iter().map(|worker| worker.join().expect("runs catch panics"));
        summaries.fold(Summary::default(), Summary::merge)
    })
}

/// Prints the counts and the first breaches, and returns how often each promise was broken.
fn print_details(summary: &Summary) -> BTreeMap<Promise, u64> {
    for (what, count) in &summary.counts {
        println!("{count:>12} {what}");
    }
    let mut broken = BTreeMap::new();
    for (seed, breach) in &summary.breaches {
        let count = broken.entry(breach.promise).or_default();
        *count += 1;
        if *count <= MOST_SHOWN {
            println!("seed {seed}: {breach}");
        }
    }
    broken
}

fn main() -> ExitCode {
    let Options { seeds, replay, threads, digest } = Options::parse();
    let threads = threads.or(thread::available_parallelism().ok()).map_or(1, usize::from);
    let started = Instant::now();
    let (summary, runs) = match replay {
        Some(seed) => (run(seed..=seed, true), 1),
        None => (run_on_threads(&seeds, threads), seeds.end - seeds.start),
    };
    if digest {
        println!("{:016x}", summary.digest);
    } else {
        let broken = print_details(&summary);
        println!("{runs} seeds in {:.1?}; breaches: {broken:?}", started.elapsed());
    }
    if summary.breaches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

//! `tutela study`.

use std::path::PathBuf;

use anyhow::Context;
use tutela::study::report::Report;
use tutela::study::{self, Setup};

use crate::failure::{bad_input, require};
use crate::{memory, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The study to run
    name: Study,
    /// The folder for report.html, its figures and results.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many seeds to run [default: the study's own number]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    seeds: Option<u32>,
    /// The first seed
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u32,
    /// Fleet: the largest, rounded down to a power of ten [default: 10000]. Soccer: the pooled fleet
    /// [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(10..))]
    robots: Option<u32>,
    /// Fleet: the most minutes that a way of teaching gets [default: 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=600))]
    minutes: Option<u32>,
    /// Print results.json in place of the claims
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Study {
    /// How many lessons two robots need to work as a team (Chernova and Veloso, 2008)
    BallSorting,
    /// Who should pick the lessons for a car that learns to drive (Chernova and Veloso, 2009)
    Driving,
    /// What one teacher's time buys, from 2 robots to 10,000
    Fleet,
    /// Whether practice improves on a fallible teacher (Gu and Hu)
    Soccer,
}

type Work = Box<dyn FnOnce(&Setup) -> anyhow::Result<Report> + Send>;

pub async fn run(args: Args) -> anyhow::Result<()> {
    let is_fleet = matches!(args.name, Study::Fleet);
    require!(
        is_fleet || matches!(args.name, Study::Soccer) || args.robots.is_none(),
        "--robots is an option of `study fleet` and `study soccer` alone"
    );
    require!(is_fleet || args.minutes.is_none(), "--minutes is an option of `study fleet` alone");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (seeds, study): (u32, Work) = match args.name {
        Study::BallSorting => (20, Box::new(study::ball_sorting::run)),
        Study::Driving => (10, Box::new(study::driving::run)),
        Study::Fleet => {
            let robots = args.robots.unwrap_or(10_000) as usize;
            let minutes = args.minutes.unwrap_or(30) as usize;
            memory::require_room(robots * cores)?;
            (3, Box::new(move |setup| study::fleet::run(setup, robots, minutes)))
        }
        Study::Soccer => {
            let robots = args.robots.unwrap_or(100) as usize;
            memory::require_room(robots * cores)?;
            (20, Box::new(move |setup| study::soccer::run(setup, robots)))
        }
    };
    let cannot_write = || format!("cannot write to {}", args.out.display());
    // Before the work rather than after it.
    let probe = std::fs::create_dir_all(&args.out).and_then(|()| tempfile::tempfile_in(&args.out));
    probe.with_context(cannot_write).map_err(bad_input)?;

    let first = u64::from(args.seed);
    let progress = terminal::progress("runs", Some(0));
    let setup = Setup {
        seeds: first..first + u64::from(args.seeds.unwrap_or(seeds)),
        progress: progress.clone(),
        stop: terminal::stop_on_signal()?,
    };
    let report = tokio::task::spawn_blocking(move || study(&setup)).await?;
    progress.finish_and_clear();
    let report = report?;
    let page = report.write(&args.out).with_context(cannot_write)?;
    eprintln!("Wrote {}", page.display());
    terminal::print_summary(&report, args.json)
}

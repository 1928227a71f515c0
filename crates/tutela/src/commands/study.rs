//! `tutela study`.

use std::path::PathBuf;

use anyhow::Context;
use tutela::study::{self, Setup};

use crate::failure::bad_input;
use crate::terminal;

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
    /// Print results.json in place of the claims
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Study {
    /// How many lessons two robots need to work as a team (Chernova and Veloso, 2008)
    BallSorting,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (seeds, study): (u32, Box<dyn FnOnce(&Setup) -> _ + Send>) = match args.name {
        Study::BallSorting => (20, Box::new(study::ball_sorting::run)),
    };
    let cannot_write = || format!("cannot write to {}", args.out.display());
    // Before the work rather than after it.
    let probe = std::fs::create_dir_all(&args.out).and_then(|()| tempfile::tempfile_in(&args.out));
    probe.with_context(cannot_write).map_err(bad_input)?;

    let (first, progress) = (u64::from(args.seed), terminal::progress("runs", Some(0)));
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

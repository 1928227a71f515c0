//! `tutela init`.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::replay::Columns;
use super::sim::{Variant, World};
use crate::failure::{bad_input, require};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it, besides stdout; `-` for stdout alone
    #[arg(default_value = "task.toml")]
    file: PathBuf,
    /// Infer the task from a CSV log
    #[arg(long, value_name = "LOG")]
    from: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// Write a built-in world's task
    #[arg(long, conflicts_with = "from")]
    world: Option<World>,
    #[command(flatten)]
    variant: Variant,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let source = match (&args.from, args.world) {
        (Some(log), _) => args.columns.read(log, None, true)?.0.source,
        (_, Some(world)) => args.variant.task(world).source,
        _ => include_str!("starter.toml").to_owned(),
    };
    if args.file != Path::new("-") {
        let file = args.file.display();
        let is_free = !args.file.metadata().is_ok_and(|file| file.len() > 0);
        require!(is_free, "{file} exists; name another file, as in `tutela init other.toml`");
        let written = std::fs::write(&args.file, &source);
        written.with_context(|| format!("cannot write {file}")).map_err(bad_input)?;
        eprintln!("Wrote {file}. Edit it, then run `tutela serve {file}`.");
    }
    terminal::print(source.trim_end())
}

//! `tutela init`.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::replay::Columns;
use super::sim::{Variant, World};
use crate::failure::{bad_input, require};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it, besides stdout; `-` for stdout alone [default: task.toml]
    file: Option<PathBuf>,
    /// Infer the task from a log, which may be in several files
    #[arg(long, value_name = "LOG", num_args = 1..)]
    from: Vec<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// Write a built-in world's task
    #[arg(long, conflicts_with = "from")]
    world: Option<World>,
    #[command(flatten)]
    variant: Variant,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let is_task = |path: &Path| path == "-" || path.extension().is_some_and(|end| end == "toml");
    // In `init --from log.csv task.toml`, clap takes the task's file for a part of the log.
    let (path, logs) = match (&args.file, args.from.as_slice()) {
        (Some(path), logs) => (path.as_path(), logs),
        (None, [logs @ .., last]) if !logs.is_empty() && is_task(last) => (last.as_path(), logs),
        (None, logs) => (Path::new("task.toml"), logs),
    };
    let source = match (logs, args.world) {
        ([_, ..], _) => args.columns.read(logs, None, true)?.0.source,
        (_, Some(world)) => args.variant.task(world).source,
        _ => include_str!("starter.toml").to_owned(),
    };
    if path != "-" {
        let file = path.display();
        let is_free = !path.metadata().is_ok_and(|file| file.len() > 0);
        require!(is_free, "{file} exists; name another file, as in `tutela init other.toml`");
        let written = std::fs::write(path, &source);
        written.with_context(|| format!("cannot write {file}")).map_err(bad_input)?;
        eprintln!("Wrote {file}. Edit it, then run `tutela serve {file}`.");
    }
    terminal::print(source.trim_end())
}

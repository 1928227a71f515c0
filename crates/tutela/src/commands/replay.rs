//! `tutela replay`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use tutela::replay::{Replay, RowResult};
use tutela_core::task::{Learner, Role, RoleId, Task};
use tutela_sheet::{Log, LogOptions};

use crate::failure::{bad_input, require};
use crate::options::{HubOptions, RunOptions, Teacher};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A CSV or JSON Lines file with a row for each decision. Several are one log, in their order
    #[arg(required = true)]
    log: Vec<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// The log's task [default: inferred from the log]
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    /// The log's role, if the task has several
    #[arg(long, requires = "task")]
    role: Option<String>,
    /// The learner, in place of the task's
    #[arg(long, value_parser = ["auto", "table", "forest", "mixture"])]
    learner: Option<String>,
    /// Write a JSON line for each row: who chose what
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    hub: HubOptions,
}

/// Which columns of a log mean what.
#[derive(clap::Args)]
pub struct Columns {
    /// The column of actions, by name or number from 1. If repeated, the columns' values together
    /// name the action [default: `action`, else the last]
    #[arg(long, value_name = "COLUMN")]
    action: Vec<String>,
    /// A column to leave out. May be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
}

impl Columns {
    pub fn options(&self) -> LogOptions {
        LogOptions {
            action: self.action.clone(),
            ignore: self.ignore.clone(),
            ..LogOptions::default()
        }
    }

    /// Reads a log, against `role` or else inferring its task, and says what was assumed.
    pub fn read(
        &self,
        paths: &[PathBuf],
        given: Option<(&Task, &Role)>,
        allow_missing_actions: bool,
    ) -> anyhow::Result<(Task, Log)> {
        let options = LogOptions {
            allow_missing_actions,
            task_name: paths[0].file_stem().map(|stem| stem.to_string_lossy().into_owned()),
            ..self.options()
        };
        let (task, log) = files::read_all(paths, |files| match given {
            Some((task, role)) => Ok((task.clone(), Log::read_for(role, files, &options)?)),
            None => Log::read(files, &options),
        })?;
        log.notes.iter().for_each(|note| eprintln!("note: {note}"));
        Ok((task, log))
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let RunOptions { teacher, robots, seed, steps, json } = args.run;
    let is_scripted = teacher == Teacher::Script;
    let (task, role, log) = read(&args, is_scripted)?;
    let robots = robots.unwrap_or(1) as usize;
    require!(robots <= log.rows.len(), "--robots is more than the log's {} rows", log.rows.len());
    let stop = terminal::stop_on_signal()?;
    let started = args.hub.start(&task, teacher).await?;
    let trace = args.trace.as_deref().map(|path| create_trace(path, &args.log)).transpose()?;

    let progress = terminal::progress("rows", Some(log.rows.len() as u64));
    let import = uuid::Uuid::new_v4();
    let replay =
        Replay { role, rows: &log.rows, is_scripted, robots, steps, seed, import, progress, stop };
    let played = replay.run(&started.hub).await;
    replay.progress.finish_and_clear();
    started.hub.stop().await;
    let (summary, results) = played?;
    if let Some(file) = trace {
        write_trace(file, task.role(role), &results).context("cannot write the trace")?;
    }
    terminal::print_summary(&summary, json)
}

fn read(args: &Args, is_scripted: bool) -> anyhow::Result<(Task, RoleId, Log)> {
    let given = args.task.as_deref().map(files::task).transpose()?;
    let role = given.as_ref().map(|task| task.role_or_only(args.role.as_deref()));
    let role = role.transpose().map_err(bad_input)?;
    if let Some(Role { name, observed, features, learner, .. }) = role {
        require!(*observed == features.len(), "role `{name}` has teammates, and a log has none");
        require!(*learner != Learner::Q, "role `{name}` learns from rewards, and a log has none");
    }
    let (mut task, log) = args.columns.read(&args.log, given.as_ref().zip(role), !is_scripted)?;
    let role = role.map_or(RoleId(0), |role| role.id);
    if let Some(learner) = &args.learner {
        let mut file: toml::Table = task.source.parse()?;
        let settings = file["roles"][&task.role(role).name].as_table_mut();
        settings.context("a role is a table")?.insert("learner".into(), learner.as_str().into());
        task = file.to_string().parse().map_err(bad_input)?;
    }
    Ok((task, role, log))
}

fn create_trace(path: &Path, logs: &[PathBuf]) -> anyhow::Result<File> {
    let is_log = path
        .canonicalize()
        .is_ok_and(|path| logs.iter().flat_map(|log| log.canonicalize()).any(|log| log == path));
    require!(!is_log, "--trace names the log itself, and would overwrite it");
    File::create(path)
        .with_context(|| format!("cannot write {}", path.display()))
        .map_err(bad_input)
}

fn write_trace(file: File, role: &Role, results: &[RowResult]) -> std::io::Result<()> {
    let mut file = BufWriter::new(file);
    for RowResult { row, by, action, checked } in results {
        let action = &role.action(*action).name;
        writeln!(
            file,
            "{}",
            json!({"row": row + 1, "by": by, "action": action, "checked": checked})
        )?;
    }
    file.flush()
}

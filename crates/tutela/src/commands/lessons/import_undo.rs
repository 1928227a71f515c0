//! `tutela lessons import` and `undo`.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::TempDir;
use tutela_core::gateway::Counts;
use tutela_core::task::Task;
use tutela_hub::{Config, Error, Folder, Hub, Imported, MAX_IMPORT_BYTES, OWNER, Undo, Undone};
use tutela_runtime::link::Access;
use tutela_sheet::{ImportOptions, LessonFile};

use super::options::Options;
use crate::commands::hub_client::HubClient;
use crate::commands::replay::Columns;
use crate::failure::{bad_input, require};
use crate::options::default_folder;
use crate::{files, terminal};

/// Who writes to a folder's log.
enum Writer {
    Own(Hub),
    Running(HubClient),
}

impl Writer {
    async fn of(data: &Path, task: Task) -> anyhow::Result<Self> {
        let config =
            Config { data: data.into(), task, listen: None, world_clock: false, durable: true };
        match Hub::start(config).await {
            Err(Error::Locked(_)) => {
                let busy = || format!("{} is in use by a hub that does not listen", data.display());
                let contact = Folder::open(data)?.contact()?.with_context(busy)?;
                Ok(Self::Running(HubClient::new(&Access::new(&[contact.url], &contact.token)?)))
            }
            started => Ok(Self::Own(started?)),
        }
    }
}

pub async fn undo(which: Undo, options: &Options) -> anyhow::Result<()> {
    require!(options.role.is_none(), "an undo is of every role; leave out --role, or give ids");
    let writer = match options.remote()? {
        Some(remote) => Writer::Running(remote),
        None => {
            let data = options.data.path()?;
            let no_task = || bad_input(anyhow!("{} has no lessons", data.display()));
            Writer::of(&data, Folder::open(&data)?.task()?.ok_or_else(no_task)?).await?
        }
    };
    let result = match writer {
        Writer::Running(remote) => remote.undo(&which, options.dry_run).await?,
        Writer::Own(hub) => {
            let result = hub.undo(OWNER, which, options.dry_run).await;
            hub.stop().await;
            result?
        }
    };
    if options.json {
        return terminal::print(serde_json::to_string(&result)?);
    }
    let Undone { revision, undone, rules } = result;
    let verb = if options.dry_run { "Would undo" } else { "Undid" };
    let what = match rules {
        0 => lessons(undone),
        _ => Counts { lessons: undone - rules, rules, ..Counts::default() }.to_string(),
    };
    terminal::print(format!("{verb} {what}, as of revision {revision}."))?;
    if undone > 0 && !options.dry_run {
        terminal::print(format!("To bring that back: tutela history undo {revision}"))?;
    }
    Ok(())
}

pub async fn import(
    paths: &[PathBuf],
    columns: &Columns,
    task: Option<&Path>,
    options: &Options,
) -> anyhow::Result<()> {
    let how = ImportOptions {
        format: options.format,
        role: options.role.clone(),
        columns: columns.options(),
    };
    let imported = match options.remote()? {
        Some(remote) => upload(paths, &how, &remote, options).await?,
        None => import_here(paths, &how, task.map(files::task).transpose()?, options).await?,
    };
    imported.notes.iter().for_each(|note| eprintln!("note: {note}"));
    if options.json {
        return terminal::print(serde_json::to_string(&imported)?);
    }
    let Imported { import, added, rules, skipped, contradictions, .. } = imported;
    let verb = if options.dry_run { "Would add" } else { "Added" };
    let rest = format!("already live: {skipped}; contradictions: {contradictions}");
    let and_rules = match rules {
        0 => String::new(),
        1 => " and 1 rule".into(),
        _ => format!(" and {rules} rules"),
    };
    terminal::print(format!("{verb} {}{and_rules} ({rest}).", lessons(added)))?;
    if added + rules > 0 && !options.dry_run {
        terminal::print(format!("To take them back: tutela lessons undo --import {import}"))?;
    }
    Ok(())
}

async fn import_here(
    paths: &[PathBuf],
    how: &ImportOptions,
    given: Option<Task>,
    options: &Options,
) -> anyhow::Result<Imported> {
    let data = match (&options.data.data, &given) {
        (None, Some(task)) => default_folder(task),
        _ => options.data.path()?,
    };
    let stored = Folder::open(&data).ok().map(|folder| folder.task()).transpose()?.flatten();
    let differs = stored.as_ref().zip(given.as_ref()).is_some_and(|(a, b)| !a.says_same_as(b));
    require!(
        !differs,
        "{} has another task; leave out --task, or serve the new one first",
        data.display()
    );
    // A dry run must not make the folder.
    let scratch = (options.dry_run && stored.is_none()).then(TempDir::new).transpose()?;
    let no_task = || {
        bad_input(anyhow!(
            "{} has no task yet; give one with --task, which `tutela init --from` can infer from a log",
            data.display()
        ))
    };
    let task = stored.or(given).ok_or_else(no_task)?;

    let bar = terminal::progress("rows", Some(0)).with_message("read");
    let read = files::read_all(paths, |files| {
        LessonFile::read(&task, files, how, |progress| {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
        })
    })?;
    drop(bar);
    match Writer::of(scratch.as_ref().map_or(&data, TempDir::path), task).await? {
        Writer::Running(remote) => {
            drop(read);
            upload(paths, how, &remote, options).await
        }
        Writer::Own(hub) => {
            let count = read.lessons.len() as u64;
            let bar = terminal::progress("lessons", Some(count)).with_message("stored");
            let show = move |share: f64| bar.set_position((share * count as f64) as u64);
            let result = hub.import_file(OWNER, read, options.dry_run, show).await;
            hub.stop().await;
            Ok(result?)
        }
    }
}

async fn upload(
    paths: &[PathBuf],
    how: &ImportOptions,
    remote: &HubClient,
    options: &Options,
) -> anyhow::Result<Imported> {
    let (mut bytes, mut sizes) = (Vec::new(), Vec::new());
    for path in paths {
        files::read(path, |file| {
            sizes.push(file.take(MAX_IMPORT_BYTES as u64 + 1).read_to_end(&mut bytes)?);
            let limit = MAX_IMPORT_BYTES >> 20;
            ensure!(
                bytes.len() <= MAX_IMPORT_BYTES,
                "a running hub takes {limit} MiB at once; split it"
            );
            Ok(())
        })?;
    }
    let style = ProgressStyle::with_template("{spinner} The hub is importing ({elapsed})")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let result = remote.import(bytes, &sizes, how, options.dry_run).await;
    spinner.finish_and_clear();
    result.with_context(|| files::names(paths))
}

fn lessons(count: usize) -> String {
    format!("{count} lesson{}", if count == 1 { "" } else { "s" })
}

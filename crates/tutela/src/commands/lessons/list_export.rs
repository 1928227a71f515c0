//! `tutela lessons list` and `export`.

use std::io::{self, Write};

use tutela_core::Lesson;
use tutela_hub::views::{LessonList, LessonQuery, LessonUsage};
use tutela_hub::{Error, Folder};
use tutela_sheet::{Format, RuleWriter, write_lessons};

use super::options::Options;
use crate::failure::require;
use crate::terminal;

pub async fn list(query: LessonQuery, options: &Options) -> anyhow::Result<()> {
    let wants_usage = query.usage.is_some();
    require!(!wants_usage || options.format.is_none(), "a lesson file holds no usage; use --json");
    if options.format == Some(Format::Csv) {
        let is_whole = query.search.is_none() && query.after.is_none() && query.limit.is_none();
        require!(is_whole && query.order.is_none(), "CSV holds a whole role; use --format jsonl");
        return export(options).await;
    }
    let remote = if wants_usage { Some(options.running_hub()?) } else { options.remote()? };
    let list = match remote {
        Some(remote) => remote.list(query).await?,
        None => {
            let folder = Folder::open(&options.data.path()?)?;
            let mut list = query.run(&folder.log_state()?).map_err(Error::from)?;
            folder.read_pictures(|attachments, _| {
                list.lessons.iter_mut().for_each(|lesson| attachments.describe(lesson));
            })?;
            list
        }
    };
    if options.json {
        return terminal::print(serde_json::to_string(&list)?);
    }
    let LessonList { lessons, total, usage, .. } = list;
    let usage_of = |lesson: &Lesson| {
        let LessonUsage { uses, confirmed } = usage.as_ref()?.get(&lesson.id?)?;
        Some(format!("  ({}uses: {uses})", if *confirmed { "confirmed; " } else { "" }))
    };
    to_stdout(|out| {
        lessons.iter().try_for_each(|lesson| match options.format {
            Some(_) => writeln!(out, "{}", serde_json::to_string(lesson)?),
            None => writeln!(out, "{}{}", describe(lesson), usage_of(lesson).unwrap_or_default()),
        })
    })?;
    eprintln!("{} of {total} lessons", lessons.len());
    Ok(())
}

pub fn describe(
    Lesson { id, revision, teacher, role, robot, state, action, .. }: &Lesson,
) -> String {
    let whose: Vec<_> = role.iter().chain(robot).map(String::as_str).collect();
    let state: Vec<_> = state.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let revision = revision.unwrap_or_default();
    let teacher = teacher.as_deref().unwrap_or_default();
    let id = id.unwrap_or_default();
    format!("{revision:>6}  {id}  {teacher}  {}: {} -> {action}", whose.join(" "), state.join(" "))
}

pub async fn export(options: &Options) -> anyhow::Result<()> {
    let format = options.format.unwrap_or(if options.json { Format::Jsonl } else { Format::Csv });
    if let Some(remote) = options.remote()? {
        let (file, notice) = remote.export(format, options.role.as_deref()).await?;
        notice.inspect(|notice| eprintln!("note: {notice}"));
        return to_stdout(|out| out.write_all(&file));
    }
    let folder = Folder::open(&options.data.path()?)?;
    let log_state = folder.log_state()?;
    let query = LessonQuery { role: options.role.clone(), ..LessonQuery::default() };
    let mut lessons = query.run(&log_state).map_err(Error::from)?.lessons;
    let task = log_state.task();
    let role = options.role.as_deref().and_then(|name| Some(task.role_named(name).ok()?.id));
    let mut rules = RuleWriter::new(log_state.rules(), role);
    folder.read_pictures(|attachments, pictures| {
        lessons.iter_mut().for_each(|lesson| attachments.describe(lesson));
        let attached = lessons.iter().filter(|lesson| lesson.picture || lesson.context.is_some());
        rules.notice(format, attached.count()).inspect(|notice| eprintln!("note: {notice}"));
        to_stdout(|out| match format {
            Format::Csv => write_lessons(task, &lessons, format, out),
            Format::Jsonl => {
                rules.write(&lessons, pictures, &mut *out)?;
                rules.write(&[], pictures, out)
            }
        })
    })?
}

/// A reader that has had enough, such as `head`, is no error.
fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

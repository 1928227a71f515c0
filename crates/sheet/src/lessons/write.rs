//! Exports lessons, so that reading them back gives the same ones.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use tutela_core::task::{Feature, Role, Scope, Task};
use tutela_core::{Lesson, Reading, Readings};
use uuid::Uuid;

use super::escape::{escape, escape_free};
use super::headings::{Part, heading};
use super::{Format, allowed};
use crate::Names;
use crate::parser::choices;

/// Writes `lessons` as UTF-8. They must be in the terms of `task`.
///
/// A table has columns for the features of the roles that have lessons here, or else of all roles.
/// What a lesson answered or replaced is left out: it means nothing in another data folder.
pub fn write_lessons(
    task: &Task,
    lessons: &[Lesson],
    format: Format,
    writer: impl Write,
) -> io::Result<()> {
    match format {
        Format::Csv => write_csv(task, lessons, writer),
        Format::Jsonl => write_json(lessons, writer),
    }
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    robot: Option<&'a str>,
    state: &'a Readings,
    action: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Uuid>,
}

fn write_json(lessons: &[Lesson], writer: impl Write) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    for Lesson { id, role, robot, state, action, allowed, .. } in lessons {
        let (id, role, robot, allowed) =
            (*id, role.as_deref(), robot.as_deref(), allowed.as_deref());
        serde_json::to_writer(&mut writer, &Line { role, robot, state, action, allowed, id })?;
        writeln!(writer)?;
    }
    writer.flush()
}

fn write_csv(task: &Task, lessons: &[Lesson], writer: impl Write) -> io::Result<()> {
    let role_of =
        |lesson: &Lesson| task.role_or_only(lesson.role.as_deref()).map_err(io::Error::other);
    let named = lessons.iter().map(|lesson| Ok(role_of(lesson)?.id));
    let named = named.collect::<io::Result<HashSet<_>>>()?;
    let is_written = |role: &&Role| named.is_empty() || named.contains(&role.id);
    let roles: Vec<_> = task.roles.iter().filter(is_written).collect();
    let mut seen = HashSet::new();
    let features = roles.iter().flat_map(|role| &role.features).map(|feature| &feature.name);
    let features: Vec<_> = features.filter(|name| seen.insert(*name)).collect();
    let has_robots = roles.iter().any(|role| role.policy == Scope::Own);
    let has_allowed = lessons.iter().any(|lesson| lesson.allowed.is_some());

    let mut csv = csv::Writer::from_writer(writer);
    let mut write_row = |[role, robot, action, allowed, id]: [&str; 5], state: Vec<String>| {
        let row = [role].into_iter().chain(has_robots.then_some(robot));
        let row = row.chain(state.iter().map(String::as_str)).chain([action]);
        csv.write_record(row.chain(has_allowed.then_some(allowed)).chain([id])).map_err(io_error)
    };
    let parts = [Part::Role, Part::Robot, Part::Action, Part::Allowed, Part::Id].map(Part::name);
    write_row(parts, features.iter().map(|name| escape(&heading(name)).into_owned()).collect())?;
    for lesson in lessons {
        let role = role_of(lesson)?;
        let cell = |name: &&String| match lesson.state.0.get(*name) {
            Some(Reading::Null) if roles.len() > 1 => {
                let feature = role.features.iter().find(|feature| feature.name == **name);
                feature.map_or("", spelled_null).to_owned()
            }
            Some(Reading::Null) | None => String::new(),
            Some(Reading::Bool(flag)) => flag.to_string(),
            Some(Reading::Number(number)) => shortest(*number),
            Some(Reading::Text(text)) => escape(text).into_owned(),
        };
        let robot = lesson.robot.as_deref().map(escape_free).unwrap_or_default();
        let allowed = lesson.allowed.as_deref().map(allowed::join);
        let allowed = allowed.as_deref().map(escape).unwrap_or_default();
        let (role, action) = (escape(&role.name), escape(&lesson.action));
        let state = features.iter().map(cell).collect();
        let id = lesson.id.map(|id| id.to_string()).unwrap_or_default();
        write_row([&role, &robot, &action, &allowed, &id], state)?;
    }
    csv.flush()
}

/// Among several roles, empty cells may mean that the file is older than this role's feature.
fn spelled_null(feature: &Feature) -> &'static str {
    let values = || Names::new(choices(&feature.kind));
    let mut words = ["null", "#N/A", "<NA>", "NaN"].into_iter();
    feature.before.and_then(|_| words.find(|word| !values().resembles(word))).unwrap_or("")
}

/// The fewest digits that read back as the same number.
fn shortest(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-5..1e15).contains(&number.abs());
    if is_plain { number.to_string() } else { format!("{number:e}") }
}

/// Keeps the error's kind, so that the caller can tell a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

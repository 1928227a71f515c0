//! Exports lessons, so that reading them back gives the same ones.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use tutela_core::task::{Feature, Role, RoleId, Scope, Task};
use tutela_core::{Lesson, Reading, Readings};
use uuid::Uuid;

use super::escape::{escape, escape_free};
use super::headings::{Part, heading};
use super::{Format, action_list};
use crate::Names;
use crate::parser::choices;

/// Gives the picture of the lesson with this id, if it has one.
pub type PictureSource<'a> = &'a dyn Fn(Uuid) -> io::Result<Option<Vec<u8>>>;

/// Writes `lessons` as UTF-8, without pictures. They must be in the terms of `task`.
///
/// A table has columns for the features of the roles that have lessons here, or else of all roles.
/// What a lesson answered or replaced is left out: it means nothing in another data folder.
pub fn write_lessons(
    task: &Task,
    lessons: &[Lesson],
    format: Format,
    mut writer: impl Write,
) -> io::Result<()> {
    let mut file = LessonWriter::new(format);
    for lesson in lessons.iter().filter(|_| format == Format::Csv) {
        file.expect(role_of(lesson, task)?.id, !lesson.also.is_empty(), lesson.allowed.is_some());
    }
    file.write_header(task, &mut writer)?;
    file.write(task, lessons, writer)
}

/// Writes what [`write_lessons`] does, a few lessons at a time.
pub struct LessonWriter {
    format: Format,
    roles: HashSet<RoleId>,
    has_also: bool,
    has_allowed: bool,
}

impl LessonWriter {
    /// The writer of a file that expects no lesson yet.
    pub fn new(format: Format) -> Self {
        Self { format, roles: HashSet::new(), has_also: false, has_allowed: false }
    }

    /// Makes room for a lesson's columns. Call it for every lesson, before the header is written.
    pub fn expect(&mut self, role: RoleId, has_also: bool, has_allowed: bool) {
        self.roles.insert(role);
        self.has_also |= has_also;
        self.has_allowed |= has_allowed;
    }

    /// Writes what comes before the first lesson.
    pub fn write_header(&self, task: &Task, writer: impl Write) -> io::Result<()> {
        match self.format {
            Format::Csv => self.table(task, writer).write_header(),
            Format::Jsonl => Ok(()),
        }
    }

    /// Writes the next lessons.
    pub fn write(&self, task: &Task, lessons: &[Lesson], writer: impl Write) -> io::Result<()> {
        match self.format {
            Format::Csv => self.table(task, writer).write_lessons(task, lessons),
            Format::Jsonl => write_json(lessons, &|_| Ok(None), writer),
        }
    }

    fn table<'a, W: Write>(&self, task: &'a Task, writer: W) -> Table<'a, W> {
        let is_written = |role: &&Role| self.roles.is_empty() || self.roles.contains(&role.id);
        let roles: Vec<_> = task.roles.iter().filter(is_written).collect();
        let mut seen = HashSet::new();
        let features = roles.iter().flat_map(|role| &role.features).map(|feature| &feature.name);
        Table {
            csv: csv::Writer::from_writer(writer),
            features: features.filter(|name| seen.insert(*name)).collect(),
            has_several_roles: roles.len() > 1,
            has_robots: roles.iter().any(|role| role.policy == Scope::Own),
            has_also: self.has_also,
            has_allowed: self.has_allowed,
        }
    }
}

fn role_of<'a>(lesson: &Lesson, task: &'a Task) -> io::Result<&'a Role> {
    task.role_or_only(lesson.role.as_deref()).map_err(io::Error::other)
}

#[derive(Serialize)]
struct JsonLesson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    robot: Option<&'a str>,
    state: &'a Readings,
    action: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    also: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<String>,
}

pub(super) fn write_json(
    lessons: &[Lesson],
    pictures: PictureSource<'_>,
    writer: impl Write,
) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    for lesson in lessons {
        let picture = lesson.id.filter(|_| lesson.picture).map(pictures).transpose()?.flatten();
        let line = JsonLesson {
            role: lesson.role.as_deref(),
            robot: lesson.robot.as_deref(),
            state: &lesson.state,
            action: &lesson.action,
            also: &lesson.also,
            allowed: lesson.allowed.as_deref(),
            id: lesson.id,
            context: lesson.context.as_deref(),
            picture: picture.map(|file| BASE64_STANDARD.encode(file)),
        };
        serde_json::to_writer(&mut writer, &line)?;
        writeln!(writer)?;
    }
    writer.flush()
}

/// A CSV file's columns, and where its rows go.
struct Table<'a, W: Write> {
    csv: csv::Writer<W>,
    features: Vec<&'a String>,
    has_several_roles: bool,
    has_robots: bool,
    has_also: bool,
    has_allowed: bool,
}

impl<W: Write> Table<'_, W> {
    fn write_row(
        &mut self,
        [role, robot, action, also, allowed, id]: [&str; 6],
        state: Vec<String>,
    ) -> io::Result<()> {
        let row = [role].into_iter().chain(self.has_robots.then_some(robot));
        let row = row.chain(state.iter().map(String::as_str)).chain([action]);
        let row = row.chain(self.has_also.then_some(also));
        self.csv
            .write_record(row.chain(self.has_allowed.then_some(allowed)).chain([id]))
            .map_err(io_error)
    }

    fn write_header(mut self) -> io::Result<()> {
        let parts = [Part::Role, Part::Robot, Part::Action, Part::Also, Part::Allowed, Part::Id]
            .map(Part::name);
        let headings = self.features.iter().map(|name| escape(&heading(name)).into_owned());
        self.write_row(parts, headings.collect())?;
        self.csv.flush()
    }

    fn write_lessons(mut self, task: &Task, lessons: &[Lesson]) -> io::Result<()> {
        for lesson in lessons {
            let role = role_of(lesson, task)?;
            let cell = |name: &&String| match lesson.state.0.get(*name) {
                Some(Reading::Null) if self.has_several_roles => {
                    let feature = role.features.iter().find(|feature| feature.name == **name);
                    feature.map_or("", spelled_null).to_owned()
                }
                Some(Reading::Null) | None => String::new(),
                Some(Reading::Bool(flag)) => flag.to_string(),
                Some(Reading::Number(number)) => shortest(*number),
                Some(Reading::Array(numbers)) => serde_json::json!(numbers).to_string(),
                Some(Reading::Text(text)) => escape(text).into_owned(),
            };
            let robot = lesson.robot.as_deref().map(escape_free).unwrap_or_default();
            let allowed = lesson.allowed.as_deref().map(action_list::join);
            let allowed = allowed.as_deref().map(escape).unwrap_or_default();
            let also = (!lesson.also.is_empty()).then(|| action_list::join(&lesson.also));
            let also = also.as_deref().map(escape).unwrap_or_default();
            let (role, action) = (escape(&role.name), escape(&lesson.action));
            let state = self.features.iter().map(cell).collect();
            let id = lesson.id.map(|id| id.to_string()).unwrap_or_default();
            self.write_row([&role, &robot, &action, &also, &allowed, &id], state)?;
        }
        self.csv.flush()
    }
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

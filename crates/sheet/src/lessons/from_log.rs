//! Tells a robot's log from a lesson file, and makes a lesson of each of its rows.

use serde_json::Value;
use tutela_core::task::Feature;

use super::LessonFile;
use super::escape::unescape;
use super::headings::{Field, Headings, Part};
use super::roles::{Parts, Roles};
use crate::encoding::lines;
use crate::spelling::json;
use crate::{Error, Log, LogOptions, Problem, Sheet};

pub(super) fn read(
    roles: &Roles<'_>,
    files: &[(Option<u32>, String)],
    options: &LogOptions,
) -> Result<LessonFile, Error> {
    let names = &roles.all[roles.or_default(None)?];
    let Log { rows, lines, notes } = Log::parse_for(names.role, files, options)?;
    let mut file = LessonFile { notes, ..LessonFile::default() };
    for ((state, action), line) in rows.into_iter().zip(lines) {
        let action = action.ok_or_else(|| line.error(Problem::EmptyAction))?.index();
        let parts = Parts { state: &state, action, also: Vec::new(), allowed: None, robot: None };
        file.push(names.lesson(parts).map_err(|(_, problem)| line.error(problem))?, line);
    }
    Ok(file)
}

/// Whether the first line is neither a lesson, with its `state` object, nor a rule.
pub(super) fn is_json_log(text: &str) -> bool {
    let first = lines(text).next().map(|(_, line)| serde_json::from_str(&json::strict(line)));
    let Some(Ok(Value::Object(line))) = first else { return false };
    !line.get("state").is_some_and(Value::is_object) && !line.contains_key("when")
}

/// Whether a table has none of the columns that only lessons have, and is in a form that only logs
/// may have: with no column `action`, with readings on rows of their own, or with numbered columns.
pub(super) fn is_table_log(
    sheet: Result<&Sheet, &Error>,
    roles: &Roles<'_>,
    headings: &Headings<'_>,
) -> bool {
    let Ok(role) = roles.or_default(None).map(|index| roles.all[index].role) else { return false };
    let Ok(sheet) = sheet else { return true };
    let cells = sheet.header().into_iter().flat_map(|header| header.cells());
    let fields = Vec::from_iter(cells.map(|cell| headings.find(unescape(cell).exact()).ok()?));
    let column = |field: Field<'_>| fields.iter().position(|found| *found == Some(field));
    let of_lessons = [Part::Role, Part::Robot, Part::Also, Part::Allowed];
    let is_spread = |feature: &Feature| {
        (feature.kind.is_array() || feature.name.ends_with(']'))
            && column(Field::Feature(&feature.name)).is_none()
    };
    of_lessons.into_iter().all(|part| column(Field::Part(part)).is_none())
        && column(Field::Part(Part::Action))
            .is_none_or(|action| sheet.is_sparse(&[action]) || role.features.iter().any(is_spread))
}

//! Reads lessons and rules from JSON Lines.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use tutela_core::rules::{Meaning, Rule};
use tutela_core::task::Packed;
use tutela_core::{Lesson, Reading, Shown, State};
use uuid::Uuid;

use super::LessonFile;
use super::roles::{Parts, RoleNames, Roles};
use super::rules::FileRule;
use crate::encoding::lines;
use crate::error::{json_problem, printable, quote};
use crate::spelling::json;
use crate::{Error, Line, Note, Problem};

/// A lesson as it is written. The list of lessons adds the fields that are ignored.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a lesson object")]
struct JsonLesson {
    id: Option<Uuid>,
    role: Option<String>,
    robot: Option<String>,
    state: Entries,
    action: String,
    also: Option<Vec<String>>,
    allowed: Option<Vec<String>>,
    context: Option<String>,
    picture: Option<JsonPicture>,
    #[serde(rename = "replaces")]
    _replaces: Option<IgnoredAny>,
    #[serde(rename = "question")]
    _question: Option<IgnoredAny>,
    #[serde(rename = "revision")]
    _revision: Option<IgnoredAny>,
    #[serde(rename = "teacher")]
    _teacher: Option<IgnoredAny>,
    #[serde(rename = "at")]
    _at: Option<IgnoredAny>,
    #[serde(rename = "chose")]
    _chose: Option<IgnoredAny>,
    #[serde(rename = "import")]
    _import: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a PNG or JPEG file in base64")]
enum JsonPicture {
    File(String),
    /// The list of lessons says only that there is one.
    Listed(#[expect(dead_code, reason = "only its type matters")] bool),
}

impl JsonLesson {
    fn shown(&self) -> Result<Shown, Error> {
        let picture = match &self.picture {
            Some(JsonPicture::File(text)) => Some(text.as_str()),
            Some(JsonPicture::Listed(_)) | None => None,
        };
        Ok(Shown::parse(self.context.clone(), picture)
            .map_err(|misfit| Problem::Misfit(misfit.0))?)
    }
}

/// A line that is meant as a rule.
#[derive(Deserialize)]
struct HasConditions {
    #[serde(rename = "when")]
    _when: IgnoredAny,
}

/// The roles and features, by index, for which `before` was used.
type Assumed = BTreeSet<(usize, usize)>;

pub(super) fn read(
    roles: &Roles<'_>,
    text: &str,
    file_number: Option<u32>,
    report: &mut dyn FnMut(usize, usize),
) -> Result<LessonFile, Error> {
    let total = lines(text).count();
    let (mut file, mut assumed) = (LessonFile::default(), Assumed::new());
    report(0, total);
    for (number, text) in lines(text) {
        let text = &*json::strict(text);
        let place = Line { file: file_number, number };
        let on_line = |error| Error { line: Some(number), ..error };
        match parse::<JsonLesson>(text) {
            Ok(line) => {
                let shown = line.shown().map_err(on_line)?;
                if !shown.is_empty() {
                    file.shown.insert(file.lessons.len(), shown);
                }
                file.push(lesson(line, roles, &mut assumed).map_err(on_line)?, place);
            }
            Err(_) if parse::<HasConditions>(text).is_ok() => {
                let rule = rule(text, roles).map_err(on_line)?;
                file.rules.push(FileRule { rule, after: file.lessons.len(), line: place });
            }
            Err(error) => return Err(on_line(error)),
        }
        report(file.lessons.len() + file.rules.len(), total);
    }
    let roles = &roles.task.roles;
    let note = |(role, at): (usize, usize)| Note::before(&roles[role], &roles[role].features[at]);
    file.notes = assumed.into_iter().map(note).collect();
    Ok(file)
}

fn rule(text: &str, roles: &Roles<'_>) -> Result<Rule, Error> {
    let line: Rule = parse(text)?;
    let named = line.role.as_ref().map(|name| roles.names.require(name)).transpose();
    let index = named.and_then(|named| roles.or_default(named)).map_err(at("role"))?;
    let role = Some(roles.all[index].role.name.clone());
    let rule = Rule { id: line.id, role, before: line.before, ..line.content() };
    Meaning::new(&rule, roles.task).map_err(|misfit| Problem::Misfit(printable(&misfit.0)))?;
    Ok(rule)
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    if !text.starts_with('{') || text == "{" {
        return Err(Problem::NotJsonLines.into());
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let line = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let path = error.path().to_string();
        match path.as_str() {
            "." | "?" => json_problem(error.inner()).into(),
            path => at(path)(json_problem(error.inner())),
        }
    })?;
    json.end().map_err(|error| json_problem(&error))?;
    Ok(line)
}

fn at(field: &str) -> impl Fn(Problem) -> Error {
    move |problem| Error { place: Some(format!("field {}", quote(field))), ..problem.into() }
}

fn lesson(line: JsonLesson, roles: &Roles<'_>, assumed: &mut Assumed) -> Result<Lesson, Error> {
    let named = line.role.map(|name| roles.names.require(&name)).transpose();
    let index = named.and_then(|named| roles.or_default(named)).map_err(at("role"))?;
    let names = &roles.all[index];
    let state = state(&line.state, names, assumed)?;
    let action = names.actions.require(&line.action).map_err(at("action"))?;
    let find_all =
        |list: Vec<String>| list.iter().map(|name| names.actions.require(name)).collect();
    let allowed = line.allowed.map(find_all).transpose().map_err(at("allowed"))?;
    let also = line.also.map(find_all).transpose().map_err(at("also"))?.unwrap_or_default();
    let parts = Parts { state: &state, action, also, allowed, robot: line.robot.as_deref() };
    let lesson = names.lesson(parts).map_err(|(part, problem)| at(part.name())(problem))?;
    Ok(Lesson { id: line.id, ..lesson })
}

fn state(entries: &Entries, names: &RoleNames<'_>, assumed: &mut Assumed) -> Result<State, Error> {
    let mut values = vec![None; names.parsers.len()];
    for (name, reading) in &entries.0 {
        let refuse = |problem| at(&format!("state.{name}"))(problem);
        let index = names.features.require(name).map_err(refuse)?;
        let Some(parser) = names.parsers.get(index) else { continue };
        if values[index].replace(parser.reading(reading).map_err(refuse)?).is_some() {
            return Err(refuse(Problem::RepeatedFeature));
        }
    }
    let features = names.role.features.iter().zip(values).enumerate();
    let complete = features.map(|(index, (feature, value))| {
        if value.is_none() {
            assumed.insert((names.role.id.index(), index));
        }
        let absent = || at("state")(Problem::AbsentFeature(quote(&feature.name)));
        value
            .or_else(|| feature.before.map(|before| feature.kind.single(before)))
            .ok_or_else(absent)
    });
    Ok(complete.collect::<Result<Packed, _>>()?.0)
}

/// A state's entries in order. A map would keep only the last of two with one name.
struct Entries(Vec<(String, Reading)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a value for each feature")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

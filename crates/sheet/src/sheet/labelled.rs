//! Logs in which each line names its own values: JSON Lines, and Arduino's `name:value`.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::Sheet;
use super::records::Record;
use super::serial::{self, SAMPLE_LINES};
use crate::encoding::lines;
use crate::error::{json_problem, quote};
use crate::spelling::{DecimalMark, json};
use crate::{Error, Line, MAX_COLUMNS, MAX_LABELLED_CELLS, MAX_ROWS, Note, Problem};

type Labels = Vec<(String, String)>;

/// The sheet, if the text is such a log. Its columns are the names, in their first order.
pub(super) fn read(text: &str) -> Result<Option<Sheet>, Error> {
    if json::is_lines(text) {
        return sheet(lines(text), json_labels).map(Some);
    }
    let sample = Vec::from_iter(lines(text).take(SAMPLE_LINES).map(|(_, line)| line));
    let ends_message =
        |pair: &&[&str]| pair[1] == "---" && (pair[0].contains(": ") || pair[0].starts_with("- "));
    if sample.windows(2).filter(ends_message).count() > 1 {
        let (format, way) =
            ("YAML, such as `ros2 topic echo` prints", "record with `--csv`, or record a bag");
        return Err(Problem::Foreign { format, way }.into());
    }
    if !serial::is_labelled(text) {
        return Ok(None);
    }
    let sample = Vec::from_iter(
        serial::filled_lines(text).take(SAMPLE_LINES).map(|(_, line)| serial::labels(line)),
    );
    let lower = &sample[sample.len() / 2..];
    // A board greets when it starts, and a monitor may begin in the middle of a line.
    let names = IndexSet::<_>::from_iter(lower.iter().flatten().flatten().map(|(name, _)| name));
    let is_data = |labels: &Labels| labels.iter().all(|(name, _)| names.contains(name));
    let skipped = sample.iter().position(|labels| labels.as_ref().is_some_and(is_data));
    let skipped = skipped.unwrap_or(0);
    let labels = |line: &str| serial::labels(line).ok_or_else(|| Problem::NotLabelled(quote(line)));
    let mut sheet = sheet(serial::filled_lines(text).skip(skipped), labels)?;
    sheet.notes.extend((skipped > 0).then_some(Note::FirstLines(skipped)));
    Ok(Some(sheet))
}

fn sheet<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    labels: impl Fn(&str) -> Result<Labels, Problem>,
) -> Result<Sheet, Error> {
    let (mut names, mut rows) = (IndexSet::new(), Vec::new());
    for (number, text) in lines {
        let line = Line { file: None, number };
        let mut cells = Vec::new();
        for (name, value) in labels(text).map_err(|problem| line.error(problem))? {
            let (column, _) = names.insert_full(name);
            cells.resize(cells.len().max(column + 1), None);
            if cells[column].replace(value).is_some() {
                return Err(line.error(Problem::RepeatedName(quote(&names[column]))));
            }
        }
        rows.push(Record::new(line, cells.into_iter().map(Option::unwrap_or_default).collect()));
        if names.len() > MAX_COLUMNS {
            return Err(line.error(Problem::TooManyColumns));
        } else if rows.len() > MAX_ROWS {
            return Err(Problem::TooManyRows.into());
        } else if rows.len() * names.len() > MAX_LABELLED_CELLS {
            return Err(Problem::TooManyCells.into());
        }
    }
    let header = Record::new(rows.first().ok_or(Problem::NoRows)?.line, names.iter().collect());
    let (width, mark) = (names.len(), DecimalMark::Point);
    Ok(Sheet { header: Some(header), rows, width, mark, usual_mark: mark, notes: Vec::new() })
}

fn json_labels(line: &str) -> Result<Labels, Problem> {
    if !line.starts_with('{') || line == "{" {
        return Err(Problem::NotJsonLines);
    }
    let object = serde_json::from_str(&json::strict(line)).map_err(|error| json_problem(&error))?;
    let mut labels = Vec::new();
    flatten("", object, &mut labels);
    Ok(labels)
}

/// A nested value is named by its path, but a lesson's `state` holds the features themselves.
fn flatten(path: &str, object: Map<String, Value>, labels: &mut Labels) {
    for (key, value) in object {
        let name = format!("{path}{key}");
        match value {
            Value::Object(inner) if name == "state" => flatten("", inner, labels),
            Value::Object(inner) => flatten(&format!("{name}."), inner, labels),
            Value::String(text) => labels.push((name, text)),
            other => labels.push((name, other.to_string())),
        }
    }
}

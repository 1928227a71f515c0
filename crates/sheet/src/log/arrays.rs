//! Recognises the scans and vectors of a log that has no task.

use std::collections::BTreeMap;

use super::columns::Columns;
use super::judge::Judged;
use super::runs::Run;
use super::source::Source;
use super::task_file::Inferred;
use crate::column_type::{ColumnType, Extent, Neighbours};
use crate::names::{fold, tidy};

const SCAN_WORDS: [&str; 8] = ["range", "scan", "lidar", "laser", "beam", "sonar", "dist", "ray"];
const VECTOR_WORDS: [&str; 3] = ["emb", "vec", "latent"];
/// Fewer numbered columns are as many sensors, whatever their name.
const SHORTEST_RUN: usize = 8;
/// So many numbers can be told for a scan by their values alone, and are too many to read singly.
const LONG: usize = 32;

pub(super) struct Array {
    pub name: String,
    pub source: Source,
    pub kind: Inferred,
}

/// Each array, under the position of its first column.
pub(super) fn find(columns: &Columns, judged: &Judged<'_>) -> BTreeMap<usize, Array> {
    let cells = judged.iter().filter_map(|(&column, (_, verdict))| match verdict {
        ColumnType::Array(length) => in_cell(columns, column, *length, judged),
        _ => None,
    });
    let named = Run::all(columns).into_iter().filter_map(|run| in_run(&run, judged));
    let nameless = columns.header_line().is_none().then(|| without_header(judged)).flatten();
    cells.chain(named).chain(nameless).map(|array| (array.source.columns()[0], array)).collect()
}

fn in_cell(columns: &Columns, column: usize, length: usize, judged: &Judged<'_>) -> Option<Array> {
    let name = columns.name(column);
    let vector = (length >= LONG).then_some(Inferred::Vector(length));
    let scan = scan(&name, &[column], length, None, judged);
    let kind = scan.filter(|_| !has_word(&name, &VECTOR_WORDS)).or(vector)?;
    Some(Array { name, source: Source::Cell(column), kind })
}

fn in_run(run: &Run, judged: &Judged<'_>) -> Option<Array> {
    let length = run.columns.len();
    let are_numbers = run.columns.iter().all(|column| judged[column].0.is_numeric());
    if length < SHORTEST_RUN || !are_numbers {
        return None;
    }
    let vector = has_word(&run.stem, &VECTOR_WORDS).then_some(Inferred::Vector(length));
    let kind = vector.or_else(|| scan(&run.stem, &run.columns, length, run.degrees(), judged))?;
    let name = if run.stem.is_empty() { "scan".into() } else { tidy(&run.stem) };
    Some(Array { name, source: Source::Run(run.columns.clone()), kind })
}

/// The longest stretch of distances, less the columns at its ends that are unlike their neighbours
/// or never change, such as a speed or a `range_max` beside the beams.
fn without_header(judged: &Judged<'_>) -> Option<Array> {
    let all = Vec::from_iter(judged.keys().copied());
    let survey = |column: &usize| &judged[column].0;
    let stretches =
        all.split(|column| !survey(column).is_numeric() || !is_distance(survey(column).extent));
    let stretch = stretches.max_by_key(|stretch| stretch.len())?;
    let are_beams = |two: &[usize]| {
        survey(&two[1]).neighbours.are_alike()
            && !two.iter().any(|c| survey(c).extent.is_constant())
    };
    let first = stretch.windows(2).position(are_beams)?;
    let beams = &stretch[first..stretch.windows(2).rposition(are_beams)? + 2];
    let kind = scan("", beams, beams.len(), None, judged)?;
    Some(Array { name: "scan".into(), source: Source::Run(beams.to_vec()), kind })
}

/// A scan, if these are distances whose name, angles or values say so.
fn scan(
    name: &str,
    columns: &[usize],
    beams: usize,
    degrees: Option<(f64, f64)>,
    judged: &Judged<'_>,
) -> Option<Inferred> {
    let surveys = columns.iter().map(|column| &judged[column].0);
    let extent = surveys.clone().map(|survey| survey.extent).reduce(Extent::union)?;
    let neighbours = surveys.map(|survey| survey.neighbours).reduce(Neighbours::union)?;
    // Flags and one-hot codes are mostly zeros, and so alike too.
    let looks_so = beams >= LONG && neighbours.are_alike() && extent.finite != Some((0.0, 1.0));
    let is_named = has_word(name, &SCAN_WORDS) || degrees.is_some();
    let is_scan = is_named || looks_so && !extent.is_constant();
    (is_scan && beams > 1 && is_distance(extent)).then_some(Inferred::Scan {
        beams,
        degrees,
        extent,
    })
}

/// Some drivers write -1 for a beam that gave no reading.
fn is_distance(extent: Extent) -> bool {
    extent.finite.is_none_or(|(least, _)| least >= 0.0 || least == -1.0)
}

/// Whether the last part of a path such as `/scan/ranges` has a word that starts like one of these.
fn has_word(name: &str, starts: &[&str]) -> bool {
    let name = fold(name.rsplit(['/', '.']).next().unwrap_or(name));
    let mut words = name.split(|sign: char| !sign.is_alphabetic());
    words.any(|word| starts.iter().any(|start| word.starts_with(start)))
}

//! Lesson files, in both directions.

mod allowed_actions;
mod escape;
mod headings;
mod layout;
mod read_csv;
mod read_json;
mod roles;
mod write;

use std::io::Read;
use std::str::FromStr;

use tutela_core::Lesson;
use tutela_core::task::Task;

use crate::encoding::decode;
use crate::{Error, Note};
use roles::Roles;
pub use write::{LessonWriter, write_lessons};

/// How often progress is reported.
const ROWS_PER_REPORT: usize = 1024;

/// How a lesson file is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A row for each lesson, and a column for each feature.
    Csv,
    /// A line for each lesson, with the object that the HTTP API takes.
    Jsonl,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word.to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "jsonl" => Ok(Self::Jsonl),
            _ => Err("expected csv or jsonl"),
        }
    }
}

impl Format {
    /// A CSV file's title may start with a bracket too, but hardly with these.
    fn of(text: &str) -> Self {
        let mut signs = text.chars().filter(|sign| !sign.is_whitespace());
        match (signs.next(), signs.next()) {
            (Some('{'), _) | (Some('['), Some('{')) | (None, _) => Self::Jsonl,
            _ => Self::Csv,
        }
    }
}

/// How far a reading has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The rows that have been read.
    pub done: usize,
    /// The rows of the file.
    pub total: usize,
}

/// A file's lessons. Each fits the task, and is spelled as the task spells its names.
#[derive(Debug, Clone, Default)]
pub struct LessonFile {
    /// In the file's order.
    pub lessons: Vec<Lesson>,
    /// For each lesson, its line of the file, from 1.
    pub lines: Vec<usize>,
    /// What was left out or assumed, for the user to see.
    pub notes: Vec<Note>,
}

impl LessonFile {
    /// Reads all of a file's lessons, or says what is wrong with the first that does not fit.
    ///
    /// Without a `format`, the content decides. `role` is for lessons that name none.
    pub fn read(
        task: &Task,
        reader: impl Read,
        format: Option<Format>,
        role: Option<&str>,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Self, Error> {
        let roles = Roles::new(task, role)?;
        let text = decode(reader)?;
        let mut report = |done: usize, total| {
            if done.is_multiple_of(ROWS_PER_REPORT) || done == total {
                on_progress(Progress { done, total });
            }
        };
        match format.unwrap_or_else(|| Format::of(&text)) {
            Format::Csv => read_csv::read(&roles, text, &mut report),
            Format::Jsonl => read_json::read(&roles, &text, &mut report),
        }
    }

    fn push(&mut self, lesson: Lesson, line: usize) {
        self.lessons.push(lesson);
        self.lines.push(line);
    }
}

//! Lesson files, in both directions.

mod action_list;
mod escape;
mod file;
mod format;
mod headings;
mod layout;
mod read_csv;
mod read_json;
mod roles;
mod rules;
mod write;

use std::io::Read;

use tutela_core::task::Task;

use crate::encoding::decode;
use crate::{Error, Note};
pub use file::LessonFile;
pub use format::Format;
use roles::Roles;
pub use rules::{FileRule, RuleWriter};
pub use write::{LessonWriter, PictureSource, write_lessons};

/// How often progress is reported.
const ROWS_PER_REPORT: usize = 1024;

/// How far a reading has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The rows that have been read.
    pub done: usize,
    /// The rows of the file.
    pub total: usize,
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
        let mut file = match format.unwrap_or_else(|| Format::of(&text)) {
            Format::Csv => read_csv::read(&roles, text, &mut report),
            Format::Jsonl => read_json::read(&roles, &text, &mut report),
        }?;
        if let Some(role) = roles.default_name() {
            let lessons = file.lessons.iter().map(|lesson| &lesson.role);
            let named = lessons.chain(file.rules.iter().map(|line| &line.rule.role)).flatten();
            let count = named.filter(|named| *named != role).count();
            file.notes.extend((count > 0).then(|| Note::OtherRole { role: role.into(), count }));
        }
        Ok(file)
    }
}

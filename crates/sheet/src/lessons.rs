//! Lesson files, in both directions.

mod action_list;
mod escape;
mod file;
mod format;
mod from_log;
mod headings;
mod layout;
mod read_csv;
mod read_json;
mod roles;
mod rules;
mod write;

use std::io::Read;

use tutela_core::task::Task;

use crate::encoding::decode_all;
use crate::sheet::is_labelled;
use crate::spelling::json;
use crate::{Error, LogOptions, Sheet};
pub use file::LessonFile;
pub use format::Format;
use headings::Headings;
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

/// How to read the files of an import.
#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// Without it, the content decides.
    pub format: Option<Format>,
    /// The role of lessons that name none.
    pub role: Option<String>,
    /// Which columns mean what. With an `action`, the files are a log.
    pub columns: LogOptions,
}

impl LessonFile {
    /// Reads all the lessons of some lesson files or of a log, or says what is wrong with the first
    /// that does not fit. The first file says which of the two they are.
    pub fn read(
        task: &Task,
        files: impl IntoIterator<Item = impl Read>,
        options: &ImportOptions,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Self, Error> {
        let roles = Roles::new(task, options.role.as_deref())?;
        let headings = Headings::new(task);
        let files = decode_all(files)?;
        let mut report = |done: usize, total| {
            if done.is_multiple_of(ROWS_PER_REPORT) || done == total {
                on_progress(Progress { done, total });
            }
        };
        let LogOptions { action, ignore, .. } = &options.columns;
        let read_log = || from_log::read(&roles, &files, &options.columns);
        if !action.is_empty() {
            return read_log();
        }
        let mut all = Self::default();
        for (at, (file, text)) in files.iter().enumerate() {
            let seems_json = || json::is_lines(text) || text.trim().is_empty();
            let read = if options.format.map_or_else(seems_json, |format| format == Format::Jsonl) {
                if at == 0 && (!ignore.is_empty() || from_log::is_json_log(text)) {
                    return read_log();
                }
                read_json::read(&roles, text, *file, &mut report)
            } else {
                let sheet = Sheet::with_header(text, &headings.as_written());
                if at == 0
                    && (is_labelled(text)
                        || from_log::is_table_log(sheet.as_ref(), &roles, &headings))
                {
                    return read_log();
                }
                let sheet = sheet.map_err(Error::in_file(*file))?.in_file(*file);
                read_csv::read(&roles, &headings, sheet, ignore, &mut report)
            };
            all.append(read.map_err(Error::in_file(*file))?);
        }
        all.note_other_roles(roles.default_name());
        Ok(all)
    }
}

//! Reads logs and lesson files as people save or type them.
//!
//! Every file first becomes a sheet: a table whose separator, header and decimal mark are found. A
//! [`Log`] is a sheet of a robot's states and actions, with its task inferred or given. A
//! [`LessonFile`] is what [`write_lessons`] exports, as CSV or JSON Lines, or a log's rows.
//!
//! ```
//! use tutela_core::task::Kind;
//! use tutela_core::ActionId;
//! use tutela_sheet::{Log, LogOptions};
//!
//! let file = "Morning run\n\nfront;bump;Action\n1,5;no;go\n0,25;YES;stop\n";
//! let (task, log) = Log::read([file.as_bytes()], &LogOptions::default())?;
//! assert_eq!(task.roles[0].features[1].kind, Kind::Bool);
//! let (state, action) = &log.rows[1];
//! assert_eq!(state[..], [0.25.into(), true.into()]);
//! assert_eq!(*action, Some(ActionId(1)));
//! # Ok::<(), tutela_sheet::Error>(())
//! ```

mod column_type;
mod encoding;
mod error;
mod lessons;
mod log;
mod names;
mod note;
mod parser;
mod sheet;
mod spelling;

pub use error::{Error, Line, Problem};
pub use lessons::{
    FileRule, Format, ImportOptions, LessonFile, LessonWriter, PictureSource, Progress, RuleWriter,
    write_lessons,
};
pub use log::{Log, LogOptions};
use names::Names;
pub use note::{Note, Reason};
use sheet::{Cell, Row, Sheet};

/// The most columns that a sheet may have, as in the common spreadsheet programs.
pub const MAX_COLUMNS: usize = 16_384;
/// The most rows of a log or a table of lessons.
pub const MAX_ROWS: usize = 10_000_000;
/// The most lines times names of a log whose lines name their values, since each line takes room
/// for every name.
pub const MAX_LABELLED_CELLS: usize = 100_000_000;
/// The largest log or lesson file.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

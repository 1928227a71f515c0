//! Reads CSV files as people save or type them.
//!
//! A [`Sheet`] is any table: it finds the separator, the header and the decimal mark. A [`Log`] is
//! a sheet of a robot's states and actions, with its features inferred or taken from a task.
//!
//! ```
//! use tutela_sheet::{Kind, Log, LogOptions};
//!
//! let file = "Morning run\n\nfront;bump;Action\n1,5;no;go\n0,25;YES;stop\n";
//! let log = Log::read(file.as_bytes(), &LogOptions::default())?;
//! assert_eq!(log.features()[1].kind, Kind::Bool);
//! assert_eq!(log.row(1).values, [0.25, 1.0]);
//! assert_eq!(log.actions()[log.row(1).action], "stop");
//! # Ok::<(), tutela_sheet::Error>(())
//! ```

mod error;
mod log;
mod names;
mod sheet;
mod spelling;

pub use error::{Error, Problem};
pub use log::{Feature, Kind, LeftOut, Log, LogOptions, LogRow, LogTask, Reason};
pub use names::Names;
pub use sheet::{Cell, Row, Sheet};

/// The most features that a log may have.
pub const MAX_FEATURES: usize = 1024;
/// The most actions that a log may have.
pub const MAX_ACTIONS: usize = 1024;
/// The most values that an inferred choice may have.
pub const MAX_CHOICES: usize = 1024;
/// The most columns that a sheet may have, as in the common spreadsheet programs.
pub const MAX_COLUMNS: usize = 16_384;
/// The longest name of a feature, an action or a choice's value.
pub const MAX_NAME_BYTES: usize = 256;

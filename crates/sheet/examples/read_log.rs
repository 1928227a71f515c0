//! Prints what is read from a log: its task, then its rows.

use std::error::Error;
use std::io::{BufWriter, Write, stdin, stdout};

use tutela_sheet::{Log, LogOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let log = Log::read(stdin(), &LogOptions::default()).map_err(|error| error.to_string())?;
    log.left_out().iter().for_each(|column| eprintln!("{column}"));
    let mut out = BufWriter::new(stdout());
    writeln!(out, "{}", log.task_toml("log"))?;
    for row in log.rows() {
        writeln!(out, "{:?} {}", row.values, log.actions()[row.action])?;
    }
    Ok(out.flush()?)
}

//! Prints what is read from the log on stdin: its task, then its rows.
//!
//! With a task file as the argument, the log is read for that task's first role.

use std::error::Error;
use std::io::{BufWriter, Write, stdin, stdout};
use std::{env, fs};

use tutela_core::task::Task;
use tutela_sheet::{Log, LogOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let options = LogOptions::default();
    let read = match env::args().nth(1) {
        Some(path) => {
            let task: Task = fs::read_to_string(path)?.parse()?;
            Log::read_for(&task.roles[0], [stdin()], &options).map(|log| (task, log))
        }
        None => Log::read([stdin()], &options),
    };
    let (task, log) = read.map_err(|error| error.to_string())?;
    log.notes.iter().for_each(|note| eprintln!("{note}"));
    let (role, mut out) = (&task.roles[0], BufWriter::new(stdout()));
    writeln!(out, "{}", task.source)?;
    for (state, action) in &log.rows {
        let action = action.map_or("", |action| &role.action(action).name);
        writeln!(out, "{} {action}", serde_json::to_string(&role.readings(state))?)?;
    }
    Ok(out.flush()?)
}

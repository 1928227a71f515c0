//! Reads the lesson file on stdin and writes it again: `convert_lessons TASK csv|jsonl`.

use std::error::Error;
use std::io::{stdin, stdout};
use std::{env, fs};

use tutela_core::task::Task;
use tutela_sheet::{ImportOptions, LessonFile, write_lessons};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().collect();
    let [_, task, format] = arguments.as_slice() else {
        return Err("usage: convert_lessons TASK csv|jsonl".into());
    };
    let task: Task = fs::read_to_string(task)?.parse()?;
    let file = LessonFile::read(&task, [stdin()], &ImportOptions::default(), |_| ())
        .map_err(|e| e.to_string())?;
    file.notes.iter().for_each(|note| eprintln!("{note}"));
    Ok(write_lessons(&task, &file.lessons, format.parse()?, stdout())?)
}

//! A lesson file is refused with a message, or else its lessons survive export and import.

#![no_main]

use std::sync::LazyLock;

use tutela_core::task::Task;
use tutela_sheet::{Format, ImportOptions, LessonFile, write_lessons};

static TASK: LazyLock<Task> = LazyLock::new(|| tutela_fuzz::TASK.parse().unwrap());

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let read = |file: &[u8]| LessonFile::read(&TASK, [file], &ImportOptions::default(), |_| ());
    let meanings = |file: &LessonFile| {
        Vec::from_iter(file.lessons.iter().map(|lesson| lesson.meaning(&TASK).unwrap()))
    };
    match read(file) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(file) => {
            for format in [Format::Csv, Format::Jsonl] {
                let mut exported = Vec::new();
                write_lessons(&TASK, &file.lessons, format, &mut exported).unwrap();
                assert_eq!(meanings(&read(&exported).unwrap()), meanings(&file));
            }
        }
    }
});

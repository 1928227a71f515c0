//! A log is refused with a message, or else each row fits its task.

#![no_main]

use std::sync::LazyLock;

use tutela_core::task::{Role, Task};
use tutela_sheet::{Error, Log, LogOptions};

static TASK: LazyLock<Task> = LazyLock::new(|| tutela_fuzz::TASK.parse().unwrap());

fn check(role: &Role, log: &Log) {
    assert!(!log.rows.is_empty());
    for (state, action) in &log.rows {
        assert!(role.features.iter().zip(state).all(|(it, value)| it.kind.admits(*value)));
        assert!(state.len() >= role.observed);
        assert!(action.is_some_and(|action| action.index() < role.actions.len()));
    }
    log.notes.iter().for_each(|note| assert!(!note.to_string().is_empty()));
}

fn explain(error: Error) {
    assert!(!error.to_string().is_empty());
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let (options, role) = (LogOptions::default(), &TASK.roles[0]);
    Log::read([file], &options).map_or_else(explain, |(task, log)| check(&task.roles[0], &log));
    Log::read_for(role, [file], &options).map_or_else(explain, |log| check(role, &log));
});

//! A mistake in a task file is named with its line and cause.

use tutela_core::task::{Learner, Task};

use crate::rig::task;

#[test]
fn an_error_names_its_line_and_cause() {
    // Settings are on line 5, and features on line 7.
    let cases = [
        ("lerner = 'table'", "x = 'bool'", 5, "did you mean `learner`?"),
        ("learner = 'forrest'", "x = 'bool'", 5, "did you mean `forest`?"),
        ("sure_above = 80", "x = 'bool'", 5, "must be from 0 to 1"),
        ("checks = '0.1'", "x = 'bool'", 5, "without quotes"),
        ("ask_after_failures = 0", "x = 'bool'", 5, "must be from 1"),
        ("shares = ['y']", "x = 'bool'", 5, "unknown observed feature `y`"),
        ("shares = ['x', 'x']", "x = 'bool'", 5, "listed twice"),
        ("hears.y = { role = 'r', feature = 'x' }", "x = 'bool'", 5, "neither shares `x`"),
        ("hears.y = { role = 'q', feature = 'x' }", "x = 'bool'", 5, "unknown role `q`"),
        ("messages.left = { x = true }", "x = 'bool'", 5, "an action already"),
        ("messages.tell = { x = 1 }", "x = 'bool'", 5, "expected true or false"),
        ("help.lfet = 'Go'", "x = 'bool'", 5, "did you mean `left`?"),
        ("retired = ['x']", "x = 'bool'", 5, "is retired"),
        ("learner = 'q'", "x = 'number'", 5, "needs discrete features"),
        ("", "x = 'boolean'", 7, "did you mean `bool`?"),
        ("", "x = bool", 7, "not valid TOML"),
        ("", "x = 'choice'", 7, "lists its values"),
        ("", "x = { type = 'number', min = 2, max = 1 }", 7, "is above `max`"),
        ("", "x = { type = 'number', tolerance = -1 }", 7, "cannot be negative"),
        ("", "x = { type = 'number', max = nan }", 7, "finite"),
        ("", "\"x\\n\" = 'bool'", 7, "control character"),
        ("", "x = 'bool'\nx = 'bool'", 8, "duplicate"),
        ("", "", 2, "at least one feature"),
    ];
    for (settings, observes, line, cause) in cases {
        let error = task(settings, observes).parse::<Task>().unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_file_saved_on_windows_is_the_same_task() {
    let source = task("", "x = 'number'\nred = 'bool'");
    let saved: Task = format!("\u{feff}{}", source.replace('\n', "\r\n")).parse().unwrap();
    assert!(saved.same_task_version(&source.parse().unwrap()));
}

#[test]
fn the_learner_is_a_table_unless_a_feature_is_a_number() {
    let learner = |observes| task("", observes).parse::<Task>().unwrap().roles[0].learner;
    assert_eq!(learner("x = 'bool'"), Learner::Table);
    assert_eq!(learner("x = 'bool'\ny = 'number'"), Learner::Forest);
}

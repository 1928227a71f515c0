//! What a robot does between a lesson and the fit that has it.

use serde_json::json;
use tutela_core::log::Change;

use crate::rig::Reply::Waits;
use crate::rig::{Host, Log, Reply, does, task};

/// A forest that goes left near 2 and right near 12, and its host.
fn fitted() -> (Log, Host) {
    let mut log = Log::new(&task("", "x = 'number'"));
    log.teach_two_sides(&json!({}));
    let host = log.host();
    (log, host)
}

fn at(host: &mut Host, robot: &str, x: f64) -> Reply {
    host.line(json!({"robot": robot, "state": {"x": x}}))
}

fn set_paused(log: &mut Log, robot: Option<&str>, paused: bool) {
    log.write(Change::Pause { robot: robot.map(Into::into), paused });
}

#[test]
fn a_resume_never_overtakes_what_was_taught_before_it() {
    for scope in [None, Some("r1")] {
        let (mut log, mut host) = fitted();
        set_paused(&mut log, scope, true);
        log.teach(json!({"x": 15}), "right");
        host.learn(&log);
        let too_early = host.host_state.next_fit().unwrap();
        log.record(json!({"state": {"x": 1.5}, "action": "right"}));
        set_paused(&mut log, scope, false);
        host.learn(&log);
        assert_eq!(at(&mut host, "r1", 1.6), Waits);
        assert_eq!(at(&mut host, "r1", 1.5), does("right"));
        assert_eq!(at(&mut host, "r2", 12.5), if scope.is_some() { does("right") } else { Waits });
        host.host_state.install(too_early.run());
        assert_eq!(at(&mut host, "r1", 12.5), Waits);
        host.fit();
        assert_eq!(at(&mut host, "r1", 12.5), does("right"));
    }
}

#[test]
fn a_lesson_after_a_resume_stops_nobody() {
    let (mut log, mut host) = fitted();
    set_paused(&mut log, None, false);
    log.teach(json!({"x": 15}), "right");
    host.learn(&log);
    assert_eq!(at(&mut host, "r1", 12.5), does("right"));
}

#[test]
fn a_corrected_action_is_not_guessed_again_until_a_fit_has_the_correction() {
    let (mut log, mut host) = fitted();
    log.teach(json!({"x": 15}), "right");
    host.learn(&log);
    let too_early = host.host_state.next_fit().unwrap();
    log.teach(json!({"x": 0.5}), "wait");
    host.learn(&log);
    assert_eq!(at(&mut host, "r1", 0.501), Waits);
    assert_eq!(at(&mut host, "r1", 2.0), does("left"));
    assert_eq!(at(&mut host, "r1", 12.5), does("right"));
    host.host_state.install(too_early.run());
    assert_eq!(at(&mut host, "r1", 0.501), Waits);
    host.fit();
    for x in [0.501, 3.5, 12.5] {
        assert_eq!(at(&mut host, "r1", x), at(&mut log.host(), "r1", x));
    }
}

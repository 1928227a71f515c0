//! When a robot acts, and when it asks.

use serde_json::json;
use tutela_core::log::{Change, Refusal};
use tutela_core::policy::Reason::{Disputed, Failed, Missing, New, NotAllowed};

use crate::rig::Reply::{Asks, Paused};
use crate::rig::{Log, does, task};

fn for_each_fitted_learner(observes: &str, test: impl Fn(Log)) {
    for learner in ["forest", "mixture"] {
        test(Log::new(&task(&format!("learner = '{learner}'"), observes)));
    }
}

#[test]
fn a_robot_acts_on_what_it_was_just_told_without_a_fit() {
    for_each_fitted_learner("x = 'number'", |mut log| {
        let mut host = log.host();
        assert_eq!(host.observe(json!({"x": 1})), Asks(New));
        log.teach(json!({"x": 1}), "left");
        host.learn(&log);
        assert!(!host.host_state.needs_teacher());
        assert_eq!(host.observe(json!({"x": 1})), does("left"));
    });
}

#[test]
fn four_lessons_are_trusted_only_where_they_match() {
    for_each_fitted_learner("x = 'number'", |mut log| {
        (0..4).for_each(|x| _ = log.teach(json!({"x": x}), "left"));
        assert_eq!(log.host().observe(json!({"x": 1.5})), Asks(New));
    });
}

#[test]
fn a_state_far_outside_everything_taught_is_new() {
    for_each_fitted_learner("x = 'number'", |mut log| {
        log.teach_two_sides(&json!({}));
        let mut host = log.host();
        assert_eq!(host.observe(json!({"x": 12.5})), does("right"));
        for x in [200.0, -200.0, f64::MAX, f64::MIN] {
            assert_eq!(host.observe(json!({"x": x})), Asks(New), "{x}");
        }
    });
}

#[test]
fn a_value_that_no_lesson_has_is_new() {
    let observes = "x = 'number'\nnear = 'bool'\nlane = { type = 'choice', values = ['a', 'b'] }";
    for_each_fitted_learner(observes, |mut log| {
        log.teach_two_sides(&json!({"near": false, "lane": "a"}));
        let mut host = log.host();
        assert_eq!(host.observe(json!({"x": 2.5, "near": false, "lane": "a"})), does("left"));
        assert_eq!(host.observe(json!({"x": 2.5, "near": true, "lane": "a"})), Asks(New));
        assert_eq!(host.observe(json!({"x": 2.5, "near": false, "lane": "b"})), Asks(New));
    });
}

#[test]
fn a_null_is_decided_only_by_lessons_with_that_null() {
    for_each_fitted_learner("x = 'number'\ny = 'number'", |mut log| {
        log.teach_two_sides(&json!({"y": 0}));
        for y in [json!(null), json!("nan"), json!("inf")] {
            assert_eq!(log.host().observe(json!({"x": 2, "y": y})), Asks(Missing));
        }
        log.teach(json!({"x": 2, "y": null}), "right");
        let mut host = log.host();
        assert_eq!(host.observe(json!({"x": 2, "y": "nan"})), does("right"));
        assert_eq!(host.observe(json!({"x": 2.5, "y": 0})), does("left"));
        assert_eq!(host.observe(json!({"x": null, "y": null})), Asks(Missing));
    });
}

#[test]
fn infinity_reads_as_the_bound_and_a_finite_reading_is_kept() {
    let mut log = Log::new(&task("learner = 'table'", "x = { type = 'number', min = 0, max = 5 }"));
    log.teach(json!({"x": 5}), "right");
    log.teach(json!({"x": -0.0}), "left");
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": "inf"})), does("right"));
    assert_eq!(host.observe(json!({"x": "-inf"})), does("left"));
    assert_eq!(host.observe(json!({"x": 6})), Asks(New));
}

#[test]
fn readings_within_tolerance_are_one_situation() {
    let number = "{ type = 'number', tolerance = 0.05 }";
    let mut log = Log::new(&task("learner = 'table'", &format!("x = {number}\ny = {number}")));
    let mut host = log.host();
    host.line(json!({"robot": "a", "state": {"x": 1.0, "y": 1.0}}));
    host.line(json!({"robot": "b", "state": {"x": 1.04, "y": 0.96}}));
    let questions = host.host_state.report(host.now).questions;
    assert_eq!(Vec::from_iter(questions.iter().map(|asked| asked.waiting)), [2]);

    log.teach(json!({"x": 1.0, "y": 1.0}), "left");
    host.follow(&log);
    assert_eq!(host.observe(json!({"x": 1.05, "y": 0.95})), does("left"));
    assert_eq!(host.observe(json!({"x": 1.051, "y": 1.0})), Asks(New));
    assert_eq!(host.observe(json!({"x": 1.0, "y": 0.949})), Asks(New));
}

#[test]
fn a_second_choice_holds_only_while_the_first_is_barred() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(json!({"red": true}), "left");
    let barred = json!({"state": {"red": true}, "allowed": ["right"]});
    assert_eq!(log.host().line(barred.clone()), Asks(NotAllowed));
    log.put(json!({"state": {"red": true}, "action": "right", "allowed": ["right"]})).unwrap();
    assert_eq!(log.host().line(barred), does("right"));
    assert_eq!(log.host().observe(json!({"red": true})), does("left"));
}

#[test]
fn a_fitted_policy_asks_rather_than_do_what_is_barred() {
    for_each_fitted_learner("x = 'number'", |mut log| {
        log.teach_two_sides(&json!({}));
        let line = json!({"state": {"x": 2.5}, "allowed": ["right"]});
        assert_eq!(log.host().line(line), Asks(NotAllowed));
    });
}

#[test]
fn an_answer_cannot_silently_overwrite_another() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let first = log.teach(json!({"red": true}), "left");
    let mut other = json!({"state": {"red": true}, "action": "right"});
    assert_eq!(log.put(other.clone()), Err(Refusal::Conflict(vec![first])));
    other["replaces"] = json!([first]);
    log.put(other).unwrap();
    assert_eq!(log.host().observe(json!({"red": true})), does("right"));
}

#[test]
fn a_state_is_disputed_until_four_in_five_agree() {
    let mut log = Log::new(&task("", "x = 'number'"));
    log.record(json!({"state": {"x": 1}, "action": "right"}));
    for agreeing in 1..=4 {
        log.record(json!({"state": {"x": 1}, "action": "left"}));
        let expected = if agreeing < 4 { Asks(Disputed) } else { does("left") };
        assert_eq!(log.host().observe(json!({"x": 1})), expected);
    }
}

#[test]
fn an_action_that_keeps_failing_is_barred_until_the_state_changes() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(json!({"red": true}), "left");
    let (mut host, failed) = (log.host(), json!({"state": {"red": true}, "failed": true}));
    host.observe(json!({"red": true}));
    let replies = [0; 3].map(|_| host.line(failed.clone()));
    assert_eq!(replies, [does("left"), does("left"), Asks(Failed)]);
    assert_eq!(host.line(json!({"robot": "other", "state": {"red": true}})), does("left"));

    log.put(json!({"state": {"red": true}, "action": "right", "allowed": ["right"]})).unwrap();
    host.follow(&log);
    assert_eq!(host.observe(json!({"red": true})), does("right"));
    host.observe(json!({"red": false}));
    assert_eq!(host.observe(json!({"red": true})), does("left"));
}

#[test]
fn a_success_starts_the_count_of_failures_again() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(json!({"red": true}), "left");
    let mut host = log.host();
    for failed in [false, true, true, false, true, true] {
        assert_eq!(host.line(json!({"state": {"red": true}, "failed": failed})), does("left"));
    }
}

#[test]
fn a_robot_with_its_own_policy_learns_from_no_other() {
    let mut log = Log::new(&task("policy = 'own'", "red = 'bool'"));
    log.put(json!({"robot": "a", "state": {"red": true}, "action": "left"})).unwrap();
    let mut host = log.host();
    assert_eq!(host.line(json!({"robot": "a", "state": {"red": true}})), does("left"));
    assert_eq!(host.line(json!({"robot": "b", "state": {"red": true}})), Asks(New));
}

#[test]
fn resuming_the_fleet_leaves_a_robot_paused_by_name() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(json!({"red": true}), "left");
    let mut host = log.host();
    let mut replies = |robot: Option<&str>, paused| {
        log.write(Change::Pause { robot: robot.map(Into::into), paused });
        host.follow(&log);
        ["a", "b"].map(|robot| host.line(json!({"robot": robot, "state": {"red": true}})))
    };
    assert_eq!(replies(Some("a"), true), [Paused, does("left")]);
    assert_eq!(replies(None, true), [Paused, Paused]);
    assert_eq!(replies(None, false), [Paused, does("left")]);
}

#[test]
fn a_robot_that_stands_still_is_checked_there_once() {
    let mut log = Log::new(&task("", "x = { type = 'number', tolerance = 0.1 }"));
    log.teach_two_sides(&json!({}));
    let mut host = log.host();
    let checks = [1.5, 1.55, 1.5, 2.5, 1.5].map(|x| {
        assert_eq!(host.observe(json!({"x": x})), does("left"));
        host.host_state.report(host.now).checks.len()
    });
    assert_eq!(checks, [1, 0, 0, 1, 1]);
}

#[test]
fn a_robot_is_not_checked_where_it_was_just_taught_until_the_policy_changes() {
    let mut log = Log::new(&task("", "x = { type = 'number', tolerance = 0.1 }"));
    let mut host = log.host();
    let state = json!({"x": 1.5});
    host.observe(state.clone());
    let mut checks = |log: &Log| {
        host.follow(log);
        for _ in 0..5 {
            assert_eq!(host.observe(state.clone()), does("left"));
        }
        host.host_state.report(host.now).checks.len()
    };
    log.teach(state.clone(), "left");
    assert_eq!(checks(&log), 0);
    log.teach(json!({"x": 9}), "right");
    assert_eq!(checks(&log), 1);
}

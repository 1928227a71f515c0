//! A task may change while robots run, but not what its lessons mean.

use serde_json::json;
use tutela_core::policy::Reason::{Missing, New};

use crate::rig::Reply::{Asks, Waits};
use crate::rig::{Log, does, task};

const FEATURES: &str = "lane = { type = 'choice', values = ['a', 'b'] }
    x = { type = 'number', unit = 'm' }";

fn source() -> String {
    task("learner = 'table'", FEATURES)
}

fn taught() -> Log {
    let mut log = Log::new(&source());
    log.teach(json!({"lane": "a", "x": 1}), "left");
    log
}

#[test]
fn lessons_outlast_new_and_reordered_actions_and_choices() {
    let mut log = taught();
    let mut host = log.host();
    host.observe(json!({"lane": "b", "x": 1}));
    let source = source().replace("'a', 'b'", "'c', 'b', 'a'");
    log.retask(&source.replace("'wait', 'left'", "'left', 'back', 'wait'")).unwrap();
    host.follow(&log);
    assert_eq!(host.observe(json!({"lane": "a", "x": 1})), does("left"));
    assert_eq!(host.observe(json!({"lane": "c", "x": 1})), Asks(New));
}

#[test]
fn older_lessons_have_a_new_features_before_value_and_older_robots_null() {
    let mut log = taught();
    log.retask(&(source() + "near = { type = 'bool', before = false }")).unwrap();
    let mut host = log.host();
    assert_eq!(host.observe(json!({"lane": "a", "x": 1, "near": false})), does("left"));
    assert_eq!(host.observe(json!({"lane": "a", "x": 1, "near": true})), Asks(New));
    assert_eq!(host.observe(json!({"lane": "a", "x": 1})), Asks(Missing));
}

#[test]
fn a_retired_feature_is_accepted_and_ignored() {
    let mut log = taught();
    log.retask(&task("retired = ['lane']", "x = 'number'")).unwrap();
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 1})), does("left"));
    assert_eq!(host.observe(json!({"lane": "b", "x": 1})), does("left"));
}

#[test]
fn a_change_of_meaning_is_refused_with_the_way_forward() {
    let cases = [
        ("lane = {", "road = {", "add retired = [\"lane\"]"),
        ("x = {", "y = 'bool'\nx = {", "give it `before`"),
        ("'m'", "'cm'", "was in m and is now in cm"),
        ("'number', unit = 'm'", "'bool'", "retire it"),
        ("'a', 'b'", "'a'", "lost the value `b`"),
        (", 'right'", "", "action `right` is gone"),
        ("learner = 'table'", "policy = 'own'", "`policy` changed"),
        ("roles.r", "roles.s", "the role is gone"),
    ];
    for (from, to, advice) in cases {
        let changed = source().replace(from, to);
        let error = taught().retask(&changed).unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
        Log::new(&source()).retask(&changed).expect("with no lessons, nothing is at stake");
    }
}

#[test]
fn a_replaced_lesson_returns_in_the_new_tasks_terms() {
    let mut log = taught();
    let first = log.log_state.live().next().unwrap().id;
    let second = json!({"state": {"lane": "a", "x": 1}, "action": "right", "replaces": [first]});
    let second = log.put(second).unwrap();
    log.retask(&source().replace("'left', 'right'", "'right', 'left'")).unwrap();
    log.undo(second);
    assert_eq!(log.host().observe(json!({"lane": "a", "x": 1})), does("left"));
}

#[test]
fn comments_and_spacing_are_no_change() {
    let mut log = taught();
    let head = log.log_state.head();
    log.retask(&format!("# Lanes.\n{}", source().replace('\'', "\"").replace(" = ", "="))).unwrap();
    assert_eq!(log.log_state.head(), head);
}

#[test]
fn only_a_change_to_how_a_role_learns_makes_it_wait_for_a_fit() {
    let source = task("", "x = 'number'");
    let other_role = "[roles.s]\nactions = ['wait']\nwhile_waiting = 'wait'\nobserves.y = 'bool'";
    let cases = [
        (format!("description = 'Sides'\n{source}"), does("left")),
        (format!("{source}{other_role}"), does("left")),
        (task("ask_after_failures = 9", "x = 'number'"), does("left")),
        (task("learner = 'mixture'", "x = 'number'"), Waits),
        (source.replace("'left', 'right'", "'right', 'left'"), Waits),
    ];
    for (changed, reply) in cases {
        let mut log = Log::new(&source);
        log.teach_two_sides(&json!({}));
        let mut host = log.host();
        log.retask(&changed).unwrap();
        host.learn(&log);
        assert_eq!(host.observe(json!({"x": 2.5})), reply, "{changed}");
        host.fit();
        assert_eq!(host.observe(json!({"x": 2.5})), log.host().observe(json!({"x": 2.5})));
    }
}

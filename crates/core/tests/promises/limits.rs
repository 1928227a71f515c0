//! Each stated limit, from both sides.

use serde_json::json;
use tutela_core::limits::{
    MAX_ACTIONS, MAX_CHOICES, MAX_FEATURES, MAX_INPUT_BYTES, MAX_LESSONS, MAX_NAME_BYTES,
    MAX_PAUSED_ROBOTS, MAX_ROLES,
};
use tutela_core::log::Refusal;
use tutela_core::task::Task;
use tutela_core::{ActionId, ActionSet};

use crate::rig::{Log, task};

fn many(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

#[track_caller]
fn assert_limit(limit: usize, source: impl Fn(usize) -> String) {
    source(limit).parse::<Task>().unwrap();
    let error = source(limit + 1).parse::<Task>().map(drop).unwrap_err();
    assert!(error.message.contains("limit") || error.message.contains("at most"), "{error}");
}

#[test]
fn a_task_file_may_fill_a_mebibyte() {
    let source = task("", "x = 'bool'");
    assert_limit(MAX_INPUT_BYTES, |bytes| source.clone() + &"#".repeat(bytes - source.len()));
}

#[test]
fn sent_and_heard_features_count_towards_a_roles_limit() {
    let bools = |count| many(count, |at| format!("x{at} = 'bool'\n"));
    assert_limit(MAX_FEATURES, |count| task("", &bools(count)));
    let derived = "messages.tell = { x0 = false }\nhears.y = { role = 'r', feature = 'x0' }";
    assert_limit(MAX_FEATURES, |count| task(derived, &bools(count - 2)));
}

#[test]
fn messages_count_towards_a_roles_limit_of_actions() {
    let with = |settings, count| {
        let more = many(count, |at| format!("'a{at}', "));
        task(settings, "x = 'bool'").replace("'left'", &format!("{more}'left'"))
    };
    assert_limit(MAX_ACTIONS, |count| with("", count - 3));
    assert_limit(MAX_ACTIONS, |count| with("messages.tell = { x = false }", count - 4));
}

#[test]
fn roles_choices_and_names_may_fill_their_limits() {
    let role = "actions = ['wait'], while_waiting = 'wait', observes.x = 'bool'";
    assert_limit(MAX_ROLES, |count| {
        format!("name = 't'\n{}", many(count, |at| format!("roles.r{at} = {{ {role} }}\n")))
    });
    assert_limit(MAX_CHOICES, |count| {
        let values = many(count, |at| format!("'{at}', "));
        task("", &format!("x = {{ type = 'choice', values = [{values}] }}"))
    });
    assert_limit(MAX_NAME_BYTES, |bytes| task("", &format!("{} = 'bool'", "x".repeat(bytes))));
}

#[test]
fn hearing_a_large_choice_many_times_cannot_swell_a_task() {
    let values = many(MAX_CHOICES, |at| format!("'{at:0200}', "));
    let choice = format!("x = {{ type = 'choice', values = [{values}] }}");
    let heard = |count| {
        let hears = many(count, |at| format!("hears.y{at} = {{ role = 'r', feature = 'x' }}\n"));
        task(&format!("shares = ['x']\n{hears}"), &choice).parse::<Task>().map(drop)
    };
    heard(10).unwrap();
    assert!(heard(1000).unwrap_err().message.contains("limit"));
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("[", "]"), ("{ a = ", "}")] {
        let nested = format!("x = {}1{}", open.repeat(100_000), close.repeat(100_000));
        assert!(task("", &nested).parse::<Task>().is_err());
    }
    assert!(task("", &format!("{}x = 1", "a.".repeat(400_000))).parse::<Task>().is_err());
}

#[test]
fn only_so_many_robots_are_paused_by_name() {
    let mut log = Log::new(&task("", "x = 'bool'"));
    for number in 0..MAX_PAUSED_ROBOTS {
        log.write(log.log_state.plan_pause(Some(&number.to_string()), true).unwrap());
    }
    assert!(log.log_state.plan_pause(Some("another"), true).is_err());
    assert!(log.log_state.plan_pause(Some("0"), true).is_ok());
    assert!(log.log_state.plan_pause(None, true).is_ok());
}

#[test]
fn a_set_of_actions_from_the_wire_is_a_set() {
    let bytes = rmp_serde::to_vec(&[2, 0, 2, 2]).unwrap();
    let set: ActionSet = rmp_serde::from_slice(&bytes).unwrap();
    assert_eq!(set, ActionSet::from_iter([ActionId(0), ActionId(2)]));
}

#[test]
#[ignore = "takes a gigabyte, and a minute without --release"]
fn a_policy_holds_a_million_lessons_and_no_more() {
    let mut log = Log::new(&task("", "x = 'bool'"));
    let ids = Vec::from_iter((0..MAX_LESSONS).map(|_| log.teach(json!({"x": true}), "left")));
    let mut another = json!({"state": {"x": false}, "action": "left"});
    assert_eq!(log.put(another.clone()), Err(Refusal::Full));
    another["replaces"] = json!([ids[0]]);
    log.put(another).unwrap();
}

//! An answer may name several actions.

use serde_json::{Value as Json, json};
use tutela_core::log::Refusal;
use tutela_core::policy::Reason::Unsure;

use crate::rig::Reply::{Asks, Does};
use crate::rig::{Log, does, task};

fn either(state: Json, action: &str, also: &str) -> Json {
    json!({"state": state, "action": action, "also": [also]})
}

#[test]
fn a_robot_does_the_first_choice_or_else_one_that_is_as_good() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.put(either(json!({"red": true}), "right", "left")).unwrap();
    assert_eq!(log.host().observe(json!({"red": true})), does("right"));
    let barred = json!({"state": {"red": true}, "allowed": ["left"]});
    assert_eq!(log.host().line(barred), does("left"));
}

#[test]
fn two_lessons_contradict_only_if_they_share_no_action() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let red = || json!({"red": true});
    let first = log.put(either(red(), "right", "left")).unwrap();
    let refused = log.put(json!({"state": red(), "action": "wait"}));
    assert_eq!(refused, Err(Refusal::Conflict(vec![first])));
    log.put(either(red(), "wait", "left")).unwrap();
    assert_eq!(log.host().observe(red()), does("left"));
    log.put(either(red(), "wait", "right")).unwrap();
    assert!([does("wait"), does("right")].contains(&log.host().observe(red())));
}

#[test]
fn an_unknown_or_barred_action_is_refused_among_the_others_too() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let unknown = log.put(either(json!({"red": true}), "right", "up")).unwrap_err();
    assert!(unknown.to_string().starts_with("`also`: "), "{unknown}");
    let mut barred = either(json!({"red": true}), "right", "left");
    barred["allowed"] = json!(["right"]);
    assert!(log.put(barred).unwrap_err().to_string().contains("`left` is not among `allowed`"));
}

#[test]
fn a_band_in_which_either_is_fine_leaves_no_close_call() {
    let replies = |has_band: bool| {
        let mut log = Log::new(&task("", "x = 'number'"));
        for x in 0..20 {
            let (action, other) = if x < 10 { ("left", "right") } else { ("right", "left") };
            let also = if has_band && (8..12).contains(&x) { other } else { action };
            log.put(either(json!({"x": x}), action, also)).unwrap();
        }
        let mut host = log.host();
        Vec::from_iter((0..190).map(|step| host.observe(json!({"x": f64::from(step) / 10.0}))))
    };
    assert!(replies(false).contains(&Asks(Unsure)));
    assert!(replies(true).iter().all(|reply| matches!(reply, Does(_))));
}

#[test]
fn a_check_agrees_if_the_robot_chose_any_of_the_actions() {
    let mut log = Log::new(&task("", "x = 'number'"));
    let mut check = either(json!({"x": 1}), "left", "right");
    check["chose"] = json!("right");
    log.put(check).unwrap();
    let key = &log.log_state.live().next().unwrap().situation.policy;
    assert!(log.log_state.policy(key).check_rate(&log.log_state.task().roles[0]) < 1.0);
}

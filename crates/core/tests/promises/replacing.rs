//! A lesson replaces only lessons of its own policy, whatever has been undone in between.

use serde_json::{Value as Json, from_value, json};
use tutela_core::log::{Change, Standing};
use uuid::Uuid;

use crate::rig::Log;

fn source(roles: [&str; 2], settings: &str) -> String {
    let role = |name| {
        format!(
            "[roles.{name}]\nactions = ['wait', 'go']\nwhile_waiting = 'wait'\n{settings}\n\
             observes.red = 'bool'\n"
        )
    };
    format!("name = 't'\n{}", roles.map(role).concat())
}

fn lesson(policy: &Json, action: &str, replaces: &[Uuid]) -> Json {
    let mut lesson = policy.clone();
    lesson["state"] = json!({"red": true});
    lesson["action"] = action.into();
    lesson["replaces"] = json!(replaces);
    lesson
}

/// A live lesson, and an undone one that replaced it.
fn chain(log: &mut Log, policy: &Json) -> (Uuid, Uuid) {
    let first = log.put(lesson(policy, "go", &[])).unwrap();
    let second = log.put(lesson(policy, "wait", &[first])).unwrap();
    log.undo(second);
    (first, second)
}

#[test]
fn an_undone_lesson_cannot_be_replaced_from_another_role_or_robot() {
    let own = |robot| json!({"role": "r", "robot": robot});
    let cases = [
        ("", json!({"role": "r"}), json!({"role": "s"})),
        ("policy = 'own'", own("r1"), own("r2")),
    ];
    for (settings, ours, theirs) in cases {
        for later_order in [["r", "s"], ["s", "r"]] {
            let mut log = Log::new(&source(["r", "s"], settings));
            let (first, second) = chain(&mut log, &ours);
            log.retask(&source(later_order, settings)).unwrap();
            let refusal = log.put(lesson(&theirs, "go", &[second])).unwrap_err();
            assert!(refusal.to_string().contains("of another policy"), "{refusal}");
            assert_eq!(log.log_state.lesson(first).unwrap().1, Standing::Live);
            log.put(lesson(&ours, "go", &[second])).unwrap();
        }
    }
}

#[test]
fn a_stored_chain_across_roles_opens_and_can_be_undone_but_not_extended() {
    let mut log = Log::new(&source(["r", "s"], ""));
    let (first, second) = chain(&mut log, &json!({"role": "r"}));
    let third = Uuid::max();
    let stored = lesson(&json!({"role": "s", "id": third}), "go", &[second]);
    log.write(Change::Teach(from_value(stored).unwrap()));
    log.undo(third);
    assert!(log.put(lesson(&json!({"role": "s"}), "go", &[third])).is_err());
    assert_eq!(log.host().host_state.log().lesson(first).unwrap().1, Standing::Live);
}

#[test]
fn an_import_replaces_nothing() {
    let mut log = Log::new(&source(["r", "s"], ""));
    let (first, second) = chain(&mut log, &json!({"role": "r"}));
    log.record(lesson(&json!({"role": "s"}), "go", &[first, second]));
    assert_eq!(log.log_state.lesson(first).unwrap().1, Standing::Live);
}

use serde_json::{from_value, json};
use tutela_core::Revision;
use tutela_core::log::{Confirmation, Plan, Refusal};
use uuid::Uuid;

use crate::rig::{Log, task};

fn confirm(log: &mut Log, lesson: Uuid) -> Uuid {
    let id = Uuid::from_u128(log.entries.len() as u128);
    let Ok(Plan::Write(change)) = log.log_state.plan_confirm(Confirmation { id, lesson }) else {
        panic!("the confirmation is not written");
    };
    log.write(change);
    id
}

/// What the policy holds of its only lesson.
fn is_confirmed(log: &Log) -> bool {
    let live = log.log_state.live().next().unwrap();
    let held = Vec::from_iter(log.log_state.policy(&live.situation.policy).lessons());
    assert_eq!((held.len(), held[0].is_confirmed), (1, live.is_confirmed));
    live.is_confirmed
}

#[test]
fn a_lesson_is_confirmed_until_all_its_confirmations_are_undone_and_each_change_is_fitted() {
    let mut log = Log::new(&task("", "x = 'number'"));
    let lesson = log.teach(json!({"x": 1}), "left");
    log.log_state.fit_all();
    let first = confirm(&mut log, lesson);
    assert!(is_confirmed(&log) && log.log_state.unfitted().is_some());

    let second = confirm(&mut log, lesson);
    log.undo(first);
    log.log_state.fit_all();
    assert!(is_confirmed(&log));
    log.undo(second);
    assert!(!is_confirmed(&log) && log.log_state.unfitted().is_some());
}

#[test]
fn a_confirmation_outlasts_a_change_of_task_and_an_undone_replacement() {
    let mut log = Log::new(&task("", "x = 'number'"));
    let lesson = log.teach(json!({"x": 1}), "left");
    confirm(&mut log, lesson);
    let other = log.put(json!({"state": {"x": 1}, "action": "right", "replaces": [lesson]}));
    assert!(!is_confirmed(&log));
    log.retask(&task("", "x = { type = 'number', tolerance = 0.1 }")).unwrap();
    log.undo(other.unwrap());
    assert!(is_confirmed(&log));
}

#[test]
fn a_confirmation_and_a_lesson_never_share_an_id() {
    let mut log = Log::new(&task("", "x = 'bool'"));
    let lesson = log.teach(json!({"x": true}), "left");
    let id = confirm(&mut log, lesson);
    let resend = |log: &Log, action: &str| {
        let answer = from_value(json!({"state": {"x": true}, "action": action})).unwrap();
        log.log_state.plan_teach(id, &answer)
    };
    assert_eq!(resend(&log, "left"), Ok(Plan::Done(Revision(2))));
    assert_eq!(resend(&log, "right"), Err(Refusal::Reused(id)));
    let under_its_own = log.log_state.plan_confirm(Confirmation { id: lesson, lesson });
    assert_eq!(under_its_own, Err(Refusal::Reused(lesson)));
    assert_ne!(log.record(json!({"id": id, "state": {"x": false}, "action": "left"})), id);
    assert!(log.log_state.lesson(id).is_none());
    log.undo(id);
    assert_eq!(resend(&log, "left"), Err(Refusal::Undone(id)));
}

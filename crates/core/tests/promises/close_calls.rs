//! Once a teacher says so, an unsure robot acts on its best guess.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use serde_json::json;
use tutela_core::log::Change;
use tutela_core::policy::Reason::{Disputed, Missing, New, NotAllowed, Unsure};

use crate::rig::Reply::{Asks, Does};
use crate::rig::{Log, task};

fn set_close_calls(log: &mut Log, guess: bool) {
    log.write(Change::CloseCalls { role: None, guess });
}

/// `left` up to 9 and `right` from 10, so that robots are unsure at 9.5.
fn two_sides() -> Log {
    let mut log = Log::new(&task("", "x = 'number'"));
    for x in 0..20 {
        log.teach(json!({"x": x}), if x < 10 { "left" } else { "right" });
    }
    log
}

#[test]
fn a_close_call_goes_ahead_only_while_the_teacher_says_so() {
    let mut log = two_sides();
    assert_eq!(log.host().observe(json!({"x": 9.5})), Asks(Unsure));
    set_close_calls(&mut log, true);
    let while_guessing = log.log_state.head().revision;
    assert!(matches!(log.host().observe(json!({"x": 9.5})), Does(_)));
    set_close_calls(&mut log, false);
    assert_eq!(log.host().observe(json!({"x": 9.5})), Asks(Unsure));
    assert!(log.log_state.withdrawn().covers(while_guessing));
}

#[test]
fn a_close_calls_question_is_kept_once_however_often_it_is_guessed() {
    let mut log = two_sides();
    set_close_calls(&mut log, true);
    let mut host = log.host();
    for _ in 0..3 {
        assert!(matches!(host.observe(json!({"x": 9.5})), Does(_)));
    }
    let [asked] = &host.host_state.report(host.now).questions[..] else { panic!("not one") };
    assert_eq!((asked.reason, asked.waiting), (Unsure, 0));
    log.teach(json!({"x": 9.5}), "left");
    host.follow(&log);
    assert!(host.host_state.report(host.now).questions.is_empty());
}

#[test]
fn a_guess_that_was_corrected_is_not_made_again_before_the_refit() {
    let mut log = two_sides();
    set_close_calls(&mut log, true);
    let mut host = log.host();
    let Does(guess) = host.observe(json!({"x": 9.5})) else { panic!("it did not guess") };
    log.teach(json!({"x": 9.5}), if guess == "left" { "right" } else { "left" });
    host.learn(&log);
    assert_eq!(host.observe(json!({"x": 9.5001})), Asks(Unsure));
}

#[test]
fn a_value_just_past_an_actions_lessons_is_a_close_call_only_if_another_action_has_it() {
    let mut log = Log::new(&task("", "x = 'number'\ny = 'number'"));
    for step in 0..=20 {
        let y = f64::from(step) / 20.0;
        for x in [0.0, 0.1, 0.2, 0.3] {
            log.teach(json!({"x": x, "y": y}), "left");
            log.teach(json!({"x": x + 0.7, "y": y / 2.0}), "right");
        }
    }
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 0.85, "y": 0.57})), Asks(Unsure));
    assert_eq!(host.observe(json!({"x": 0.85, "y": 0.9})), Asks(New));
    assert_eq!(host.observe(json!({"x": 0.85, "y": -0.1})), Asks(New));
}

#[test]
fn nothing_but_a_close_call_is_guessed() {
    let mut log = two_sides();
    log.record(json!({"state": {"x": 19}, "action": "wait"}));
    set_close_calls(&mut log, true);
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 50})), Asks(New));
    assert_eq!(host.observe(json!({"x": null})), Asks(Missing));
    assert_eq!(host.observe(json!({"x": 19})), Asks(Disputed));
    assert_eq!(host.line(json!({"state": {"x": 2.5}, "allowed": ["right"]})), Asks(NotAllowed));
}

#[test]
fn a_learner_that_is_no_better_than_chance_takes_no_close_calls() {
    let rng = &mut Xoshiro128PlusPlus::seed_from_u64(1);
    let mut log = Log::new(&task("", "x = 'number'"));
    for x in 0..300 {
        log.teach(json!({"x": x}), if rng.random() { "left" } else { "right" });
    }
    set_close_calls(&mut log, true);
    let mut host = log.host();
    assert!((20..280).all(|x| host.observe(json!({"x": f64::from(x) + 0.5})) == Asks(Unsure)));
}

//! A robot is sure only near what it was taught, and only while its record is good.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use serde_json::{Value as Json, json};
use tutela_core::policy::Reason::{New, Unsure};
use tutela_core::policy::doubtful;

use crate::rig::Reply::{Asks, Does};
use crate::rig::{Log, does, task};

const FRONT: &str = "x = { type = 'number', min = 0, max = 5, tolerance = 0.05 }";

#[test]
fn a_rover_that_is_only_answered_never_drives_up_to_the_wall() {
    for start_cm in 490..=500 {
        let mut log = Log::new(&task("checks = 0", FRONT));
        let mut host = log.host();
        let mut questions = 0;
        for cm in (0..=start_cm).rev().step_by(10) {
            let state = json!({"x": f64::from(cm) / 100.0});
            if let Asks(_) = host.observe(state.clone()) {
                questions += 1;
                log.teach(state.clone(), if cm >= 50 { "left" } else { "right" });
                host.follow(&log);
            }
            if host.observe(state) == does("right") {
                break;
            }
            assert!(cm >= 25, "from {start_cm} cm it drove on at {cm}");
        }
        assert!(questions <= 25, "{questions} questions from {start_cm} cm");
    }
}

#[test]
fn an_untaught_combination_of_familiar_values_is_new() {
    for learner in ["forest", "mixture"] {
        let observes = format!("{FRONT}\nperson = 'bool'\nspeed = 'number'");
        let mut log = Log::new(&task(&format!("learner = '{learner}'"), &observes));
        let state = |x: f64, person: bool| json!({"x": x, "person": person, "speed": 1});
        for step in 1..=20 {
            let x = f64::from(step) / 4.0;
            log.teach(state(x, false), if x < 0.5 { "right" } else { "left" });
            (x >= 3.0).then(|| log.teach(state(x, true), "left"));
        }
        let mut host = log.host();
        assert_eq!(host.observe(state(4.1, true)), does("left"));
        assert_eq!(host.observe(state(1.1, false)), does("left"));
        assert_eq!(host.observe(state(1.1, true)), Asks(New));
    }
}

#[test]
fn an_empty_corner_between_two_numbers_is_new() {
    let mut log = Log::new(&task("", "x = 'number'\ny = 'number'"));
    for along in 0..10 {
        log.teach(json!({"x": along, "y": 0}), "left");
        log.teach(json!({"x": 0, "y": along + 1}), "left");
    }
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 7.5, "y": 0.5})), does("left"));
    assert_eq!(host.observe(json!({"x": 7.5, "y": 7.5})), Asks(New));
}

#[test]
fn within_a_tolerance_the_nearest_lesson_decides() {
    for learner in ["table", "forest"] {
        let mut log = Log::new(&task(&format!("learner = '{learner}'"), FRONT));
        let taught = [(0.52, "left"), (0.51, "left"), (0.49, "right"), (0.505, "right")];
        for (x, action) in taught {
            log.teach(json!({"x": x}), action);
            assert_eq!(log.host().observe(json!({"x": x})), does(action));
        }
        let replies = [0.46, 0.5, 0.509, 0.55].map(|x| log.host().observe(json!({"x": x})));
        assert_eq!(replies, ["right", "right", "left", "left"].map(does));
    }
}

#[test]
fn second_choices_that_differ_are_no_dispute_and_one_answer_settles_them() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    for action in ["left", "right"] {
        log.put(json!({"state": {"red": true}, "action": action, "allowed": [action]})).unwrap();
    }
    assert_eq!(log.host().observe(json!({"red": true})), Asks(Unsure));
    log.teach(json!({"red": true}), "right");
    assert_eq!(log.host().observe(json!({"red": true})), does("right"));
}

fn random_state(rng: &mut impl Rng) -> Json {
    json!({"x": rng.random::<f64>(), "y": rng.random::<f64>()})
}

fn side(state: &Json, is_flipped: bool) -> &'static str {
    if (state["x"].as_f64().unwrap() < 0.5) != is_flipped { "left" } else { "right" }
}

/// Of 200 fresh states, how many a robot decides alone after 400 lessons with this share flipped.
fn decided_alone(settings: &str, flipped: f64, seed: u64) -> usize {
    let rng = &mut Xoshiro128PlusPlus::seed_from_u64(seed);
    let mut log = Log::new(&task(settings, "x = 'number'\ny = 'number'"));
    for _ in 0..400 {
        let state = random_state(rng);
        log.teach(state.clone(), side(&state, rng.random_bool(flipped)));
    }
    let mut host = log.host();
    (0..200).filter(|_| matches!(host.observe(random_state(rng)), Does(_))).count()
}

#[test]
fn a_policy_that_is_no_better_than_chance_does_not_act() {
    assert!((0..5).all(|seed| decided_alone("", 0.5, seed) == 0));
    assert!((0..5).all(|seed| decided_alone("learner = 'mixture'", 0.5, seed) == 0));
}

#[test]
fn a_lesson_that_is_there_twice_does_not_vouch_for_itself() {
    let rng = &mut Xoshiro128PlusPlus::seed_from_u64(1);
    let mut log = Log::new(&task("", "x = 'number'\ny = 'number'"));
    for _ in 0..200 {
        let state = random_state(rng);
        let lesson = json!({"action": side(&state, rng.random()), "state": state});
        log.record(lesson.clone());
        log.record(lesson);
    }
    let mut host = log.host();
    assert!((0..200).all(|_| matches!(host.observe(random_state(rng)), Asks(_))));
}

#[test]
fn max_error_holds_back_a_bad_record_but_not_a_few_slips() {
    let total = |settings, flipped| -> usize {
        (0..5).map(|seed| decided_alone(settings, flipped, seed)).sum()
    };
    assert!(total("", 0.25) < total("max_error = 0.4", 0.25) / 4);
    assert_eq!(total("", 0.03), total("max_error = 1", 0.03));
}

#[test]
fn a_slip_among_lessons_that_agree_is_doubtful() {
    let rng = &mut Xoshiro128PlusPlus::seed_from_u64(1);
    let mut log = Log::new(&task("", "x = 'number'\ny = 'number'"));
    for _ in 0..150 {
        let state = random_state(rng);
        log.teach(state.clone(), side(&state, false));
    }
    let slip = log.teach(json!({"x": 0.2, "y": 0.5}), "right");
    let found = doubtful(&log.log_state.task().roles[0], log.log_state.live().cloned().collect());
    assert!(found.iter().any(|lesson| lesson.id == slip));
    assert!(found.len() <= 5, "{}", found.len());
}

//! A policy depends on the live lessons, and on nothing else.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use tutela_core::log::{Learned, Pauses, Standing};
use tutela_core::policy::Reason;
use uuid::Uuid;

use crate::rig::{Host, Log, Reply, does, task};

const LEARNERS: [&str; 4] = ["table", "forest", "mixture", "q"];

/// A place, a flag that may be unknown, an action, and whether the other action was barred.
type Row = (u8, Option<bool>, bool, bool);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let flag = prop::option::weighted(0.9, any::<bool>());
    let row = (0..12u8, flag, prop::bool::weighted(0.1), prop::bool::weighted(0.1));
    let row = row.prop_map(|(x, flag, errs, is_barred)| (x, flag, (x < 6) != errs, is_barred));
    prop::collection::vec(row, 1..24)
}

fn source(learner: &str, is_reversed: bool) -> String {
    let places = Vec::from_iter((0..12).map(|x| x.to_string()));
    let x = match learner {
        "q" => format!("x = {{ type = 'choice', values = {places:?} }}"),
        _ => "x = 'number'".into(),
    };
    let settings = format!("learner = '{learner}'");
    if is_reversed {
        let source = task(&settings, &format!("flag = 'bool'\n{x}"));
        return source.replace("'wait', 'left', 'right'", "'right', 'left', 'wait'");
    }
    task(&settings, &format!("{x}\nflag = 'bool'"))
}

fn state(learner: &str, x: u8, flag: Option<bool>) -> Json {
    json!({"x": if learner == "q" { json!(x.to_string()) } else { json!(x) }, "flag": flag})
}

fn lesson(learner: &str, &(x, flag, is_left, is_barred): &Row) -> Json {
    let action = if is_left { "left" } else { "right" };
    let allowed = is_barred.then_some(["wait", action]);
    json!({"state": state(learner, x, flag), "action": action, "allowed": allowed})
}

/// What the host does, and what its policy makes of it, in every state and with each mask.
fn decisions(learner: &str, host: &mut Host) -> Vec<(Reply, Option<f32>)> {
    let mut decisions = Vec::new();
    for (x, flag) in (0..12).flat_map(|x| [None, Some(false), Some(true)].map(|flag| (x, flag))) {
        let state = state(learner, x, flag);
        let (log_state, readings) = (host.host_state.log(), serde_json::from_value(state.clone()));
        let situation =
            tutela_core::Situation::named(log_state.task(), None, None, &readings.unwrap(), None);
        let confidence = log_state.judge(&situation.unwrap()).guess().map(|guess| guess.confidence);
        for allowed in [None, Some(["left"]), Some(["right"])] {
            decisions.push((host.line(json!({"state": state, "allowed": allowed})), confidence));
        }
    }
    decisions
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn undoing_gives_the_decisions_of_a_fleet_that_was_never_taught(
        rows in rows(),
        regrets in prop::collection::vec(prop::bool::weighted(0.3), 24),
    ) {
        for learner in LEARNERS {
            let [mut log, mut never] = [0; 2].map(|_| Log::new(&source(learner, false)));
            let [mut prompt, mut slow, mut away] = [0; 3].map(|_| log.host());
            let mut regretted = Vec::new();
            for (row, &is_regretted) in rows.iter().zip(&regrets) {
                let id = log.record(lesson(learner, row));
                match is_regretted {
                    true => regretted.push(id),
                    false => _ = never.record(lesson(learner, row)),
                }
            }
            prompt.follow(&log);
            slow.learn(&log);
            let under_way = slow.host_state.next_fit();
            for id in regretted {
                log.undo(id);
                prompt.follow(&log);
            }
            slow.learn(&log);
            under_way.into_iter().for_each(|fit| slow.host_state.install(fit.run()));
            slow.fit();
            away.follow(&log);

            let expected = decisions(learner, &mut never.host());
            for mut host in [prompt, slow, away, log.host()] {
                prop_assert_eq!(&decisions(learner, &mut host), &expected, "{}", learner);
            }
        }
    }

    #[test]
    fn the_order_of_lessons_features_and_actions_changes_no_decision(
        (rows, shuffled) in rows().prop_flat_map(|it| (Just(it.clone()), Just(it).prop_shuffle())),
    ) {
        for learner in LEARNERS {
            let [first, second] = [(&rows, false), (&shuffled, true)].map(|(rows, is_reversed)| {
                let mut log = Log::new(&source(learner, is_reversed));
                rows.iter().for_each(|row| _ = log.record(lesson(learner, row)));
                decisions(learner, &mut log.host())
            });
            prop_assert_eq!(first, second, "{}", learner);
        }
    }
}

#[test]
fn between_an_undo_and_its_refit_a_robot_acts_only_on_a_match() {
    let mut log = Log::new(&task("", "x = 'number'"));
    log.teach_two_sides(&json!({}));
    let regretted = log.teach(json!({"x": 15}), "right");
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 2.5})), does("left"));
    log.undo(regretted);
    host.learn(&log);
    assert_eq!(host.observe(json!({"x": 2.5})), Reply::Waits);
    assert_eq!(host.observe(json!({"x": 2})), does("left"));
    host.fit();
    assert_eq!(host.observe(json!({"x": 2.5})), does("left"));
}

#[test]
fn a_fit_of_a_log_that_has_been_replaced_is_thrown_away() {
    let [mut old, mut restored] = [0; 2].map(|_| Log::new(&task("", "x = 'number'")));
    let mut host = old.host();
    old.teach_two_sides(&json!({}));
    host.learn(&old);
    let under_way = host.host_state.next_fit().unwrap();

    restored.teach(json!({"x": 20}), "right");
    let anew = Learned { anew: true, entries: restored.entries, pauses: Pauses::default() };
    host.host_state.learn(&anew, host.now).unwrap();
    host.host_state.install(under_way.run());
    host.fit();
    assert_eq!(host.observe(json!({"x": 2.5})), Reply::Asks(Reason::New));
}

#[test]
fn undoing_checks_brings_back_the_rate_of_checking() {
    let mut log = Log::new(&task("", "x = 'number'"));
    let rate = |log: &Log| {
        let key = &log.log_state.live().next().unwrap().situation.policy;
        log.log_state.policy(key).check_rate(&log.log_state.task().roles[0])
    };
    let check = |x| json!({"state": {"x": x}, "action": "left", "chose": "left"});
    let ids = [0, 1, 2].map(|x| log.put(check(x)).unwrap());
    assert_eq!(rate(&log), 1.0 / 5.5);
    ids[1..].iter().for_each(|id| log.undo(*id));
    assert_eq!(rate(&log), 0.4);
}

#[test]
fn checking_picks_up_after_a_change_but_not_after_a_lone_correction() {
    let rate_after = |change: fn(&mut Log, Uuid)| {
        let mut log = Log::new(&task("", "x = 'number'"));
        let first = log.teach(json!({"x": -1}), "left");
        for x in 0..80 {
            log.put(json!({"state": {"x": x}, "action": "left", "chose": "left"})).unwrap();
        }
        change(&mut log, first);
        let key = &log.log_state.live().next().unwrap().situation.policy;
        log.log_state.policy(key).check_rate(&log.log_state.task().roles[0])
    };
    assert_eq!(rate_after(|log, _| _ = log.teach(json!({"x": 100}), "right")), 0.01);
    let changes: [fn(&mut Log, Uuid); 3] = [
        |log, first| log.undo(first),
        |log, first| {
            log.put(json!({"state": {"x": -1}, "action": "right", "replaces": [first]})).unwrap();
        },
        |log, _| (100..110).for_each(|x| _ = log.teach(json!({"x": x}), "right")),
    ];
    assert_eq!(changes.map(rate_after), [1.0; 3]);
}

#[test]
fn a_replaced_lesson_returns_once_its_whole_chain_is_undone() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let replace = |id, action| json!({"state": {"red": true}, "action": action, "replaces": [id]});
    let first = log.teach(json!({"red": true}), "left");
    let second = log.put(replace(first, "right")).unwrap();
    let third = log.put(replace(second, "wait")).unwrap();
    log.undo(second);
    assert_eq!(log.log_state.lesson(first).unwrap().1, Standing::Replaced);
    assert_eq!(log.host().observe(json!({"red": true})), does("wait"));
    log.undo(third);
    assert_eq!(log.host().observe(json!({"red": true})), does("left"));
}

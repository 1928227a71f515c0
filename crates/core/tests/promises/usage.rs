use serde_json::json;
use tutela_core::Revision;
use tutela_core::wire::{MOST_USES, Use};

use crate::rig::{Host, Log, task};

fn uses(host: &mut Host) -> Vec<Use> {
    host.host_state.report(host.now).uses
}

#[test]
fn a_bounded_sample_gives_each_lesson_its_share_although_robots_decide_in_turn() {
    let mut log = Log::new(&task("", "x = 'bool'"));
    log.teach(json!({"x": true}), "left");
    log.teach(json!({"x": false}), "right");
    let mut host = log.host();
    let mut totals = [0, 0];
    for _ in 0..50 {
        for turn in 0..400 {
            host.observe(json!({"x": turn % 4 == 0}));
        }
        let reported = uses(&mut host);
        assert!(reported.iter().map(|used| used.samples as usize).sum::<usize>() <= MOST_USES);
        for used in reported {
            totals[used.lesson.0 as usize - 1] += used.decisions;
        }
    }
    assert!(
        (4000..6000).contains(&totals[0]) && (14_000..16_000).contains(&totals[1]),
        "{totals:?}"
    );
}

#[test]
fn a_decision_between_lessons_counts_for_one_that_taught_its_action() {
    let mut log = Log::new(&task("", "x = 'number'"));
    log.teach_two_sides(&json!({}));
    let mut host = log.host();
    host.observe(json!({"x": 12.2}));
    let [used] = uses(&mut host)[..] else { panic!("one use") };
    assert!(used.lesson > Revision(5) && used.decisions == 1);
}

#[test]
fn a_robot_that_stays_on_one_lesson_is_reported_and_one_that_moves_on_is_not() {
    let mut log = Log::new(&task("", "x = { type = 'number', tolerance = 0.1 }"));
    for x in 0..10 {
        log.teach(json!({"x": x}), "left");
    }
    let mut host = log.host();
    for x in 0..10 {
        host.observe(json!({"x": x}));
    }
    assert!(uses(&mut host).iter().all(|used| !used.is_repeated));
    for noise in 0..30 {
        host.observe(json!({"x": 2.0 + f64::from(noise) / 1000.0}));
    }
    let [used] = uses(&mut host)[..] else { panic!("one use") };
    assert!(used.lesson == Revision(3) && used.is_repeated);
}

//! A robot that is stuck, and whose reading is noisy.

use serde_json::json;
use tutela_core::policy::Reason::Failed;

use crate::rig::{Host, Log, Reply, does, task};

/// Noise of up to a millimetre, in no order.
fn noise(step: u32) -> f64 {
    f64::from(step * 7 % 11) / 5000.0 - 0.001
}

/// A robot that goes left for any `x` from 0 to 4, and has just done so at `x`.
fn driving(x: f64) -> (Log, Host) {
    let mut log = Log::new(&task("", "x = 'number'"));
    log.teach_two_sides(&json!({}));
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": x})), does("left"));
    (log, host)
}

fn fail_at(host: &mut Host, x: f64) -> Reply {
    host.line(json!({"state": {"x": x}, "failed": true}))
}

fn stuck_at(x: f64) -> (Log, Host) {
    let (log, mut host) = driving(x + noise(0));
    let replies = [1, 2, 3].map(|step| fail_at(&mut host, x + noise(step)));
    assert_eq!(replies, [does("left"), does("left"), Reply::Asks(Failed)]);
    (log, host)
}

#[test]
fn a_stuck_robot_with_a_noisy_reading_asks_after_three_failures_and_one_answer_frees_it() {
    for x in [2.5, 0.0] {
        let (mut log, mut host) = stuck_at(x);
        let question = host.host_state.oldest_question().unwrap().clone();
        for step in 4..100 {
            assert_eq!(host.observe(json!({"x": x + noise(step)})), Reply::Asks(Failed));
            assert_eq!(host.host_state.oldest_question(), Some(&question));
        }
        let state = json!({"x": question.state[0].get()});
        log.put(json!({"state": state, "action": "right", "allowed": ["right"]})).unwrap();
        host.follow(&log);
        assert_eq!(host.observe(json!({"x": x + noise(100)})), does("right"));
        // That worked, so the failures are over.
        assert_eq!(host.observe(json!({"x": x + noise(101)})), does("left"));
    }
}

#[test]
fn a_robot_that_gets_on_despite_failures_does_not_ask() {
    let (_, mut host) = driving(0.5);
    for x in [1.0, 1.5, 2.0, 2.5, 3.0, 3.5] {
        assert_eq!(fail_at(&mut host, x), does("left"));
    }
}

#[test]
fn failures_are_counted_where_the_robot_is_now() {
    let (_, mut host) = driving(1.0);
    for x in [1.001, 3.0, 3.001, 2.999] {
        assert_eq!(fail_at(&mut host, x), does("left"));
    }
    assert_eq!(fail_at(&mut host, 3.0), Reply::Asks(Failed));
}

#[test]
fn a_stuck_robot_that_is_carried_elsewhere_tries_again() {
    let (_, mut host) = stuck_at(2.5);
    assert_eq!(host.observe(json!({"x": 3.5})), does("left"));
}

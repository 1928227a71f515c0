//! Drives and demonstrations, on a virtual clock.

use serde_json::{Value as Json, json};
use tutela_core::log::Change;
use tutela_core::policy::Reason;
use tutela_core::showing::{HOLD_MS, Showing, ShowingKind, plan_lessons};
use tutela_core::wire::{Drive, ExampleBatch, FromMonitor, HostTime, Query, Run, ToMonitor, Up};
use tutela_core::{Moment, Revision};
use uuid::Uuid;

use crate::rig::{Host, Log, Reply, does, task};

const SHOWING: Uuid = Uuid::max();

fn red() -> Json {
    json!({"red": true})
}

fn drive(action: &str, given: Moment, showing: Option<Uuid>) -> Drive {
    let given = HostTime { run: Run(0), ms: given.0 };
    Drive {
        action: action.into(),
        given,
        for_ms: 5000,
        then_wait_ms: 0,
        is_renewal: false,
        showing,
    }
}

fn guide(host: &mut Host, action: &str, given: Moment, showing: Option<Uuid>) {
    let drive = drive(action, given, showing);
    host.host_state.reply(&Query::Drive("r1".into(), drive), host.now);
}

fn demonstrating(log: &mut Log) -> Host {
    let kind = ShowingKind::Demonstration;
    log.write(Change::Show(Showing { id: SHOWING, robot: "r1".into(), kind, is_open: true }));
    log.host()
}

fn next_batch(host: &mut Host) -> Option<ExampleBatch> {
    host.host_state.tell_monitor(true).into_iter().find_map(|message| match message {
        ToMonitor::Examples(batch) => Some(batch),
        _ => None,
    })
}

/// Plays the hub for one round, and leaves the fitting for later.
fn take(batch: &ExampleBatch, log: &mut Log, host: &mut Host) {
    plan_lessons(&batch.examples, &log.log_state).into_iter().for_each(|change| log.write(change));
    let revision = log.log_state.head().revision;
    host.host_state.hear_monitor(FromMonitor::Taught { round: batch.round, revision }, host.now);
    host.learn(log);
}

fn settle(log: &mut Log, host: &mut Host) {
    while let Some(batch) = next_batch(host) {
        take(&batch, log, host);
        host.fit();
    }
}

#[test]
fn a_guide_runs_from_when_it_was_given_and_its_robot_then_waits_to_hear_the_hub() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(red(), "left");
    let mut host = log.host();
    assert_eq!(host.observe(red()), does("left"));
    host.now = Moment(300);
    guide(&mut host, "right", Moment(0), None);
    host.now = Moment(0) + (HOLD_MS - 1);
    assert_eq!(host.observe(red()), does("right"));
    host.now = Moment(500);
    assert_eq!(host.observe(red()), Reply::Waits);
    assert!(host.host_state.tell(host.now).contains(&Up::Monitor(ToMonitor::Ping)));
    host.host_state.hear_monitor(FromMonitor::Pong, host.now);
    assert_eq!(host.observe(red()), does("left"));

    guide(&mut host, "right", Moment(0), None);
    assert_eq!(host.observe(red()), does("left"));
    assert_eq!(next_batch(&mut host), None);
}

#[test]
fn a_guide_can_have_its_robot_wait_for_a_teacher_who_is_cut_off_from_the_hub() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(red(), "left");
    let mut host = log.host();
    host.observe(red());
    let patient = Drive { then_wait_ms: 1000, ..drive("right", Moment(0), None) };
    host.host_state.reply(&Query::Drive("r1".into(), patient), host.now);
    for (ms, reply) in [(HOLD_MS + 999, Reply::Waits), (HOLD_MS + 1000, does("left"))] {
        host.now = Moment(0) + ms;
        host.host_state.hear_monitor(FromMonitor::Pong, host.now);
        assert_eq!(host.observe(red()), reply);
    }
}

#[test]
fn a_guided_action_that_keeps_failing_is_barred() {
    let mut host = Log::new(&task("ask_after_failures = 2", "red = 'bool'")).host();
    host.observe(red());
    guide(&mut host, "right", Moment(0), None);
    assert_eq!(host.observe(red()), does("right"));
    assert_eq!(host.line(json!({"state": red(), "failed": true})), does("right"));
    assert_eq!(host.line(json!({"state": red(), "failed": true})), Reply::Waits);
}

#[test]
fn the_last_key_in_one_state_is_what_a_drive_teaches() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(red(), "left");
    let mut host = log.host();
    host.observe(red());
    guide(&mut host, "right", Moment(0), Some(SHOWING));
    host.observe(red());
    let slip = next_batch(&mut host).unwrap();
    guide(&mut host, "left", Moment(0), Some(SHOWING));
    host.observe(red());
    take(&slip, &mut log, &mut host);
    settle(&mut log, &mut host);
    assert_eq!(log.host().observe(red()), does("left"));
}

#[test]
fn a_drive_teaches_again_what_a_rule_has_overruled() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    log.teach(red(), "left");
    log.rule(json!({"when": [], "action": "right"}));
    let mut host = log.host();
    assert_eq!(host.observe(red()), does("right"));
    guide(&mut host, "left", Moment(0), Some(SHOWING));
    host.observe(red());
    settle(&mut log, &mut host);
    assert_eq!(log.host().observe(red()), does("left"));
}

#[test]
fn a_demonstration_does_not_teach_moving_while_a_scan_is_unknown() {
    let mut log = Log::new(&task("", "scan = { type = 'scan', beams = 4, max = 2 }"));
    let mut host = demonstrating(&mut log);
    host.line(json!({"state": {"scan": null}, "did": "left"}));
    host.line(json!({"state": {"scan": [1, 1, 1, "inf"]}, "did": "left"}));
    settle(&mut log, &mut host);
    assert_eq!(log.host().observe(json!({"scan": null})), Reply::Asks(Reason::Missing));
    assert_eq!(log.host().observe(json!({"scan": [1, 1, 1, 8]})), does("left"));
}

#[test]
fn a_demonstration_yields_to_a_drive_that_came_after_its_start() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let mut host = demonstrating(&mut log);
    host.observe(red());
    guide(&mut host, "left", Moment(0), Some(Uuid::from_u128(77)));
    host.observe(red());
    settle(&mut log, &mut host);
    let mut host = log.host();
    host.line(json!({"state": red(), "did": "right"}));
    settle(&mut log, &mut host);
    assert_eq!(log.host().observe(red()), does("left"));
}

#[test]
fn the_question_of_a_robot_that_is_driven_away_is_kept() {
    let mut host = Log::new(&task("", "red = 'bool'")).host();
    host.observe(red());
    guide(&mut host, "left", Moment(0), None);
    host.observe(red());
    let [asked] = &host.host_state.report(host.now).questions[..] else { panic!("not one") };
    assert_eq!(asked.waiting, 0);
}

#[test]
fn a_round_that_is_sent_again_doubles_no_lesson_and_the_next_waits_for_the_fit() {
    let mut log = Log::new(&task("", "x = 'number'"));
    let mut host = demonstrating(&mut log);
    for step in 0..600 {
        let x = step * 37 % 600;
        host.line(json!({"state": {"x": x}, "did": if x < 300 { "left" } else { "right" }}));
    }
    let first = next_batch(&mut host).unwrap();
    assert_eq!(next_batch(&mut host).as_ref(), Some(&first));
    take(&first, &mut log, &mut host);
    assert_eq!(plan_lessons(&first.examples, &log.log_state), []);
    assert_eq!(next_batch(&mut host), None);
    host.fit();
    settle(&mut log, &mut host);
    assert!(log.log_state.live().count() < 120, "{}", log.log_state.live().count());
    assert_eq!(host.observe(json!({"x": 100.5})), does("left"));
    assert_eq!(host.observe(json!({"x": 500.5})), does("right"));
}

#[test]
fn a_demonstration_that_contradicts_itself_is_disputed_and_then_yields_to_the_teacher() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let mut host = demonstrating(&mut log);
    let waver = |log: &mut Log, host: &mut Host| {
        for did in ["left", "right"].repeat(10) {
            host.line(json!({"state": red(), "did": did}));
            settle(log, host);
        }
    };
    waver(&mut log, &mut host);
    assert_eq!(log.log_state.head().revision, Revision(3));
    assert_eq!(host.observe(red()), Reply::Asks(Reason::Disputed));
    let both = Vec::from_iter(log.log_state.live().map(|lesson| lesson.id));
    log.put(json!({"state": red(), "action": "left", "replaces": both})).unwrap();
    host.follow(&log);
    waver(&mut log, &mut host);
    assert_eq!(host.observe(red()), does("left"));
}

#[test]
fn a_closed_demonstration_takes_no_example_that_was_on_its_way() {
    let mut log = Log::new(&task("", "red = 'bool'"));
    let mut host = demonstrating(&mut log);
    host.line(json!({"state": red(), "did": "left"}));
    let batch = next_batch(&mut host).unwrap();
    assert_eq!(plan_lessons(&batch.examples, &log.log_state).len(), 1);
    log.write(Change::Show(log.log_state.showings().get(SHOWING).unwrap().showing.closed()));
    assert_eq!(plan_lessons(&batch.examples, &log.log_state), []);
}

#[test]
fn a_host_that_is_cut_off_keeps_a_bounded_number_of_examples_and_counts_the_rest() {
    let mut host = demonstrating(&mut Log::new(&task("", "x = 'number'")));
    for x in 0..5000 {
        host.line(json!({"state": {"x": x}, "did": "left"}));
    }
    let progress = host.host_state.reply(&Query::Robot("r1".into()), host.now).progress.showing;
    assert_eq!((progress.unsent, progress.missed), (4096, 904));
}

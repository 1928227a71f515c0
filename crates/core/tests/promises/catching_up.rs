//! A robot never acts on a state of the log that the hub has left behind and has told it of.

use std::ops::Range;

use serde_json::json;
use tutela_core::log::{Batch, Change, Follower, Learned, Parts, Pauses};
use tutela_core::policy::Reason::New;
use tutela_core::{Moment, Revision};

use crate::following::batch;
use crate::rig::Reply::{Asks, Paused, Waits};
use crate::rig::{Host, Log, Reply, does, task};

/// A host with its follower, and the pauses that it has stored.
struct Agent {
    host: Host,
    follower: Follower,
    stored: Pauses,
    is_disk_full: bool,
}

impl Agent {
    fn new(log: &Log) -> Self {
        let stored = Pauses::default();
        let mut follower = Follower::new(Some(log.log_state.head()), stored.clone());
        follower.open(Moment(0));
        Self { host: log.host(), follower, stored, is_disk_full: false }
    }

    fn hear(&mut self, batch: &Batch) {
        let store = |learned: &Learned| {
            if self.is_disk_full {
                return Err(());
            }
            self.stored = learned.pauses.clone();
            Ok(())
        };
        if let Some(learned) = self.follower.follow(batch, Moment(0), store).learned {
            self.host.host_state.learn(&learned, Moment(0)).unwrap();
        }
    }

    /// Gets the `count` entries after its mark.
    fn fetch(&mut self, log: &Log, count: usize) {
        let start = self.follower.mark().unwrap().revision.0 as usize + 1;
        self.hear(&batch(log, start..start + count));
    }

    fn at(&mut self, x: u32) -> Reply {
        self.host.observe(json!({"x": x}))
    }

    fn revision(&self) -> Revision {
        self.host.host_state.log().head().revision
    }
}

/// A table that goes left at 0.
fn table() -> Log {
    let mut log = Log::new(&task("learner = 'table'", "x = 'number'"));
    teach(&mut log, 0..1);
    log
}

fn teach(log: &mut Log, places: Range<u32>) {
    places.for_each(|x| _ = log.teach(json!({"x": x}), "left"));
}

fn undo_first(log: &mut Log) {
    let first = log.log_state.live().next().unwrap().id;
    log.undo(first);
}

#[test]
fn a_lesson_that_came_and_went_while_a_robot_was_away_is_never_obeyed() {
    let mut log = table();
    let mut agent = Agent::new(&log);
    let regretted = log.teach(json!({"x": 99}), "right");
    teach(&mut log, 1..5);
    log.undo(regretted);
    for _ in 0..3 {
        agent.fetch(&log, 2);
        assert_eq!((agent.at(99), agent.at(0)), (Asks(New), does("left")));
        agent.follower.open(Moment(0));
    }
    assert_eq!(agent.at(4), does("left"), "what came on the lines that dropped is kept");
}

#[test]
fn a_robot_that_holds_a_lesson_which_was_taken_back_waits_until_it_has_caught_up() {
    for is_replaced in [false, true] {
        let mut log = table();
        let mut agent = Agent::new(&log);
        let held = log.log_state.live().next().unwrap().id;
        teach(&mut log, 1..5);
        match is_replaced {
            true => _ = log.put(json!({"state": {"x": 0}, "action": "right", "replaces": [held]})),
            false => log.undo(held),
        }
        agent.fetch(&log, 1);
        assert_eq!(agent.at(0), Waits);
        assert!(agent.stored.is_outdated(), "it is to wait after a restart too");
        agent.fetch(&log, 4);
        assert_eq!(agent.at(0), if is_replaced { does("right") } else { Asks(New) });
        assert!(!agent.stored.is_outdated());
    }
}

#[test]
fn an_undo_waits_for_no_disk_and_no_late_heartbeat_hides_it() {
    let mut log = table();
    let mut agent = Agent::new(&log);
    let late = batch(&log, 2..2);
    undo_first(&mut log);
    agent.is_disk_full = true;
    agent.fetch(&log, 1);
    assert_eq!(agent.at(0), Waits);
    agent.hear(&late);
    assert_eq!(agent.at(0), Waits);
}

#[test]
fn a_pause_does_not_wait_for_a_catch_up_and_a_resume_does() {
    let mut log = table();
    let mut agent = Agent::new(&log);
    log.write(Change::Pause { robot: None, paused: true });
    agent.hear(&batch(&log, 3..3));
    assert_eq!(agent.at(0), Paused);
    log.write(Change::Pause { robot: None, paused: false });
    teach(&mut log, 1..2);
    agent.fetch(&log, 2);
    assert_eq!(agent.at(0), Paused);
    agent.fetch(&log, 1);
    assert_eq!(agent.at(0), does("left"));
}

#[test]
fn behind_a_head_that_keeps_moving_a_robot_uses_earlier_heads_that_still_stand() {
    let mut log = table();
    let mut agent = Agent::new(&log);
    teach(&mut log, 1..5);
    let first_head = log.log_state.head().revision;
    agent.fetch(&log, 2);
    teach(&mut log, 5..9);
    agent.fetch(&log, 3);
    assert_eq!(agent.revision(), first_head);

    let regretted = log.log_state.live().next_back().unwrap().id;
    teach(&mut log, 9..12);
    log.undo(regretted);
    agent.fetch(&log, 4);
    assert_eq!((agent.revision(), agent.at(8)), (first_head, Asks(New)));
    agent.fetch(&log, 3);
    assert_eq!(agent.revision(), log.log_state.head().revision);
}

#[test]
fn a_hub_that_lacks_only_entries_which_were_held_back_has_the_same_log() {
    let mut log = table();
    let mut agent = Agent::new(&log);
    teach(&mut log, 1..5);
    agent.fetch(&log, 3);

    let mut restored = table();
    restored.teach(json!({"x": 1}), "right");
    let unknown = agent.follower.open(Moment(0));
    let answer = Batch { unknown, ..batch(&restored, 0..3) };
    let learned = agent.follower.follow(&answer, Moment(0), |_| Ok::<_, ()>(())).learned.unwrap();
    assert!(!learned.anew && learned.entries == restored.entries[2..]);
}

#[test]
fn a_catch_up_goes_on_after_a_restart_from_what_was_held_back() {
    let mut log = table();
    let mut agent = Agent::new(&log);
    let mut restarted = Agent::new(&log);
    teach(&mut log, 1..5);
    agent.fetch(&log, 3);
    restarted.follower = restarted.follower.with_held_back(agent.follower.held_back());
    restarted.follower.open(Moment(0));
    restarted.fetch(&log, 1);
    assert_eq!(restarted.revision(), log.log_state.head().revision);
}

#[test]
fn no_robot_acts_on_and_no_fit_is_run_for_a_part_of_a_long_catch_up() {
    let mut log = Log::new(&task("", "x = 'number'"));
    let mut host = log.host();
    teach(&mut log, 0..5000);
    let entries = log.entries[1..].to_vec();
    let learned = Learned { anew: false, entries, pauses: Pauses::default() };
    assert!(learned.is_large());
    let mut parts = Parts::new(learned);
    while let Some(part) = parts.next_part() {
        host.host_state.learn(&part, Moment(0)).unwrap();
        assert_eq!(host.observe(json!({"x": 0})), Waits);
        assert!(host.host_state.next_fit().is_none());
    }
    assert_eq!(host.host_state.log().head(), log.log_state.head());
    host.host_state.learn(&parts.finish(), Moment(0)).unwrap();
    assert_eq!(host.observe(json!({"x": 4999})), does("left"));
    assert!(host.host_state.next_fit().is_some());
}

#[test]
fn however_many_lessons_were_undone_no_state_that_held_one_is_forgotten() {
    let mut log = table();
    let mut outdated = Vec::new();
    for x in 1..50 {
        let regretted = log.teach(json!({"x": x}), "right");
        outdated.push(log.log_state.head().revision);
        log.undo(regretted);
        teach(&mut log, x..x + 1);
    }
    let withdrawn = log.log_state.withdrawn();
    assert!(outdated.iter().all(|&revision| withdrawn.covers(revision)));
    assert!(!withdrawn.covers(Revision(1)) && !withdrawn.covers(log.log_state.head().revision));
    assert!(rmp_serde::to_vec_named(withdrawn).unwrap().len() < 100);
}

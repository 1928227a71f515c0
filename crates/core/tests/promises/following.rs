//! A host keeps its place in the log, and its pauses.

use std::ops::Range;
use std::sync::Arc;

use tutela_core::Moment;
use tutela_core::log::{Batch, Change, Entry, Followed, Follower, Pauses};

use crate::rig::{Log, task};

/// A task, and then a pause for each `true` and a resume for each `false`.
fn log(pauses: &[bool]) -> Log {
    let mut log = Log::new(&task("", "red = 'bool'"));
    pauses.iter().for_each(|&paused| log.write(Change::Pause { robot: None, paused }));
    log
}

pub fn batch(log: &Log, range: Range<usize>) -> Batch {
    Batch {
        after: range.start.checked_sub(1).map(|at| log.entries[at].mark),
        entries: log.entries[range].to_vec(),
        head: log.log_state.head(),
        pauses: log.log_state.pauses().clone(),
        withdrawn: log.log_state.withdrawn().clone(),
        loss: Default::default(),
        unknown: None,
    }
}

fn follower_of(log: &Log) -> Follower {
    let mut follower = Follower::new(Some(log.log_state.head()), log.log_state.pauses().clone());
    follower.open(Moment(0));
    follower
}

fn follow(follower: &mut Follower, batch: &Batch) -> Followed<()> {
    follower.follow(batch, Moment(0), |_| Ok(()))
}

fn is_paused(followed: Followed<()>) -> bool {
    followed.learned.unwrap().pauses.fleet()
}

#[test]
fn a_resume_that_comes_while_a_new_host_reads_the_log_holds() {
    let mut follower = Follower::new(None, Pauses::default());
    follower.open(Moment(0));
    assert!(is_paused(follow(&mut follower, &batch(&log(&[true]), 2..2))));
    assert!(!is_paused(follow(&mut follower, &batch(&log(&[true, false]), 0..3))));
}

#[test]
fn a_full_disk_holds_back_a_resume_but_no_pause() {
    let mut follower = follower_of(&log(&[]));
    let mut refuse = |batch| follower.follow(&batch, Moment(0), |_| Err(()));
    assert!(is_paused(refuse(batch(&log(&[true]), 1..2))));
    let resumed = batch(&log(&[true, false]), 1..3);
    let followed = refuse(resumed.clone());
    assert!(followed.learned.as_ref().unwrap().entries.is_empty());
    assert!(is_paused(followed));
    assert!(!is_paused(follow(&mut follower, &resumed)));
}

#[test]
fn a_pause_counts_as_having_arrived_only_once_it_is_stored() {
    let mut follower = follower_of(&log(&[]));
    let paused = batch(&log(&[true]), 1..2);
    let pauses = follower.follow(&paused, Moment(0), |_| Err(())).learned.unwrap().pauses;
    assert_eq!((pauses.fleet(), pauses.stored_as_of(None)), (true, None));
    let pauses = follow(&mut follower, &paused).learned.unwrap().pauses;
    assert_eq!(pauses.stored_as_of(None), Some(paused.head.revision));
}

#[test]
fn a_pause_from_a_longer_log_lasts_until_the_next_resume() {
    let mut follower = follower_of(&log(&[false, false, false, false, true]));
    let mut other = Batch { unknown: follower.mark(), ..batch(&log(&[true, false]), 0..3) };
    other.entries[0] = Arc::new(Entry { teacher: "bob".into(), ..(*other.entries[0]).clone() });
    let learned = follow(&mut follower, &other).learned.unwrap();
    assert!(learned.anew && learned.pauses.fleet());
    assert!(!is_paused(follow(&mut follower, &batch(&log(&[true, false, false]), 3..4))));
}

#[test]
fn going_back_to_the_log_of_a_carried_pause_lifts_it_by_no_old_resume() {
    let mut follower = follower_of(&log(&[false, true]));
    let emptied = Batch { unknown: follower.mark(), ..batch(&log(&[]), 0..1) };
    assert!(is_paused(follow(&mut follower, &emptied)));
    follower.open(Moment(0));
    assert!(is_paused(follow(&mut follower, &batch(&log(&[false]), 1..2))));
    assert!(!is_paused(follow(&mut follower, &batch(&log(&[false, false]), 2..3))));
}

#[test]
fn a_host_is_connected_once_it_has_what_it_missed() {
    let (mut follower, hub) = (follower_of(&log(&[])), log(&[false]));
    assert!(!follow(&mut follower, &batch(&hub, 2..2)).connects);
    assert!(follow(&mut follower, &batch(&hub, 1..2)).connects);
    assert!(!follow(&mut follower, &batch(&hub, 2..2)).connects);
}

#[test]
fn a_fetch_is_made_again_only_after_a_second() {
    let (mut follower, heartbeat) = (follower_of(&log(&[])), batch(&log(&[false]), 2..2));
    let fetches = |ms| follower.follow(&heartbeat, Moment(ms), |_| Ok::<_, ()>(())).fetch;
    assert_eq!([250, 1000, 1250, 1500].map(fetches), [false, false, true, false]);
}

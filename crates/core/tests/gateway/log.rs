use tutela_core::log::{Change, Follower, Learned};
use tutela_core::wire::{Down, HEARTBEAT_MS, Up};
use tutela_core::{EntryId, Lesson, Revision};
use uuid::Uuid;

use crate::bench::{Bench, Host, LEFT, RIGHT, TASK};

/// Runs a follower until it has nothing to fetch. Returns what it learned, and its fetches.
fn follow(bench: &mut Bench, host: &Host, follower: &mut Follower) -> (Vec<Learned>, usize) {
    let (mut learned, mut fetches) = (Vec::new(), 0);
    loop {
        let sent = bench.sent_to(host);
        if sent.is_empty() {
            return (learned, fetches);
        }
        for message in sent {
            let Down::Log(batch) = message else { continue };
            assert!(rmp_serde::to_vec_named(&batch).unwrap().len() < 100_000);
            let followed = follower.follow(&batch, bench.now, |_| Ok::<_, ()>(()));
            learned.extend(followed.learned);
            if followed.fetch {
                fetches += 1;
                bench.send(host, Up::Fetch(follower.mark()));
            }
        }
    }
}

#[test]
fn a_long_log_arrives_whole_in_bounded_batches() {
    let mut bench = Bench::new();
    for front in 0..1000 {
        bench.teach(bench.lesson(front.into(), LEFT));
    }
    let host = bench.join(1);
    let (learned, fetches) = follow(&mut bench, &host, &mut Follower::default());
    assert!(fetches > 1);
    assert_eq!((learned.len(), learned[0].anew, learned[0].entries.len()), (1, true, 1001));
}

#[test]
fn a_lesson_is_pushed_at_once_and_a_lost_one_is_fetched_after_a_heartbeat() {
    let (mut bench, mut follower) = (Bench::new(), Follower::default());
    let host = bench.join(1);
    follow(&mut bench, &host, &mut follower);
    bench.teach(bench.lesson(1.0, LEFT));
    let (learned, fetches) = follow(&mut bench, &host, &mut follower);
    assert_eq!((learned.len(), fetches), (1, 0));

    bench.teach(bench.lesson(2.0, LEFT));
    bench.gateway.take_outputs();
    bench.pass(HEARTBEAT_MS);
    follow(&mut bench, &host, &mut follower);
    assert_eq!(follower.mark(), Some(bench.gateway.log().head()));
}

#[test]
fn a_host_from_another_log_starts_over() {
    for revision in [1, 99] {
        let mut bench = Bench::new();
        bench.teach(bench.lesson(1.0, LEFT));
        let stranger = EntryId { revision: Revision(revision), stamp: 8 };
        let host = bench.join(1);
        let (learned, _) =
            follow(&mut bench, &host, &mut Follower::new(Some(stranger), Default::default()));
        assert!(learned[0].anew && learned[0].entries.len() == 2);
    }
}

#[test]
fn a_pause_reaches_hosts_before_it_is_stored_and_outlasts_an_earlier_resume() {
    let (mut bench, mut follower) = (Bench::new(), Follower::default());
    let host = bench.join(1);
    follow(&mut bench, &host, &mut follower);
    let resume = bench.draft(vec![Change::Pause { robot: None, paused: false }]);
    bench.gateway.pause(None, "t").unwrap();
    assert!(follow(&mut bench, &host, &mut follower).0[0].pauses.fleet());

    bench.gateway.append(&resume, bench.now).unwrap();
    assert!(follow(&mut bench, &host, &mut follower).0[0].pauses.fleet());
    assert!(bench.gateway.has_unsaved());

    bench.write(vec![Change::Pause { robot: None, paused: false }]);
    assert!(!follow(&mut bench, &host, &mut follower).0[0].pauses.fleet());
    assert!(!bench.gateway.has_unsaved());
}

#[test]
fn hosts_get_none_of_a_write_until_its_last_part() {
    let mut bench = Bench::new();
    let mut follower = Follower::default();
    let ids = [1.0, 2.0].map(|front| bench.teach(bench.lesson(front, LEFT)));
    let host = bench.join(1);
    follow(&mut bench, &host, &mut follower);
    let parts = bench.draft(ids.map(|id| Change::Undo(vec![id])).into());

    bench.gateway.follow(&parts[..1], &Default::default(), bench.now).unwrap();
    bench.gateway.pause(None, "t").unwrap();
    bench.send(&host, Up::Fetch(follower.mark()));
    let (learned, _) = follow(&mut bench, &host, &mut follower);
    assert!(learned.iter().all(|learned| learned.entries.is_empty()));
    assert!(learned[0].pauses.fleet() && learned[0].pauses.is_outdated());

    bench.gateway.append(&parts[1..], bench.now).unwrap();
    let (learned, _) = follow(&mut bench, &host, &mut follower);
    assert_eq!((learned.len(), learned[0].entries.len()), (1, 2));
    assert!(!learned[0].pauses.is_outdated());
}

#[test]
fn an_undo_of_any_size_fits_in_messages() {
    let bench = Bench::new();
    let entries = bench.draft(vec![Change::Undo((0..300_000).map(Uuid::from_u128).collect())]);
    let sizes = entries.iter().map(|entry| match &entry.change {
        Change::Undo(ids) => ids.len(),
        _ => 0,
    });
    assert_eq!(sizes.clone().sum::<usize>(), 300_000);
    assert!(sizes.max().unwrap() * size_of::<Uuid>() < 1 << 20);
}

#[test]
fn an_answer_that_keeps_changing_suggests_a_missing_feature() {
    let mut bench = Bench::new();
    let first = bench.teach(bench.lesson(1.0, LEFT));
    let second = bench.teach(Lesson { replaces: vec![first], ..bench.lesson(1.0, RIGHT) });
    assert!(bench.gateway.disputes(9).is_empty());
    let third = bench.teach(Lesson { replaces: vec![second], ..bench.lesson(1.0, LEFT) });
    let dispute = &bench.gateway.disputes(9)[0];
    assert_eq!((dispute.sides.len(), dispute.changes, dispute.missing_feature), (1, 2, true));
    assert_eq!(bench.gateway.roles(bench.now)[0].unsettled, 0);
    bench.write(vec![Change::Undo(vec![third])]);
    assert!(bench.gateway.disputes(9).is_empty());
}

#[test]
fn contradictions_that_an_undo_or_a_retired_feature_brings_are_disputes() {
    let mut bench = Bench::new();
    let first = bench.teach(bench.lesson(1.0, LEFT));
    let second = bench.teach(Lesson { replaces: vec![first], ..bench.lesson(1.0, RIGHT) });
    let third = bench.teach(bench.lesson(1.0, RIGHT));
    bench.write(vec![Change::Undo(vec![second])]);
    assert_eq!(bench.gateway.disputes(9)[0].sides.len(), 2);
    bench.write(vec![Change::Undo(vec![third])]);
    bench.teach(bench.lesson(2.0, RIGHT));
    assert_eq!(bench.gateway.roles(bench.now)[0].disputes, 0);

    let task =
        TASK.replace("front = \"number\"", "").replace("shares", "retired = [\"front\"]\nshares");
    bench.write(vec![Change::Task(task)]);
    assert_eq!(bench.gateway.roles(bench.now)[0].disputes, 1);
    assert_eq!(bench.gateway.lesson(third).unwrap().0.state.0.len(), 2);
}

use tutela_core::Revision;
use tutela_core::gateway::{Output, Presence, RegistryChange};
use tutela_core::log::Change;
use tutela_core::routing::Peer;
use tutela_core::wire::{Down, Leaver, Query, Reply, Report, RobotSearch, Status, Up};

use crate::bench::{Bench, Host, LEFT, asked, has};

fn is_refused(bench: &mut Bench, host: &Host) -> bool {
    bench.gateway.take_outputs();
    bench.pass(250);
    bench.sent_to(host).contains(&Down::Taken("r1".into()))
}

/// The run whose robot is shown.
fn shown(bench: &Bench) -> Vec<u64> {
    bench.gateway.robots(9).iter().map(|view| view.revision.0).collect()
}

#[test]
fn a_silent_hosts_robots_stay_visible_as_offline_and_its_questions_go() {
    let mut bench = Bench::new();
    let (mut agent, mut world) = (bench.join(1), bench.join(2));
    world.head.simulated = true;
    let waits = |report: &mut Report| {
        has("r1", 0)(report);
        (report.questions, report.tallies[0].decisions) = (vec![asked(1.0, 1, 0)], 5);
    };
    bench.report(&mut agent, waits);
    bench.report(&mut world, has("sim", 0));
    bench.pass(2000);
    assert_eq!((bench.robots(), bench.questions().len()), ([2, 0, 0, 0], 1));
    bench.pass(500);
    assert_eq!((bench.robots(), bench.questions().len()), ([0, 0, 0, 1], 0));
    assert_eq!(bench.gateway.robots(9)[0].status, Status::Offline);

    bench.report(&mut agent, waits);
    assert_eq!((bench.robots(), bench.questions().len()), ([1, 0, 0, 0], 1));
    assert_eq!(bench.gateway.roles(bench.now)[0].tally.decisions, 5);
    bench.send(&agent, Up::Bye(agent.head.run));
    assert_eq!(bench.robots(), [0; 4]);
}

#[test]
fn a_reconnection_takes_the_place_of_the_old_line() {
    let mut bench = Bench::new();
    let mut old = bench.join(1);
    bench.report(&mut old, has("r1", 0));
    let mut new = Host { head: old.head, ..bench.join(1) };
    bench.report(&mut new, has("r1", 0));
    let hangs_up = |it: &Output| matches!(it, Output::HangUp(line) if *line == old.line);
    assert!(bench.gateway.take_outputs().iter().any(hangs_up));
    bench.gateway.close(old.line);
    assert_eq!(bench.robots(), [1, 0, 0, 0]);
}

#[test]
fn a_restarted_agent_is_not_refused_while_its_old_socket_lingers() {
    let mut bench = Bench::new();
    let (mut old, mut new) = (bench.join(1), bench.join(2));
    bench.report(&mut old, has("r1", 60_000));
    for beat in 0..16 {
        bench.report(&mut new, has("r1", beat * 250));
        assert!(!is_refused(&mut bench, &new));
        assert_eq!((bench.robots(), shown(&bench)), ([1, 0, 0, 0], vec![2]));
    }
}

#[test]
fn of_two_live_agents_with_one_name_the_younger_is_refused_until_the_older_goes() {
    for older_reports_first in [true, false] {
        let mut bench = Bench::new();
        let (mut older, mut younger) = (bench.join(1), bench.join(2));
        if older_reports_first {
            bench.report(&mut older, has("r1", 60_000));
        }
        for beat in 0..8 {
            bench.report(&mut younger, has("r1", beat * 500));
            bench.report(&mut older, has("r1", 60_000 + beat * 500));
            assert!(!is_refused(&mut bench, &older));
            assert!(is_refused(&mut bench, &younger) || beat == 0);
        }
        assert_eq!((bench.robots(), shown(&bench)), ([1, 0, 0, 0], vec![1]));
        bench.gateway.close(older.line);
        assert!(!is_refused(&mut bench, &younger));
        assert_eq!((bench.robots(), shown(&bench)), ([1, 0, 0, 0], vec![2]));
    }
}

#[test]
fn a_robot_that_moves_without_a_word_is_stored_where_it_went() {
    for old_reports_first in [true, false] {
        let mut bench = Bench::new();
        let (mut old, mut new) = (bench.join(1), bench.join(2));
        let has_been_quiet = |quiet_ms| {
            move |report: &mut Report| {
                has("r1", 60_000 + quiet_ms)(report);
                report.robots[0].quiet_ms = quiet_ms;
            }
        };
        if old_reports_first {
            bench.report(&mut old, has_been_quiet(100));
        }
        for beat in 0..3 {
            bench.report(&mut new, has("r1", beat * 500));
            bench.report(&mut old, has_been_quiet(100 + beat * 500));
            bench.pass(500);
        }
        bench.gateway.close(new.line);
        bench.report(&mut old, has_been_quiet(1600));
        let stored = bench.gateway.take_registry_changes().pop();
        let Some(RegistryChange::Robot(_, Some(Presence::Registered(robot)))) = stored else {
            panic!("{stored:?}");
        };
        assert_eq!(robot.run, new.head.run);
    }
}

#[test]
fn a_paused_twin_does_not_hide_that_a_pause_has_not_reached_the_holder_of_its_name() {
    let mut bench = Bench::new();
    let (mut holder, mut twin) = (bench.join(1), bench.join(2));
    bench.report(&mut holder, has("r1", 60_000));
    bench.gateway.pause(None, "t").unwrap();
    bench.pass(250);
    twin.head.paused = Some(twin.head.revision);
    bench.report(&mut twin, has("r1", 0));
    assert_eq!(bench.gateway.unreached().robots, ["r1".into()]);
}

#[test]
fn a_twin_that_has_gone_silent_does_not_take_the_stored_place_of_a_robot_that_is_cut_off() {
    let mut bench = Bench::new();
    let mut holder = bench.join(1);
    bench.report(&mut holder, has("r1", 60_000));
    let stored = bench.gateway.take_registry_changes().into_iter().map(|change| (change, 50_000));
    let mut restarted = Bench::new();
    restarted.gateway.restore_registry(stored, restarted.now);
    let mut twin = restarted.join(2);
    restarted.gateway.pause(None, "t").unwrap();
    twin.head.paused = Some(twin.head.revision);
    restarted.report(&mut twin, |report| {
        has("r1", 51_000)(report);
        (report.robots[0].status, report.robots[0].quiet_ms) = (Status::Offline, 10_000);
    });
    assert_eq!(restarted.gateway.unreached().robots, ["r1".into()]);
}

#[test]
fn a_late_report_that_a_robot_has_left_does_not_take_it_from_its_next_agent() {
    let mut bench = Bench::new();
    let (mut old, mut new) = (bench.join(1), bench.join(2));
    let has_left = |report: &mut Report| {
        report.left = vec![Leaver { robot: "r1".into(), quiet_ms: 0 }];
    };
    bench.report(&mut old, has("r1", 60_000));
    bench.report(&mut old, has_left);
    let sent = bench.now;
    bench.pass(500);
    bench.report(&mut new, has("r1", 0));
    bench.gateway.close(new.line);
    bench.pass(500);
    bench.report(&mut old, |report| {
        has_left(report);
        report.head.clock_ms = sent.0;
    });
    assert_eq!((bench.robots(), shown(&bench)), ([0, 0, 0, 1], vec![2]));
}

#[test]
fn a_robot_token_neither_shows_nor_displaces_another_robot() {
    let mut bench = Bench::new();
    let mut r1 = bench.join_as(Peer::Robot("r1".into()), 1);
    let mut r2 = bench.join_as(Peer::Robot("r2".into()), 1);
    bench.report(&mut r1, has("r1/arm", 0));
    r2.head.sequence = 99;
    bench.report(&mut r2, has("r1", 0));
    let leaver = Leaver { robot: "r1/arm".into(), quiet_ms: 0 };
    bench.report(&mut r2, |report| report.left = vec![leaver]);
    bench.send(&r2, Up::Bye(r1.head.run));
    let names: Vec<_> =
        bench.gateway.robots(9).into_iter().map(|it| (it.name, it.status)).collect();
    assert_eq!(names, [("r1/arm".into(), Status::Acting)]);
}

#[test]
fn a_pause_names_the_robots_that_it_has_not_reached() {
    let mut bench = Bench::new();
    let (mut near, mut far) = (bench.join(1), bench.join(2));
    bench.report(&mut near, has("near", 0));
    bench.report(&mut far, has("far", 0));
    bench.gateway.close(far.line);
    assert_eq!(bench.gateway.unreached().count, 0);
    bench.gateway.pause(None, "t").unwrap();
    assert_eq!(bench.gateway.unreached().count, 2);
    near.head.paused = Some(near.head.revision);
    bench.report(&mut near, has("near", 0));
    assert_eq!(bench.gateway.unreached().robots, ["far".into()]);
}

#[test]
fn a_report_of_an_earlier_pause_does_not_show_that_a_later_one_has_arrived() {
    for robot in [None, Some("r1".into())] {
        let mut bench = Bench::new();
        let mut host = bench.join(1);
        let mut report_pause = |bench: &mut Bench, as_of| {
            bench.report(&mut host, |report| {
                has("r1", 0)(report);
                report.head.paused = Some(as_of).filter(|_| robot.is_none());
                report.robots[0].paused_by_name = Some(as_of).filter(|_| robot.is_some());
            });
            bench.gateway.unreached().count
        };
        let set = |paused| vec![Change::Pause { robot: robot.clone(), paused }];
        bench.write(set(true));
        assert_eq!(report_pause(&mut bench, Revision(1)), 0);
        bench.write(set(false));
        bench.write(set(true));
        assert_eq!(bench.gateway.unreached().robots, ["r1".into()]);
        assert_eq!(report_pause(&mut bench, Revision(1)), 1);
        assert_eq!(report_pause(&mut bench, Revision(3)), 0);
    }
}

#[test]
fn autonomy_follows_recent_decisions_and_its_curve_is_bounded() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    for second in 1..=300 {
        bench.report(&mut host, |report| {
            let tally = &mut report.tallies[0];
            (tally.decisions, tally.helped) = (second * 20, second.min(200) * 10);
        });
        bench.pass(1000);
        bench.teach(bench.lesson(second as f64, LEFT));
    }
    let curve = bench.gateway.curve();
    assert_eq!((curve[0].autonomy, curve[curve.len() - 1].autonomy), (0.5, 1.0));
    assert!(curve.len() <= 128 && curve.is_sorted_by_key(|point| point.lessons));
}

#[test]
fn a_query_merges_replies_and_does_not_wait_for_ever() {
    let mut bench = Bench::new();
    let (mut agent, mut world, mut frozen) = (bench.join(1), bench.join(2), bench.join(3));
    (world.head.simulated, frozen.head.simulated) = (true, true);
    bench.report(&mut agent, has("b", 0));
    bench.report(&mut frozen, |_| {});
    bench.report(&mut world, has("a", 0));
    let robots =
        bench.gateway.robots(9).into_iter().filter(|it| it.revision == Revision(2)).collect();
    let number = bench
        .gateway
        .query(Query::Robots(RobotSearch { limit: 9, ..Default::default() }), bench.now);
    let reply = Reply {
        task_version: world.head.task_version,
        robots,
        matches: 1,
        timeline: Vec::new(),
        scene: None,
        progress: Default::default(),
        frees: 0,
    };
    bench.send(&world, Up::Reply(number, reply));
    bench.pass(2000);
    let found = bench.gateway.take_outputs().into_iter().find_map(|output| match output {
        Output::Found(_, found) => {
            Some(found.robots.into_iter().map(|it| it.name).collect::<Vec<_>>())
        }
        _ => None,
    });
    assert_eq!(found.unwrap(), ["a".into(), "b".into()]);
}

#[test]
fn a_robot_that_moved_to_an_agent_which_is_then_cut_off_is_unreached_unless_it_was_a_twin() {
    let cases = [(Status::Offline, true), (Status::Offline, false), (Status::Paused, true)];
    for (status, old_reports_first) in cases {
        let mut bench = Bench::new();
        let (mut old, mut new) = (bench.join(1), bench.join(2));
        if old_reports_first {
            bench.report(&mut old, has("r1", 60_000));
        }
        bench.report(&mut new, has("r1", 0));
        bench.report(&mut old, has("r1", 60_000));
        bench.gateway.close(new.line);
        bench.gateway.pause(None, "t").unwrap();
        old.head.paused = Some(old.head.revision);
        bench.report(&mut old, has("r1", 60_000));
        assert_eq!(bench.gateway.unreached().robots, ["r1".into()]);

        for _ in 0..2 {
            bench.pass(1500);
            bench.report(&mut old, |report| {
                has("r1", 63_000)(report);
                report.robots[0].status = status;
            });
        }
        assert_eq!(bench.gateway.unreached().count, u64::from(status == Status::Offline));
    }
}

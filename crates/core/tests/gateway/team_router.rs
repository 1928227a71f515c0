use tutela_core::routing::Peer;
use tutela_core::task::RoleId;
use tutela_core::wire::{Down, TeamUpdate, TeamUpdates, Up};

use crate::bench::{Bench, Host};

fn update(host: &Host, robot: &str, team: &str, sequence: u64) -> TeamUpdate {
    let (robot, team, said) =
        (robot.into(), team.into(), Some([true.into()].into_iter().collect()));
    TeamUpdate {
        robot,
        role: RoleId(0),
        team,
        run: host.head.run,
        sequence,
        clock_ms: 100,
        quiet_ms: 5,
        said,
    }
}

fn say(bench: &mut Bench, host: &Host, update: TeamUpdate) {
    bench.send(
        host,
        Up::TeamUpdates(TeamUpdates {
            task_version: host.head.task_version,
            updates: vec![update],
        }),
    );
}

fn heard(bench: &mut Bench, host: &Host) -> Vec<TeamUpdate> {
    let updates = bench.sent_to(host).into_iter().flat_map(|message| match message {
        Down::TeamUpdates(updates) => updates.updates,
        _ => Vec::new(),
    });
    updates.collect()
}

#[test]
fn a_voice_reaches_its_own_team_once_and_nobody_else() {
    let mut bench = Bench::new();
    let (one, two, other) = (bench.join(1), bench.join(2), bench.join(3));
    say(&mut bench, &two, update(&two, "r2", "red", 1));
    say(&mut bench, &other, update(&other, "r3", "blue", 1));
    for sequence in [2, 2, 1] {
        say(&mut bench, &one, update(&one, "r1", "red", sequence));
    }
    assert_eq!(heard(&mut bench, &two), [update(&one, "r1", "red", 2)]);
    say(&mut bench, &one, update(&one, "r1", "red", 3));
    assert_eq!(heard(&mut bench, &other), []);
}

#[test]
fn a_newcomer_hears_the_latest_voices_as_old_as_they_are() {
    let mut bench = Bench::new();
    let one = bench.join(1);
    say(&mut bench, &one, update(&one, "r1", "red", 1));
    say(&mut bench, &one, TeamUpdate { said: None, ..update(&one, "r2", "red", 2) });
    bench.gateway.close(one.line);
    bench.pass(3000);
    let two = bench.join(2);
    say(&mut bench, &two, update(&two, "r3", "red", 1));
    let heard = heard(&mut bench, &two);
    assert_eq!(
        heard[0],
        TeamUpdate { clock_ms: 3100, quiet_ms: 3005, ..update(&one, "r1", "red", 1) }
    );
    assert_eq!((heard.len(), &heard[1].said), (2, &None));
}

#[test]
fn a_voice_for_another_robot_or_of_the_wrong_shape_is_dropped() {
    let mut bench = Bench::new();
    let (listener, r1) = (bench.join(1), bench.join_as(Peer::Robot("r1".into()), 2));
    say(&mut bench, &listener, update(&listener, "r0", "red", 1));
    say(&mut bench, &r1, update(&r1, "r10", "red", 1));
    say(
        &mut bench,
        &r1,
        TeamUpdate { said: Some(Default::default()), ..update(&r1, "r1", "red", 2) },
    );
    say(&mut bench, &r1, update(&r1, "r1/arm", "red", 3));
    assert_eq!(heard(&mut bench, &listener), [update(&r1, "r1/arm", "red", 3)]);
}

#[test]
fn robots_that_come_and_go_do_not_pile_up() {
    let mut bench = Bench::new();
    let one = bench.join(1);
    for number in 0..3000 {
        say(
            &mut bench,
            &one,
            TeamUpdate { said: None, ..update(&one, &format!("r{number}"), "red", number) },
        );
    }
    let two = bench.join(2);
    say(&mut bench, &two, update(&two, "new", "red", 1));
    assert_eq!(heard(&mut bench, &two).len(), 1024);
}

#[test]
fn an_old_farewell_does_not_hide_a_robot_that_has_joined_another_host() {
    let mut bench = Bench::new();
    let (old, new, newcomer) = (bench.join(1), bench.join(2), bench.join(3));
    say(&mut bench, &new, update(&new, "r1", "red", 1));
    say(
        &mut bench,
        &old,
        TeamUpdate { said: None, quiet_ms: 9000, ..update(&old, "r1", "red", 7) },
    );
    say(&mut bench, &newcomer, update(&newcomer, "r2", "red", 1));
    assert_eq!(heard(&mut bench, &newcomer), [update(&new, "r1", "red", 1)]);
}

#[test]
fn the_farewells_of_two_robots_with_one_name_both_arrive() {
    let mut bench = Bench::new();
    let (holder, twin, listener) = (bench.join(1), bench.join(2), bench.join(3));
    say(&mut bench, &listener, update(&listener, "r2", "red", 1));
    let first = TeamUpdate { said: None, ..update(&holder, "r1", "red", 1) };
    let second = TeamUpdate { said: None, quiet_ms: 9000, ..update(&twin, "r1", "red", 1) };
    say(&mut bench, &holder, first.clone());
    say(&mut bench, &twin, second.clone());
    assert_eq!(heard(&mut bench, &listener), [first, second]);
}

#[test]
fn a_robot_that_returns_to_its_team_hears_of_silent_teammates_again() {
    let mut bench = Bench::new();
    let (dead, own) = (bench.join(1), bench.join(2));
    say(&mut bench, &dead, update(&dead, "r1", "red", 1));
    say(&mut bench, &own, update(&own, "r2", "red", 1));
    say(&mut bench, &own, TeamUpdate { said: None, ..update(&own, "r2", "red", 2) });
    heard(&mut bench, &own);
    say(&mut bench, &own, update(&own, "r2", "red", 3));
    assert_eq!(heard(&mut bench, &own), [update(&dead, "r1", "red", 1)]);
}

#[test]
fn one_token_cannot_take_all_the_room_for_voices() {
    let mut bench = Bench::new();
    let greedy = bench.join_as(Peer::Robot("greedy".into()), 1);
    let updates = (0..100_000).map(|number| update(&greedy, &format!("greedy/{number}"), "own", 1));
    let updates =
        TeamUpdates { task_version: greedy.head.task_version, updates: updates.collect() };
    bench.send(&greedy, Up::TeamUpdates(updates));
    let (listener, speaker) = (bench.join(2), bench.join(3));
    say(&mut bench, &listener, update(&listener, "r2", "red", 1));
    say(&mut bench, &speaker, update(&speaker, "r3", "red", 1));
    assert_eq!(heard(&mut bench, &listener), [update(&speaker, "r3", "red", 1)]);
}

#[test]
fn the_voices_of_a_revoked_token_are_not_repeated() {
    let mut bench = Bench::new();
    let revoked = bench.join_as(Peer::Robot("r1".into()), 1);
    say(&mut bench, &revoked, update(&revoked, "r1/arm", "red", 1));
    bench.gateway.revoke_token(&"r1".into(), bench.now);
    let newcomer = bench.join(2);
    say(&mut bench, &newcomer, update(&newcomer, "r2", "red", 1));
    assert_eq!(heard(&mut bench, &newcomer), []);
}

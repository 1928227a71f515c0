use std::collections::BTreeSet;

use tutela_core::Name;
use tutela_core::gateway::RegistryChange;
use tutela_core::routing::Peer;
use tutela_core::share::TOKEN_SHARE;
use tutela_core::wire::{Down, RobotView, TeamQuery, Up};

use crate::bench::{Bench, Host, has};

/// Reports robots named `prefix/0` and so on, all in one team.
fn report_many(bench: &mut Bench, host: &mut Host, prefix: &str, count: usize) -> Vec<Name> {
    let names = Vec::from_iter((0..count).map(|number| Name::from(format!("{prefix}/{number}"))));
    for names in names.chunks(1024) {
        bench.report(host, |report| {
            has("model", 0)(report);
            let model = RobotView { team: Some("team".into()), ..report.robots[0].clone() };
            let views = names.iter().map(|name| RobotView { name: name.clone(), ..model.clone() });
            report.robots = views.collect();
        });
    }
    names
}

fn listed(bench: &Bench) -> Vec<Name> {
    bench.gateway.robots(usize::MAX).into_iter().map(|robot| robot.name).collect()
}

#[test]
fn a_token_has_a_share_of_the_names_which_is_freed_when_it_is_revoked() {
    let mut bench = Bench::new();
    let mut greedy = bench.join_as(Peer::Robot("greedy".into()), 1);
    bench.report(&mut greedy, has("greedy", 0));
    report_many(&mut bench, &mut greedy, "greedy", 65_536);
    let mut other = bench.join_as(Peer::Robot("r1".into()), 2);
    bench.report(&mut other, has("r1/arm", 0));
    assert!(listed(&bench).contains(&"r1/arm".into()));
    assert_eq!(listed(&bench).len(), TOKEN_SHARE + 1);

    bench.gateway.revoke_token(&"greedy".into(), bench.now);
    bench.report(&mut greedy, has("greedy/late", 0));
    assert_eq!(listed(&bench), ["greedy".into(), "r1/arm".into()]);
    assert_eq!(bench.gateway.tokens(), ["r1".into()].into());
}

#[test]
fn a_token_is_listed_even_in_a_fleet_that_is_full() {
    let mut bench = Bench::new();
    let mut owner = bench.join(1);
    report_many(&mut bench, &mut owner, "many", 66_000);
    let mut other = bench.join_as(Peer::Robot("r1".into()), 2);
    bench.report(&mut other, has("r1", 0));
    assert_eq!(listed(&bench).len(), 65_536 + 1);
    assert!(listed(&bench).contains(&"r1".into()));
}

#[test]
fn robots_that_come_and_go_leave_a_bounded_number_of_rows() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    for round in 0..20 {
        let names = report_many(&mut bench, &mut host, &round.to_string(), 1000);
        let left = names.into_iter().map(|robot| tutela_core::wire::Leaver { robot, quiet_ms: 0 });
        bench.report(&mut host, |report| report.left = left.collect());
    }
    let mut rows = BTreeSet::new();
    for change in bench.gateway.take_registry_changes() {
        match change {
            RegistryChange::Robot(name, Some(_)) => rows.insert(name),
            RegistryChange::Robot(name, None) => rows.remove(&name),
            RegistryChange::Agent(..) => false,
        };
    }
    assert_eq!(rows.len(), 16_384);
    assert_eq!(listed(&bench), []);
}

#[test]
fn a_large_team_is_listed_in_parts() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let names = BTreeSet::from_iter(report_many(&mut bench, &mut host, "r", 3000));
    let mut members = Vec::<Name>::new();
    for is_last in [false, true] {
        let after = members.last().cloned();
        let query = TeamQuery { team: "team".into(), after, missing: Vec::new(), asked_ms: 0 };
        bench.send(&host, Up::Teams(vec![query]));
        let Some(Down::Teams(mut answer)) = bench.sent_to(&host).pop() else { panic!("no list") };
        assert_eq!(answer.lists[0].is_last, is_last);
        members.extend(answer.lists.remove(0).members.into_iter().map(|(name, _)| name));
    }
    assert_eq!(members, Vec::from_iter(names));
}

#[test]
fn an_agent_that_is_cut_off_before_its_first_report_is_unreached() {
    let mut first = Bench::new();
    first.join_as(Peer::Robot("r1".into()), 1);
    let laptop = first.join(2);
    first.send(&laptop, Up::Hello("laptop".into()));

    let mut bench = Bench::new();
    let stored = first.gateway.take_registry_changes().into_iter().map(|change| (change, 0));
    bench.gateway.restore_registry(stored, bench.now);
    bench.gateway.pause(None, "t").unwrap();
    assert_eq!(bench.gateway.unreached().robots, ["laptop".into(), "r1".into()]);

    let mut r1 = bench.join_as(Peer::Robot("r1".into()), 1);
    r1.head.paused = Some(r1.head.revision);
    bench.report(&mut r1, has("r1/arm", 0));
    assert_eq!(bench.gateway.unidentified_agents(), ["laptop".into()]);
    assert!(bench.gateway.retire(&"laptop".into(), bench.now));
    assert_eq!(bench.gateway.unreached().count, 0);
}

/// The members of `team` as the hub lists them to `host`, which asks after `missing`.
fn members(bench: &mut Bench, host: &Host, missing: &[&str]) -> Vec<String> {
    let missing = missing.iter().map(|&name| (name.into(), "a".into())).collect();
    let query = TeamQuery { team: "team".into(), after: None, missing, asked_ms: 0 };
    bench.send(host, Up::Teams(vec![query]));
    let Some(Down::Teams(answer)) = bench.sent_to(host).pop() else { panic!("no list") };
    answer.lists[0].members.iter().map(|(name, _)| name.to_string()).collect()
}

#[test]
fn a_revoked_token_keeps_one_place_in_its_team_and_is_unreached_until_it_is_retired() {
    let mut first = Bench::new();
    let mut far = first.join_as(Peer::Robot("far".into()), 1);
    report_many(&mut first, &mut far, "far", 100);
    first.gateway.revoke_token(&"far".into(), first.now);
    let mut restarted = Bench::new();
    let stored = first.gateway.take_registry_changes().into_iter().map(|change| (change, 0));
    restarted.gateway.restore_registry(stored, restarted.now);

    for mut bench in [first, restarted] {
        let newcomer = bench.join(2);
        bench.gateway.pause(None, "t").unwrap();
        assert_eq!(members(&mut bench, &newcomer, &[]), ["far/0"]);
        assert_eq!(bench.gateway.unreached().robots, ["far".into()]);
        assert_eq!(listed(&bench), []);
        assert_eq!(bench.gateway.tokens(), [].into());

        assert!(bench.gateway.retire(&"far".into(), bench.now));
        assert!(members(&mut bench, &newcomer, &["far/0"]).is_empty());
        assert_eq!(bench.gateway.unreached().count, 0);
    }
}

#[test]
fn a_robot_that_returns_with_a_new_token_takes_the_place_that_was_kept_for_it() {
    let mut bench = Bench::new();
    let mut far = bench.join_as(Peer::Robot("far".into()), 1);
    report_many(&mut bench, &mut far, "far", 1);
    bench.gateway.revoke_token(&"far".into(), bench.now);
    bench.gateway.pause(None, "t").unwrap();

    let mut far = bench.join_as(Peer::Robot("far".into()), 2);
    far.head.paused = Some(far.head.revision);
    bench.report(&mut far, has("far/other", 0));
    assert_eq!(bench.gateway.unreached().robots, ["far/0".into()]);
    report_many(&mut bench, &mut far, "far", 1);
    assert_eq!(listed(&bench), ["far/0".into(), "far/other".into()]);
    assert_eq!(bench.gateway.unreached().count, 0);
}

#[test]
fn a_member_that_only_an_agent_knows_is_listed_and_unreached_until_it_is_retired_or_reports() {
    let mut bench = Bench::new();
    let mut old = bench.join(1);
    old.head.paused = Some(old.head.revision);
    bench.gateway.pause(None, "t").unwrap();
    report_many(&mut bench, &mut old, "m", 1);
    members(&mut bench, &old, &["a", "m/0", "z"]);
    bench.gateway.close(old.line);
    bench.pass(100);

    let mut newcomer = bench.join(2);
    newcomer.head.paused = old.head.paused;
    assert_eq!(members(&mut bench, &newcomer, &[]), ["a", "m/0", "z"]);
    assert_eq!(bench.gateway.unreached().robots, ["a".into(), "z".into()]);
    assert!(bench.gateway.retire(&"a".into(), bench.now));
    bench.report(&mut newcomer, has("z", 0));
    assert_eq!(members(&mut bench, &newcomer, &["a", "z"]), ["m/0"]);
    assert_eq!(bench.gateway.unreached().count, 0);
}

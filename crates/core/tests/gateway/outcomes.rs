use tutela_core::gateway::OutcomeCount;

use crate::bench::{Bench, Host};

fn report(bench: &mut Bench, host: &mut Host, delivered: u64) {
    bench.report(host, |report| report.outcomes = [("delivered", delivered)].into_iter().collect());
}

fn delivered(bench: &Bench) -> OutcomeCount {
    bench.gateway.outcomes(bench.now)["delivered"].clone()
}

#[test]
fn outcomes_add_up_over_hosts_and_only_what_was_seen_to_happen_is_recent() {
    let mut bench = Bench::new();
    let (mut one, mut other) = (bench.join(1), bench.join(2));
    report(&mut bench, &mut one, 500);
    report(&mut bench, &mut other, 0);
    report(&mut bench, &mut one, 503);
    report(&mut bench, &mut one, 503);
    bench.now = bench.now + 20_000;
    report(&mut bench, &mut other, 2);
    assert_eq!(
        delivered(&bench),
        OutcomeCount { total: 505, last_minute: 5, trend: vec![3, 0, 2] }
    );

    bench.now = bench.now + 40_000;
    assert_eq!(delivered(&bench).last_minute, 2);
    bench.now = bench.now + 3_600_000;
    assert_eq!(delivered(&bench), OutcomeCount { total: 505, last_minute: 0, trend: vec![0; 60] });
}

#[test]
fn a_host_that_returns_is_not_counted_twice() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    report(&mut bench, &mut host, 7);
    bench.gateway.close(host.line);
    host.line = bench.join(1).line;
    report(&mut bench, &mut host, 9);
    assert_eq!(delivered(&bench).total, 9);
}

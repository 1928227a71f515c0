use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tutela_core::gateway::POOL_SIZE;
use tutela_core::log::Change;
use tutela_core::policy::Reason;
use tutela_core::wire::Check;
use tutela_core::{ActionId, Lesson, Revision};

use crate::bench::{Bench, Host, LEFT, RIGHT, asked, situation};

fn check(front: f64, chose: ActionId, rank: u32) -> Check {
    let (situation, robot, chose) = (situation(front), "r1".into(), Some(chose));
    Check { situation, robot, chose, revision: Revision(0), rank, context: None, picture: None }
}

fn offer(bench: &mut Bench, host: &mut Host, checks: Vec<Check>) {
    bench.report(host, |report| report.checks = checks);
}

#[test]
fn a_check_counts_once_and_only_for_the_state_that_was_shown() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    offer(&mut bench, &mut host, vec![check(1.0, RIGHT, 0)]);
    let question = bench.questions().remove(0);
    bench.teach(Lesson { question: Some(question.id.to_string()), ..bench.lesson(2.0, LEFT) });
    assert_eq!((bench.gateway.checks().answered, bench.questions().len()), (0, 1));

    let id = bench.answer(&question, LEFT);
    bench.answer(&question, LEFT);
    assert_eq!(bench.gateway.lesson(id).unwrap().0.chose.unwrap(), "right");
    assert_eq!((bench.gateway.checks().answered, bench.gateway.checks().wrong), (1, 1));
    assert!(bench.questions().iter().all(|question| question.reason != Reason::Check));
    bench.write(vec![Change::Undo(vec![id])]);
    assert_eq!(bench.gateway.checks().answered, 0);
}

#[test]
fn a_full_pool_stays_fresh_and_an_evicted_check_still_counts() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    offer(&mut bench, &mut host, vec![check(0.0, LEFT, 0)]);
    let oldest = bench.questions().remove(0);
    for front in 1..200 {
        offer(&mut bench, &mut host, vec![check(front.into(), LEFT, front)]);
        bench.pass(250);
    }
    assert_eq!(bench.questions().len(), POOL_SIZE);
    assert!(bench.fronts().iter().all(|&front| front > 100.0));
    bench.answer(&oldest, LEFT);
    assert_eq!(bench.gateway.checks().answered, 1);
}

#[test]
fn checks_come_after_questions_but_are_not_starved() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    offer(&mut bench, &mut host, vec![check(-1.0, LEFT, 0), check(-2.0, LEFT, 1)]);
    let reasons = (0..12).map(|front| {
        bench.ask(&mut host, vec![asked(front.into(), 1000, 60_000)]);
        let question = bench.questions().remove(0);
        bench.answer(&question, LEFT);
        question.reason
    });
    let checked: Vec<_> = reasons.enumerate().filter(|it| it.1 == Reason::Check).collect();
    assert_eq!(checked, [(8, Reason::Check)]);
}

/// A large host that is seldom wrong, and a small one that always is and always reports first: only
/// a sample that is uniform over decisions gets the fleet's error right.
#[test]
fn the_error_interval_covers_the_truth_in_nine_runs_of_ten() {
    const HOSTS: [(usize, f64); 2] = [(1, 1.0), (19, 0.05)];
    let truth = (1.0 + 19.0 * 0.05) / 20.0;
    let covers = |seed: &u64| {
        let (mut bench, mut rng) = (Bench::new(), Xoshiro256PlusPlus::seed_from_u64(*seed));
        let mut hosts = [bench.join(1), bench.join(2)];
        for _ in 0..80 {
            for (host, (decisions, error)) in hosts.iter_mut().zip(HOSTS) {
                let chosen = (0..decisions).map(|_| {
                    let chose = if rng.random_bool(error) { RIGHT } else { LEFT };
                    check(rng.random(), chose, rng.random())
                });
                offer(&mut bench, host, chosen.collect());
            }
            bench.now = bench.now + 950;
            bench.pass(50);
            // Second looks at surprising answers may come first.
            let first = bench.gateway.questions(4 * POOL_SIZE, bench.now);
            bench.answer(first.iter().find(|one| one.reason == Reason::Check).unwrap(), LEFT);
        }
        let score = bench.gateway.roles(bench.now)[0].checks;
        assert_eq!(bench.gateway.checks().answered, 80);
        score.high - score.low < 0.25 && (score.low..=score.high).contains(&truth)
    };
    let covered = (0..200).filter(covers).count();
    assert!(covered >= 180, "{covered} of 200");
}

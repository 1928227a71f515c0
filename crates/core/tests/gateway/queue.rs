use std::sync::Arc;

use serde_json::json;
use tutela_core::gateway::{ANSWERS_PER_KEPT, ANSWERS_PER_OLDEST, HOLD_MS, Tab};
use tutela_core::log::Plan;
use tutela_core::routing::Peer;
use tutela_core::rules::Rule;
use tutela_core::wire::Asked;
use tutela_core::{ActionId, Mode, Revision, Value};
use uuid::Uuid;

use crate::bench::{Bench, LEFT, asked};

#[test]
fn equal_situations_are_one_question_with_a_count() {
    let mut bench = Bench::new();
    let (mut one, mut two) = (bench.join(1), bench.join(2));
    bench.ask(&mut one, vec![asked(1.0, 3, 100)]);
    bench.report(&mut two, |report| {
        report.questions = vec![asked(1.0, 4, 900), asked(2.0, 1, 0)];
        report.question_count = 12;
    });
    let first = &bench.questions()[0];
    assert_eq!((first.waiting, first.waited_ms, bench.gateway.question_count()), (7, 900, 12));

    bench.ask(&mut two, Vec::new());
    assert_eq!((bench.questions()[0].id, bench.questions()[0].waiting), (first.id, 3));
    assert_eq!(bench.gateway.question_count(), 1);
}

#[test]
fn late_misfit_and_foreign_reports_change_nothing() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    bench.ask(&mut host, vec![asked(1.0, 1, 0)]);
    bench.report(&mut host, |report| report.head.sequence = 1);
    bench.report(&mut host, |report| report.head.task_version.stamp += 1);
    let mut misfit = asked(2.0, 1, 0);
    misfit.situation.state[0] = Value::from(2.0);
    let (mut other, mut r2) = (bench.join(2), bench.join_as(Peer::Robot("r2".into()), 1));
    bench.ask(&mut other, vec![misfit]);
    bench.ask(&mut r2, vec![asked(3.0, 1, 0)]);
    assert_eq!(bench.fronts(), [1.0]);
}

#[test]
fn crowds_go_first_but_every_fourth_question_is_the_oldest() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let mut lone = vec![asked(1.0, 1, 60_000), asked(2.0, 1, 50_000)];
    for turn in 1..=2 * ANSWERS_PER_OLDEST {
        let crowd = asked(10.0 + turn as f64, 1000, 0);
        bench.ask(&mut host, lone.iter().cloned().chain([crowd]).collect());
        let first = bench.questions().remove(0);
        assert_eq!(first.waiting == 1, turn % ANSWERS_PER_OLDEST == 0);
        if first.waiting == 1 {
            assert_eq!(first.situation, lone.remove(0).situation);
        }
        bench.answer(&first, LEFT);
    }
}

#[test]
fn a_rule_that_frees_robots_counts_towards_the_oldest_questions_turn() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let teach_rule = |bench: &mut Bench, front: f64| {
        let when = json!([{"feature": "front", "from": front}, {"feature": "red", "is": true}]);
        let rule: Rule = serde_json::from_value(json!({"when": when, "action": "left"})).unwrap();
        bench.ids += 1;
        let plan = bench.gateway.plan_rule(Uuid::from_u128(bench.ids), &rule).unwrap();
        let Plan::Write(change) = plan else { panic!("the rule is new") };
        bench.write(vec![change]);
    };
    for turn in 1..=ANSWERS_PER_OLDEST {
        let front = 100.0 - turn as f64;
        bench.ask(&mut host, vec![asked(1.0, 1, 60_000), asked(front, 1000, 0)]);
        teach_rule(&mut bench, 1000.0 * turn as f64);
        assert_eq!(bench.questions()[0].waiting == 1, turn == ANSWERS_PER_OLDEST);
        teach_rule(&mut bench, front);
    }
}

#[test]
fn a_kept_question_follows_waiting_robots_but_now_and_then_goes_first() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    for answers in 0..=ANSWERS_PER_KEPT {
        let front = 10.0 + answers as f64;
        bench.ask(&mut host, vec![asked(1.0, 0, 60_000), asked(front, 1, 0)]);
        let order = if answers == ANSWERS_PER_KEPT { [1.0, front] } else { [front, 1.0] };
        assert_eq!(bench.fronts(), order);
        bench.answer(&bench.questions()[0], LEFT);
    }
    assert_eq!(bench.questions()[0].waiting, 1);
}

#[test]
fn a_kept_question_adds_nothing_to_the_wait_of_a_robot_that_comes_to_it() {
    let mut bench = Bench::new();
    let (mut one, mut two) = (bench.join(1), bench.join(2));
    bench.ask(&mut one, vec![asked(1.0, 0, 900)]);
    assert_eq!(bench.gateway.roles(bench.now)[0].since_new_ms, None);
    bench.ask(&mut two, vec![asked(1.0, 1, 100)]);
    let [question] = &bench.questions()[..] else { panic!("the two were not merged") };
    assert_eq!((question.waiting, question.waited_ms), (1, 100));
    assert_eq!(bench.gateway.roles(bench.now)[0].since_new_ms, Some(0));
}

#[test]
fn a_held_question_stays_when_better_ones_push_it_out_of_a_report() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    bench.ask(&mut host, vec![asked(1.0, 1, 0)]);
    let tab = Tab { teacher: "ann".into(), id: Uuid::nil() };
    bench.gateway.hold_next(&tab, &[], bench.now).unwrap();
    bench.report(&mut host, |report| {
        report.questions = vec![asked(2.0, 5, 0)];
        report.question_count = 2;
    });
    assert_eq!((bench.fronts(), bench.gateway.question_count()), (vec![2.0, 1.0], 2));
    bench.ask(&mut host, vec![asked(2.0, 5, 0)]);
    assert_eq!(bench.fronts(), [2.0]);
}

#[test]
fn an_answered_question_is_hidden_only_while_its_host_lags() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let questions = vec![asked(1.0, 1, 0), asked(2.0, 1, 0)];
    bench.ask(&mut host, questions.clone());
    bench.teach(bench.lesson(1.0, LEFT));
    bench.ask(&mut host, questions.clone());
    assert_eq!(bench.fronts(), [2.0]);
    host.head.revision = Revision(1);
    bench.ask(&mut host, questions);
    assert_eq!(bench.fronts(), [1.0, 2.0]);
}

#[test]
fn a_picture_is_kept_while_its_question_lasts() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let picture = Some(Arc::new(vec![1, 2, 3].into()));
    bench.ask(&mut host, vec![Asked { picture: picture.clone(), ..asked(1.0, 1, 0) }]);
    bench.ask(&mut host, vec![asked(1.0, 1, 0)]);
    assert_eq!(bench.questions()[0].picture, picture);
    bench.ask(&mut host, Vec::new());
    bench.ask(&mut host, vec![asked(1.0, 1, 0)]);
    assert_eq!(bench.questions()[0].picture, None);
}

#[test]
fn teachers_get_different_questions_and_a_lapsed_hold_returns() {
    let mut bench = Bench::on(Mode::Lockstep);
    let mut host = bench.join_as(Peer::Local, 1);
    bench.ask(&mut host, vec![asked(1.0, 9, 0), asked(2.0, 1, 0)]);
    let [ann, bob, eve] =
        ["ann", "bob", "eve"].map(|it| Tab { teacher: it.into(), id: Uuid::nil() });
    let first = bench.gateway.hold_next(&ann, &[], bench.now).unwrap();
    let second = bench.gateway.hold_next(&bob, &[], bench.now).unwrap();
    assert_eq!((first.waiting, second.waiting, first.held_by), (9, 1, Some("ann".into())));
    assert_eq!(bench.gateway.hold_next(&eve, &[], bench.now), None);

    bench.pass(HOLD_MS - 100);
    bench.gateway.hold(&ann, first.id, bench.now).unwrap();
    bench.pass(100);
    assert_eq!(bench.gateway.hold_next(&eve, &[second.id], bench.now), None);
    assert_eq!(bench.gateway.hold_next(&eve, &[], bench.now).unwrap().id, second.id);
    bench.answer(&bench.questions()[0], LEFT);
    assert_eq!(bench.gateway.ms_per_answer(), Some(HOLD_MS));
    assert_eq!(bench.gateway.hold(&ann, first.id, bench.now), None);
}

#[test]
fn on_a_worlds_clock_neither_real_time_nor_arrival_changes_the_queue() {
    let queue = |order: [u64; 3], gap_ms| {
        let mut bench = Bench::on(Mode::Lockstep);
        for front in order {
            let mut host = bench.join_as(Peer::Local, front + gap_ms);
            bench.ask(&mut host, vec![asked(front as f64, 1, 10), asked(9.0, 1, front)]);
            bench.pass(gap_ms);
        }
        bench.questions()
    };
    assert_eq!(queue([1, 2, 3], 0).len(), 4);
    assert_eq!(queue([1, 2, 3], 0), queue([3, 1, 2], 60_000));
}

#[test]
fn an_answer_that_frees_nobody_names_the_feature_that_drifted() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    bench.ask(&mut host, vec![asked(1.0, 1, 0)]);
    bench.answer(&bench.questions()[0], LEFT);
    assert_eq!(bench.gateway.freed(), []);
    host.head.revision = Revision(1);
    bench.ask(&mut host, vec![asked(1.02, 1, 0)]);
    bench.pass(1000);
    assert_eq!(bench.gateway.freed(), [(Revision(1), 0)]);
    assert_eq!(bench.gateway.drift(bench.now)[0].1.name, "front");

    bench.report(&mut host, |it| {
        (it.questions, it.freed) = (vec![asked(1.02, 1, 0)], vec![(Revision(1), 5)])
    });
    assert_eq!(bench.gateway.freed(), [(Revision(1), 5)]);
    assert!(bench.gateway.drift(bench.now).is_empty());
}

#[test]
fn a_never_leaves_an_answer_to_the_question_of_a_robot_that_has_given_up_the_rest() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let mut stuck = asked(1.0, 1, 0);
    stuck.situation.barred = [ActionId(0), LEFT].into_iter().collect();
    bench.ask(&mut host, vec![stuck]);
    let never = Rule { never: vec!["right".into()], ..Rule::default() };
    let plan = bench.gateway.plan_rule(Uuid::from_u128(1), &never);
    let Ok(Plan::Write(change)) = plan else { panic!("{plan:?}") };
    bench.write(vec![change]);

    let situation = &bench.questions()[0].situation;
    let role = bench.gateway.log().task().role(situation.policy.role);
    assert_eq!(role.allowed(&situation.state, &situation.barred), ["wait"]);
}

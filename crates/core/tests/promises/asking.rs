//! Which questions hosts send, and which the hub puts first.

use serde_json::json;
use tutela_core::gateway::{Gateway, Question};
use tutela_core::host::MOST_KEPT;
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Asked, Report, Up};
use tutela_core::{ActionId, Mode, Moment, Situation};

use crate::rig::{Host, Log, does, task};

const X: &str = "x = { type = 'number', min = 0, max = 100 }";

fn x_of(situation: &Situation) -> f64 {
    situation.state[0].get().unwrap()
}

fn report(host: &mut Host) -> Report {
    host.host_state.report(host.now)
}

/// Each reported question's `x`, and how many wait on it.
fn asked(host: &mut Host) -> Vec<(f64, u64)> {
    report(host).questions.iter().map(|asked| (x_of(&asked.situation), asked.waiting)).collect()
}

struct Fleet {
    hub: Gateway,
    hosts: Vec<(Host, ConnectionId)>,
}

impl Fleet {
    /// A robot waits at each of `places`. They are dealt out among `hosts`.
    fn new(log: &Log, hosts: usize, places: impl IntoIterator<Item = f64>) -> Self {
        let mut hub = Gateway::new(&log.entries[0], Mode::Real).unwrap();
        let rest = Vec::from_iter(log.entries[1..].iter().map(|entry| (**entry).clone()));
        hub.append(&rest, Moment(0)).unwrap();
        let connect = |run| (log.host_of_run(run as u64), hub.open(Peer::Owner, Moment(0)));
        let mut hosts = Vec::from_iter((0..hosts).map(connect));
        for (number, x) in places.into_iter().enumerate() {
            let turn = number % hosts.len();
            hosts[turn].0.line(json!({"robot": format!("r{number}"), "state": {"x": x}}));
        }
        for (host, connection) in &mut hosts {
            hub.receive(*connection, Up::Report(Box::new(report(host))), Moment(0));
        }
        Self { hub, hosts }
    }

    fn first(&self) -> Question {
        self.hub.questions(1, Moment(0)).remove(0)
    }
}

/// `count` different places within one unit after `x`.
fn around(x: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |step| x + f64::from(step) / f64::from(count))
}

#[test]
fn the_question_with_most_robots_near_it_goes_first_however_they_are_hosted() {
    let log = Log::new(&task("", X));
    let places = around(10.0, 100).chain([50.0; 3]).chain(around(90.0, 500));
    for hosts in [1, 7, 603] {
        let mut fleet = Fleet::new(&log, hosts, places.clone());
        let first = fleet.first();
        assert!(x_of(&first.situation) >= 90.0, "{first:?}");
        assert_eq!(first.waiting, 1);
        assert!((450..=550).contains(&first.similar), "{first:?} on {hosts} hosts");
        assert!(report(&mut fleet.hosts[0].0).questions.len() <= 32);
    }
}

#[test]
fn of_two_equal_crowds_the_one_far_from_the_lessons_goes_first() {
    let mut log = Log::new(&task("", X));
    log.teach_two_sides(&json!({}));
    let fleet = Fleet::new(&log, 2, around(22.0, 20).chain(around(90.0, 20)));
    assert_eq!(fleet.hub.question_count(), 40);
    assert!(x_of(&fleet.first().situation) >= 90.0);
}

#[test]
fn an_answer_that_no_host_has_fitted_yet_is_not_followed_by_its_twin() {
    let mut log = Log::new(&task("", X));
    let mut fleet = Fleet::new(&log, 3, around(10.0, 10).chain(around(90.0, 30)));
    let first = fleet.first();
    let lesson = first.situation.lesson(fleet.hub.log().task(), ActionId(1));
    log.put(json!(lesson)).unwrap();
    fleet.hub.append(&[(*log.entries[1]).clone()], Moment(0)).unwrap();
    assert!(x_of(&first.situation) >= 90.0);
    assert!(x_of(&fleet.first().situation) < 11.0);
}

#[test]
fn a_report_has_the_oldest_question_among_any_number_of_better_ones() {
    let mut host = Log::new(&task("", X)).host();
    host.observe(json!({"x": 1}));
    host.now = host.now + 10;
    for (number, x) in around(90.0, 1000).enumerate() {
        host.line(json!({"robot": format!("crowd-{number}"), "state": {"x": x}}));
    }
    let asked = asked(&mut host);
    assert_eq!(asked.len(), 32);
    assert!(asked[1..].contains(&(1.0, 1)));
}

#[test]
fn a_question_outlives_its_robots_moving_on_until_lessons_cover_it() {
    let mut log = Log::new(&task("", X));
    log.teach(json!({"x": 0}), "left");
    let mut host = log.host();
    host.observe(json!({"x": 2.5}));
    host.observe(json!({"x": 80}));
    assert_eq!(asked(&mut host), [(80.0, 1), (2.5, 0)]);
    assert_eq!(host.observe(json!({"x": 0})), does("left"));
    assert_eq!(asked(&mut host), [(80.0, 0), (2.5, 0)]);
    assert!(!host.host_state.has_questions());

    host.observe(json!({"x": 80}));
    assert_eq!(asked(&mut host), [(80.0, 1), (2.5, 0)]);
    (1..5).for_each(|x| _ = log.teach(json!({"x": x}), "left"));
    host.follow(&log);
    assert_eq!(asked(&mut host), [(80.0, 1)]);
}

#[test]
fn a_kept_question_gets_back_the_action_of_a_never_that_is_undone() {
    let mut log = Log::new(&task("learner = 'table'", X));
    log.teach(json!({"x": 3}), "left");
    let never = log.rule(json!({"when": [], "never": ["left"]}));
    let mut host = log.host();
    host.observe(json!({"x": 1}));
    host.line(json!({"state": {"x": 2}, "allowed": ["right"]}));
    host.observe(json!({"x": 3}));
    host.observe(json!({"x": 4}));
    log.undo(never);
    host.follow(&log);
    host.observe(json!({"x": 3}));

    let barred =
        |asked: &Asked| (x_of(&asked.situation) as u8, asked.situation.barred.iter().len());
    let mut kept = Vec::from_iter(report(&mut host).questions.iter().map(barred));
    kept.sort_unstable();
    assert_eq!(kept, [(1, 0), (2, 1), (4, 0)]);
    host.observe(json!({"x": 1}));
    assert_eq!(report(&mut host).question_count, 3);
}

#[test]
fn kept_questions_are_bounded_and_answers_bring_them_to_an_end() {
    let mut log = Log::new(&task("learner = 'table'", X));
    let mut host = log.host();
    around(0.0, 2000).for_each(|x| _ = host.observe(json!({"x": x})));
    assert_eq!(report(&mut host).question_count, MOST_KEPT as u64 + 1);

    let mut answers = 0;
    while let Some(&(x, _)) = asked(&mut host).first() {
        log.teach(json!({"x": x}), "left");
        host.follow(&log);
        answers += 1;
    }
    assert_eq!(answers, MOST_KEPT + 1);
}

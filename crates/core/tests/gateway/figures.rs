//! The error rate, the waiting and the verdict, with a host that reports what it is told to.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tutela_core::gateway::{Done, Question, RoleSummary};
use tutela_core::log::Change;
use tutela_core::policy::Reason;
use tutela_core::practice::{PracticeChange, Stage};
use tutela_core::wire::{Asked, Check, Tally};
use tutela_core::{ActionId, Lesson};
use uuid::Uuid;

use crate::bench::{Bench, Host, LEFT, RIGHT, TASK, asked, has, situation};

/// One host, whose robots should always go left.
struct Run {
    bench: Bench,
    host: Host,
    tally: Tally,
    rng: Xoshiro256PlusPlus,
    first_lesson: Uuid,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut bench = Bench::new();
        let first_lesson = bench.teach(bench.lesson(-1.0, LEFT));
        let host = bench.join(1);
        let tally = Tally { robots: [1, 0, 0, 0], ..Tally::default() };
        Self { bench, host, tally, rng: Xoshiro256PlusPlus::seed_from_u64(seed), first_lesson }
    }

    /// A role that eighty good checks have shown to be done.
    fn finished(seed: u64) -> Self {
        let mut run = Self::new(seed);
        (0..80).for_each(|_| _ = run.answer_check(LEFT));
        assert_eq!(run.done().why, [""; 0]);
        run
    }

    fn retask(&mut self, settings: &str) {
        let task = TASK.replace("[roles.a]", &format!("[roles.a]\n{settings}"));
        self.bench.write(vec![Change::Task(task)]);
        self.host.head.task_version = self.bench.gateway.log().task_version();
        self.tally = Tally { robots: self.tally.robots, ..Tally::default() };
    }

    /// Half a second in which every acting robot decides ten times.
    fn work(&mut self, checks: Vec<Check>, questions: Vec<Asked>) {
        let [acting, waiting, ..] = self.tally.robots;
        self.tally.decisions += 10 * acting;
        self.tally.acted_ms += 500 * acting;
        self.tally.waited_ms += 500 * waiting;
        self.host.head.revision = self.bench.gateway.log().head().revision;
        self.bench.now = self.bench.now + 450;
        self.bench.report(&mut self.host, |report| {
            has("r1", 0)(report);
            report.tallies = vec![self.tally];
            report.checks = checks;
            report.questions = questions;
        });
        self.bench.pass(50);
    }

    fn idle(&mut self, seconds: usize) {
        (0..2 * seconds).for_each(|_| self.work(vec![], vec![]));
    }

    fn check(&mut self, chose: ActionId) -> Check {
        Check {
            situation: situation(self.rng.random()),
            robot: "r1".into(),
            chose: Some(chose),
            revision: self.bench.gateway.log().head().revision,
            rank: self.rng.random(),
            context: None,
            picture: None,
        }
    }

    fn offer_check(&mut self, chose: ActionId) -> Question {
        let check = self.check(chose);
        self.work(vec![check], vec![]);
        self.checks().remove(0)
    }

    fn checks(&self) -> Vec<Question> {
        let questions = self.bench.questions().into_iter();
        questions.filter(|question| question.reason == Reason::Check).collect()
    }

    fn answer_check(&mut self, chose: ActionId) -> Uuid {
        let question = self.offer_check(chose);
        self.bench.answer(&question, LEFT)
    }

    fn answer_check_of_policy(&mut self, error: f64) {
        let chose = if self.rng.random_bool(error) { RIGHT } else { LEFT };
        self.answer_check(chose);
    }

    /// The teacher does not name the question, as a script need not.
    fn answer_question(&mut self) -> Uuid {
        let front = self.rng.random();
        self.work(vec![], vec![asked(front, 1, 0)]);
        self.bench.teach(self.bench.lesson(front, LEFT))
    }

    fn summary(&self) -> RoleSummary {
        self.bench.gateway.roles(self.bench.now).remove(0)
    }

    fn done(&self) -> Done {
        Done::judge(&self.bench.gateway.log().task().roles[0], &self.summary())
    }

    fn assert_not_done(&self, reason: &str) {
        let done = self.done();
        assert!(!done.is && done.why.iter().any(|why| why.contains(reason)), "{done:?}");
    }

    fn covers(&self, error: f64) -> bool {
        let score = self.summary().checks;
        (score.low..=score.high).contains(&error)
    }
}

type Spoil = fn(&mut Run);

const CHANGES: [(&str, Spoil); 7] = [
    ("an import", |run| {
        let id = Some(Uuid::max());
        let lesson = Lesson { id, import: id, ..run.bench.lesson(2.0, RIGHT) };
        run.bench.write(vec![Change::Teach(Box::new(lesson))]);
    }),
    ("an undo", |run| run.bench.write(vec![Change::Undo(vec![run.first_lesson])])),
    ("a replacement", |run| {
        let replaces = vec![run.first_lesson];
        run.bench.teach(Lesson { replaces, ..run.bench.lesson(-1.0, RIGHT) });
    }),
    ("a lesson that nobody asked for", |run| _ = run.bench.teach(run.bench.lesson(2.0, RIGHT))),
    ("close calls", |run| run.bench.write(vec![Change::CloseCalls { role: None, guess: true }])),
    ("a change of task", |run| run.retask("sure_above = 0.6")),
    ("a run of answers", |run| (0..8).for_each(|_| _ = run.answer_question())),
];

#[test]
fn after_a_change_the_role_is_never_done_and_the_interval_covers_the_truth() {
    const RUNS: usize = 240;
    const LOOKS: [usize; 5] = [0, 5, 20, 50, 100];
    let mut covered = [0; LOOKS.len()];
    for (seed, (name, spoil)) in CHANGES.iter().cycle().take(RUNS).enumerate() {
        let mut run = Run::finished(seed as u64);
        spoil(&mut run);
        assert_eq!(run.summary().checks.answered, 0, "after {name}");
        run.idle(61);
        for answered in 0..=100 {
            assert!(!run.done().is, "after {name} and {answered} checks");
            if let Some(look) = LOOKS.iter().position(|look| *look == answered) {
                covered[look] += usize::from(run.covers(0.2));
            }
            run.answer_check_of_policy(0.2);
        }
    }
    println!("covered {covered:?} of {RUNS}");
    assert!(covered.iter().all(|covered| covered * 10 >= RUNS * 9), "{covered:?} of {RUNS}");
}

#[test]
fn a_check_of_the_earlier_policy_vouches_for_nothing() {
    for (name, spoil) in &CHANGES[..5] {
        let mut run = Run::finished(1);
        let on_screen = run.offer_check(LEFT);
        let on_its_way = run.check(LEFT);
        spoil(&mut run);
        run.work(vec![on_its_way], vec![]);
        assert_eq!(run.checks(), [], "after {name}");
        run.answer_check(LEFT);
        run.bench.answer(&on_screen, LEFT);
        assert_eq!(run.summary().checks.answered, 1, "after {name}");
    }
}

#[test]
fn teaching_with_questions_errors_and_mended_slips_gets_done() {
    let finishes = |seed: &u64| {
        let mut run = Run::new(*seed);
        (0..30).for_each(|_| _ = run.answer_question());
        (0..20).for_each(|_| run.answer_check_of_policy(0.3));
        for turn in 0..400 {
            if run.rng.random_bool(0.2) {
                run.answer_question();
            } else if turn % 20 == 0 {
                let question = run.offer_check(LEFT);
                let replaces = vec![run.bench.answer(&question, RIGHT)];
                let lesson = question.situation.lesson(run.bench.gateway.log().task(), LEFT);
                run.bench.teach(Lesson { replaces, ..lesson });
            } else {
                run.answer_check_of_policy(0.005);
            }
        }
        run.idle(61);
        run.done().is
    };
    let finished = (0..20).filter(finishes).count();
    assert!(finished >= 18, "{finished} of 20");
}

#[test]
fn an_answer_that_is_taken_back_costs_only_the_checks_since() {
    let mut run = Run::finished(1);
    let answer = run.answer_question();
    (0..5).for_each(|_| _ = run.answer_check(LEFT));
    run.bench.write(vec![Change::Undo(vec![answer])]);
    assert_eq!((run.summary().checks.answered, run.bench.gateway.checks().answered), (80, 85));
}

#[test]
fn a_low_max_error_takes_more_checks_and_can_be_met() {
    let mut run = Run::new(1);
    run.retask("max_error = 0.01");
    (0..300).for_each(|_| _ = run.answer_check(LEFT));
    run.assert_not_done("must be 1% or less");
    (0..100).for_each(|_| _ = run.answer_check(LEFT));
    assert!(run.done().is);
}

#[test]
fn errors_that_rise_with_no_change_are_reported_until_they_end() {
    let mut run = Run::finished(1);
    (0..120).for_each(|_| _ = run.answer_check(LEFT));
    run.answer_check(RIGHT);
    assert!(run.done().is, "one wrong check may be a slip");
    for chose in [LEFT, LEFT, RIGHT, LEFT, RIGHT] {
        run.answer_check(chose);
    }
    assert!(run.summary().rising.errors && run.covers(0.4));
    run.assert_not_done("Errors are rising");
    (0..80).for_each(|_| _ = run.answer_check(LEFT));
    assert!(!run.summary().rising.errors && run.done().is);
}

#[test]
fn new_situations_rise_only_after_a_quiet_time() {
    let mut run = Run::new(1);
    (0..10).for_each(|_| _ = run.answer_question());
    assert!(!run.summary().rising.new_situations);
    run.idle(62);
    for _ in 0..10 {
        run.work(vec![], vec![asked(7.0, 1, 0)]);
        run.idle(1);
    }
    assert!(!run.summary().rising.new_situations, "one situation is no rise, however often met");
    let questions = Vec::from_iter((10..15).map(|front| asked(front.into(), 1, 0)));
    (0..200).for_each(|_| run.work(vec![], questions.clone()));
    assert!(run.summary().rising.new_situations, "it lasts while robots are stuck");
    run.idle(62);
    assert!(!run.summary().rising.new_situations);
}

#[test]
fn no_check_is_spent_on_a_state_that_was_just_taught() {
    let mut run = Run::new(1);
    let check = run.check(LEFT);
    let twin = Check { robot: "r2".into(), ..check.clone() };
    run.work(vec![check.clone(), twin], vec![]);
    run.bench.answer(&run.checks()[0], LEFT);
    run.work(vec![check.clone()], vec![]);
    assert_eq!(run.checks(), []);
    run.idle(30);
    run.work(vec![check], vec![]);
    assert_eq!(run.checks().len(), 1);
}

#[test]
fn a_large_fleet_gives_no_more_checks_than_one_robot() {
    let checks_of = |robots: u64| {
        let mut run = Run::finished(1);
        run.tally.robots[0] = robots;
        for _ in 0..300 {
            let checks = (0..robots).map(|_| run.check(LEFT)).collect();
            run.work(checks, vec![]);
            run.checks().iter().for_each(|check| _ = run.bench.answer(check, LEFT));
        }
        run.bench.gateway.checks().answered - 80
    };
    assert_eq!(checks_of(1), 300);
    for robots in [10, 300] {
        assert!((240..360).contains(&checks_of(robots)), "{robots}: {}", checks_of(robots));
    }
}

#[test]
fn a_large_fleet_that_seldom_decides_is_still_checked() {
    let mut run = Run::new(1);
    run.tally.robots[0] = 1000;
    let check = Check { rank: u32::MAX / 2, ..run.check(LEFT) };
    run.work(vec![check], vec![]);
    run.idle(3);
    assert_eq!(run.checks().len(), 1);
}

#[test]
fn waiting_counts_against_autonomy_by_replies_and_by_time() {
    let mut run = Run::finished(1);
    for _ in 0..20 {
        run.tally.waits += 10;
        run.work(vec![], vec![]);
    }
    assert_eq!(run.summary().autonomy, Some(0.5));
    run.assert_not_done("Autonomy is 50%");

    run.tally.robots = [3, 1, 0, 0];
    run.idle(10);
    assert_eq!((run.summary().autonomy, run.summary().waiting_share), (Some(0.75), 0.25));
    run.assert_not_done("1 robot is waiting");

    run.tally.robots = [4, 0, 0, 0];
    run.idle(10);
    assert_eq!((run.summary().waiting_share, run.done().is), (0.0, true));
}

#[test]
fn lost_robots_count_against_the_verdict_and_open_checks_do_not() {
    let mut run = Run::finished(1);
    run.offer_check(LEFT);
    assert!(run.done().is);
    run.work(vec![], vec![asked(7.0, 1, 0)]);
    run.bench.pass(120_000);
    assert_eq!(run.done().why, ["1 robot is offline."]);
    run.bench.gateway.retire(&"r1".into(), run.bench.now);
    assert_eq!(run.done().why, ["No robot is connected."]);
}

#[test]
fn a_role_that_learns_from_rewards_is_done_only_while_it_performs() {
    let mut run = Run::new(1);
    run.bench.write(vec![Change::Undo(vec![run.first_lesson])]);
    let task =
        TASK.replace("[roles.a]", "[roles.a]\nlearner = 'q'").replace("\"number\"", "'bool'");
    run.bench.write(vec![Change::Task(task)]);
    run.host.head.task_version = run.bench.gateway.log().task_version();
    let set_stage = |run: &mut Run, stage| {
        let change = PracticeChange::Stage { role: "a".into(), stage };
        run.bench.write(vec![Change::Practice(Box::new(change))]);
        run.idle(10);
    };
    set_stage(&mut run, Stage::Practise);
    run.assert_not_done("at random");
    // One of the robots is between two trials.
    run.tally.robots = [3, 1, 0, 0];
    set_stage(&mut run, Stage::Perform);
    assert_eq!(run.done().why, [""; 0]);
    run.tally.waits += 1;
    run.idle(1);
    run.assert_not_done("1 robot is waiting");
}

use tutela_core::gateway::{Doubt, Gateway, Question};
use tutela_core::log::{Change, Plan, Refusal};
use tutela_core::policy::Reason;
use tutela_core::wire::Use;
use tutela_core::{ActionId, Lesson, Mode, Revision};
use uuid::Uuid;

use crate::bench::{Bench, Host, LEFT, RIGHT, TASK, asked};

const WAIT: ActionId = ActionId(0);

fn used(bench: &Bench, lesson: Uuid, decisions: u32) -> Use {
    let lesson = bench.gateway.log().lesson(lesson).unwrap().0.revision;
    Use { lesson, samples: decisions, decisions: decisions.into(), is_repeated: false }
}

fn report(bench: &mut Bench, host: &mut Host, uses: Vec<Use>) {
    bench.report(host, |report| report.uses = uses);
}

/// A lesson `left` that is much used, and its second look.
fn much_used(bench: &mut Bench, host: &mut Host) -> (Uuid, Question) {
    let lesson = bench.teach(bench.lesson(-1.0, LEFT));
    let uses = vec![used(bench, lesson, 50)];
    report(bench, host, uses);
    (lesson, bench.questions().remove(0))
}

fn answer_to(bench: &Bench, look: &Question, action: ActionId) -> Lesson {
    let lesson = look.situation.lesson(bench.gateway.log().task(), action);
    Lesson { question: Some(look.id.to_string()), ..lesson }
}

fn doubts(bench: &Bench) -> Vec<(Uuid, Doubt)> {
    bench.gateway.doubtful().iter().map(|found| (found.lesson.id, found.doubt)).collect()
}

/// Twenty lessons, `left` below 10 and `right` from there on.
fn teach_two_sides(bench: &mut Bench) -> Vec<Uuid> {
    let action = |front| if front < 10 { LEFT } else { RIGHT };
    (0..20).map(|front| bench.teach(bench.lesson(front.into(), action(front)))).collect()
}

/// Answers the first question `count` times while a robot always waits, and gives the turns that
/// went to second looks.
fn turns_of_looks(bench: &mut Bench, host: &mut Host, count: u32) -> Vec<u32> {
    let is_look = |turn: &u32| {
        bench.ask(host, vec![asked(f64::from(100 + turn), 1, 0)]);
        let question = bench.questions().remove(0);
        bench.answer(&question, LEFT);
        question.reason == Reason::Confirm
    };
    (0..count).filter(is_look).collect()
}

#[test]
fn the_same_answer_confirms_a_much_used_lesson_and_an_undo_asks_again() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let (lesson, look) = much_used(&mut bench, &mut host);
    assert_eq!(
        (look.reason, look.waiting, bench.gateway.question_count()),
        (Reason::Confirm, 0, 1)
    );

    let confirmation = bench.answer(&look, LEFT);
    let uses = vec![used(&bench, lesson, 50)];
    report(&mut bench, &mut host, uses);
    let live = Vec::from_iter(bench.gateway.log().live());
    assert!(live.len() == 1 && live[0].is_confirmed && bench.questions().is_empty());
    assert_eq!(bench.gateway.uses(live[0]), 100);

    bench.write(vec![Change::Undo(vec![confirmation])]);
    assert_eq!(bench.questions(), [look]);
}

#[test]
fn an_answer_that_comes_after_a_restart_still_confirms() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let (lesson, look) = much_used(&mut bench, &mut host);
    let log = bench.gateway.read_log(Revision(0), usize::MAX);
    bench.gateway = Gateway::new(&log[0], Mode::Real).unwrap();
    bench.gateway.append(&log[1..], bench.now).unwrap();
    let id = bench.answer(&look, LEFT);
    assert_eq!(bench.gateway.log().confirmation(id).unwrap().lesson, lesson);
}

#[test]
fn a_rule_that_overrules_a_lesson_ends_its_look_and_a_late_answer_is_a_new_lesson() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let (_, look) = much_used(&mut bench, &mut host);
    let action = &bench.gateway.log().task().role(look.situation.policy.role).action(RIGHT).name;
    let rule = serde_json::json!({"when": [], "action": action});
    let plan = bench.gateway.plan_rule(Uuid::max(), &serde_json::from_value(rule).unwrap());
    let Ok(Plan::Write(rule)) = plan else { panic!("{plan:?}") };
    bench.write(vec![rule]);
    assert!(bench.questions().is_empty());

    bench.answer(&look, LEFT);
    assert_eq!(bench.gateway.log().judge(&look.situation).guess().unwrap().action, LEFT);
}

#[test]
fn a_rarely_used_lesson_and_one_lucky_sample_get_no_look() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let [rare, lucky, common] = [1.0, 2.0, 3.0].map(|front| bench.teach(bench.lesson(front, LEFT)));
    for _ in 0..10 {
        let uses = vec![used(&bench, rare, 1), used(&bench, common, 1000)];
        report(&mut bench, &mut host, uses);
    }
    let uses = vec![Use { samples: 1, ..used(&bench, lucky, 100_000) }];
    report(&mut bench, &mut host, uses);
    assert_eq!(doubts(&bench), [(common, Doubt::MuchUsed)]);
}

#[test]
fn another_answer_conflicts_and_its_replacement_gets_no_further_look() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let (lesson, look) = much_used(&mut bench, &mut host);
    let other = answer_to(&bench, &look, RIGHT);
    let refused = bench.gateway.plan_teach(Uuid::max(), other.clone());
    assert_eq!(refused, Err(Refusal::Conflict(vec![lesson])));
    assert_eq!(bench.questions(), [look]);

    let replacement = bench.teach(Lesson { replaces: vec![lesson], ..other });
    let uses = vec![Use { is_repeated: true, ..used(&bench, replacement, 50) }];
    report(&mut bench, &mut host, uses);
    assert!(bench.questions().is_empty());
}

#[test]
fn a_much_used_lesson_that_was_kept_after_another_answer_gets_one_last_look_later() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let (lesson, look) = much_used(&mut bench, &mut host);
    let mut keep_and_use = |bench: &mut Bench, fronts: std::ops::Range<u32>| {
        bench.gateway.plan_teach(Uuid::max(), answer_to(bench, &look, RIGHT)).unwrap_err();
        bench.answer(&look, LEFT);
        for front in fronts {
            assert_eq!(doubts(bench), []);
            bench.teach(bench.lesson(front.into(), LEFT));
            let uses = vec![used(bench, lesson, 50)];
            report(bench, &mut host, uses);
        }
    };
    keep_and_use(&mut bench, 0..16);
    assert_eq!(doubts(&bench), [(lesson, Doubt::Wavered)]);
    assert_eq!(bench.questions()[0].id, look.id);
    keep_and_use(&mut bench, 16..40);
    assert_eq!(doubts(&bench), []);
}

#[test]
fn a_look_whose_conflicts_are_never_settled_lapses_and_stays_listed() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    let (lesson, look) = much_used(&mut bench, &mut host);
    for _ in 0..3 {
        assert_eq!(bench.questions().len(), 1);
        bench.gateway.plan_teach(Uuid::max(), answer_to(&bench, &look, RIGHT)).unwrap_err();
        let uses = vec![used(&bench, lesson, 50)];
        report(&mut bench, &mut host, uses);
    }
    assert!(bench.questions().is_empty());
    assert_eq!(doubts(&bench), [(lesson, Doubt::MuchUsed)]);
    bench.answer(&look, LEFT);
    assert_eq!(doubts(&bench), []);
}

#[test]
fn overruling_a_confirmed_lesson_is_asked_about_at_once_even_from_within_its_tolerance() {
    for is_replacement in [true, false] {
        let mut bench = Bench::new();
        let task = TASK.replace(r#""number""#, r#"{ type = "number", tolerance = 0.1 }"#);
        bench.write(vec![Change::Task(task)]);
        let mut host = bench.join(1);
        let (lesson, look) = much_used(&mut bench, &mut host);
        bench.answer(&look, LEFT);
        bench.ask(&mut host, vec![asked(5.0, 1000, 60_000)]);
        let slip = bench.teach(match is_replacement {
            true => Lesson { replaces: vec![lesson], ..bench.lesson(-1.0, RIGHT) },
            false => bench.lesson(-0.95, RIGHT),
        });
        assert_eq!(doubts(&bench), [(slip, Doubt::OverrulesConfirmed)]);
        assert_eq!(bench.questions()[0].reason, Reason::Confirm);
    }
}

#[test]
fn lessons_that_halt_overturn_or_surprise_are_doubted_as_they_are_taught() {
    let mut bench = Bench::new();
    let lessons = teach_two_sides(&mut bench);
    assert_eq!(doubts(&bench), []);
    let checked = Lesson { chose: Some("left".into()), ..bench.lesson(2.5, RIGHT) };
    let surprising = bench.teach(checked);
    let halts = bench.teach(bench.lesson(3.5, WAIT));
    let many = bench.teach(Lesson { replaces: lessons[..3].into(), ..bench.lesson(0.5, RIGHT) });
    let expected =
        [(halts, Doubt::Halts), (many, Doubt::OverturnsMany), (surprising, Doubt::Surprising)];
    assert_eq!(doubts(&bench), expected);
}

#[test]
fn a_review_finds_the_lesson_that_its_neighbours_speak_against() {
    let mut bench = Bench::new();
    for front in 0..60 {
        bench.teach(bench.lesson(front.into(), if front < 30 { LEFT } else { RIGHT }));
    }
    let slip = bench.teach(bench.lesson(12.5, RIGHT));
    let reviewed = bench.gateway.next_review().unwrap().run();
    bench.gateway.take_review(reviewed);
    assert!(doubts(&bench).contains(&(slip, Doubt::Neighbours)) && doubts(&bench).len() <= 4);
    assert!(bench.gateway.next_review().is_none());
}

#[test]
fn looks_follow_waiting_robots_but_one_goes_first_now_and_then_and_an_urgent_one_sooner() {
    for (is_repeated, turns) in [(false, [8, 17]), (true, [1, 3])] {
        let mut bench = Bench::new();
        let mut host = bench.join(1);
        let lessons = teach_two_sides(&mut bench);
        let uses = lessons[..2].iter().map(|&id| Use { is_repeated, ..used(&bench, id, 50) });
        let uses = uses.collect();
        report(&mut bench, &mut host, uses);
        assert_eq!(turns_of_looks(&mut bench, &mut host, 30), turns);
    }
}

#[test]
fn use_keeps_no_robot_waiting_during_a_tables_first_lessons() {
    let mut bench = Bench::new();
    bench.write(vec![Change::Task(TASK.replace("shares", "learner = 'table'\nshares"))]);
    let mut host = bench.join(1);
    let lesson = bench.teach(bench.lesson(-1.0, LEFT));
    let uses = vec![Use { is_repeated: true, ..used(&bench, lesson, 50) }];
    report(&mut bench, &mut host, uses);
    assert_eq!(turns_of_looks(&mut bench, &mut host, 20), [15]);
}

#[test]
fn a_scripted_run_is_offered_no_look() {
    let mut bench = Bench::on(Mode::Lockstep);
    teach_two_sides(&mut bench);
    bench.teach(bench.lesson(3.5, WAIT));
    assert!(bench.questions().is_empty() && bench.gateway.next_review().is_none());
}

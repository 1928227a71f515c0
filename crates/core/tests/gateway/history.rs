//! Who did what, and what an answer or an undo leaves behind.

use tutela_core::gateway::Event;
use tutela_core::log::Change;
use tutela_core::{ActionId, ActionSet, Lesson, Revision, Situation};
use uuid::Uuid;

use crate::bench::{Bench, LEFT, RIGHT, asked, situation};

fn events(bench: &Bench) -> Vec<Event> {
    bench.gateway.history().before(Revision(u64::MAX)).collect()
}

fn import(bench: &mut Bench, lessons: impl IntoIterator<Item = Lesson>) -> Vec<Uuid> {
    let ids = (bench.ids + 1..).map(Uuid::from_u128);
    let (ids, changes): (Vec<_>, _) = ids
        .zip(lessons)
        .map(|(id, lesson)| {
            let lesson = Lesson { id: Some(id), import: Some(Uuid::max()), ..lesson };
            (id, Change::Teach(Box::new(lesson)))
        })
        .unzip();
    bench.ids += ids.len() as u128;
    bench.write(changes);
    ids
}

#[test]
fn an_import_or_an_undo_of_many_entries_is_one_event() {
    let mut bench = Bench::new();
    let lessons = Vec::from_iter((0..1500).map(|front| bench.lesson(front.into(), LEFT)));
    let ids = import(&mut bench, lessons);
    bench.write(vec![Change::Undo(ids.clone())]);
    bench.write(vec![Change::Redo(ids[..1100].into())]);
    bench.write(vec![Change::Undo(vec![ids[0]])]);
    let found = events(&bench).into_iter();
    let found = found.map(|event| (event.last.0, event.counts.lessons, event.reversed));
    let expected =
        [(1512, 1, 0), (1511, 1100, 1), (1506, 1500, 1100), (1500, 1500, 401), (0, 0, 0)];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn every_event_that_brought_a_lesson_back_can_be_undone_while_that_is_live() {
    let mut bench = Bench::new();
    let id = bench.teach(bench.lesson(1.0, LEFT));
    for _ in 0..2 {
        bench.write(vec![Change::Undo(vec![id])]);
        bench.write(vec![Change::Redo(vec![id])]);
    }
    let reversed = |bench: &Bench| Vec::from_iter(events(bench).iter().map(|it| it.reversed));
    assert_eq!(reversed(&bench), [0, 1, 0, 1, 0, 0]);
    bench.write(vec![Change::Undo(vec![id])]);
    assert_eq!(reversed(&bench), [0, 1, 1, 1, 1, 1, 0]);
}

#[test]
fn a_pause_is_its_teachers_whichever_write_stores_it() {
    let mut bench = Bench::new();
    bench.gateway.pause(None, "ann").unwrap();
    bench.write_as("bob", Vec::new());
    assert_eq!(&*bench.gateway.entry(Revision(1)).teacher, "ann");
}

#[test]
fn the_same_answer_from_a_second_teacher_is_no_second_lesson() {
    let mut bench = Bench::new();
    let mut host = bench.join(1);
    bench.ask(&mut host, vec![asked(1.0, 1, 0)]);
    let question = bench.questions().remove(0);
    let first = bench.answer(&question, LEFT);
    assert_eq!(bench.gateway.answered_by(question.id).as_deref(), Some("t"));
    let second = bench.answer(&question, LEFT);
    assert_eq!(bench.gateway.log().confirmation(second).unwrap().lesson, first);
    bench.write(vec![Change::Undo(vec![first])]);
    assert_eq!(bench.gateway.log().live().count(), 0);
    bench.answer(&question, LEFT);
    assert_eq!(bench.gateway.log().live().count(), 1);
}

#[test]
fn a_lesson_that_is_brought_back_beside_a_newer_answer_is_disputed() {
    let mut bench = Bench::new();
    let first = bench.teach(bench.lesson(1.0, LEFT));
    bench.write(vec![Change::Undo(vec![first])]);
    bench.teach(bench.lesson(1.0, RIGHT));
    bench.write(vec![Change::Redo(vec![first])]);
    assert_eq!(bench.gateway.disputes(9)[0].sides.len(), 2);
}

#[test]
fn settling_a_dispute_ends_it_and_spares_a_second_choice() {
    let mut bench = Bench::new();
    let barred = ActionSet::from_iter([LEFT, RIGHT]);
    let fallback = Situation { barred, ..situation(1.0) };
    let fallback = fallback.lesson(bench.gateway.log().task(), ActionId(0));
    let rows = [LEFT, RIGHT, LEFT].map(|action| bench.lesson(1.0, action));
    let ids = import(&mut bench, rows.into_iter().chain([fallback]));
    let [dispute] = &bench.gateway.disputes(9)[..] else { panic!("one dispute") };
    assert!(!dispute.missing_feature);
    let against = Vec::from_iter(dispute.sides.iter().map(|side| side.against.clone()));
    assert_eq!(against, [vec![ids[1]], vec![ids[0], ids[2]]]);
    bench.write(vec![Change::Undo(against[1].clone())]);
    assert!(bench.gateway.disputes(9).is_empty());
    bench.write(vec![Change::Redo(against[1].clone())]);
    assert_eq!(bench.gateway.disputes(9).len(), 1);
}

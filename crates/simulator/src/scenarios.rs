//! Short scripts of teaching, which set the scene for faults.

use tutela_core::Lesson;
use tutela_core::practice::Stage;
use uuid::Uuid;

use crate::environment::Environment;
use crate::request::{Guide, Request};
use crate::rng::Rng;
use crate::robot::PLAYER;
use crate::task::{ACTIONS, Actions, Edition, FEATURES, FULL, Facts, GAP, Kind, LEFT, RED, RIGHT};
use crate::task::{TELL, readings};

/// The action that a teacher names, which is now and then a slip.
pub fn choose(facts: &Facts, allowed: Actions, rng: &mut Rng) -> usize {
    let allowed = Vec::from_iter((0..ACTIONS.len()).filter(|at| allowed >> at & 1 == 1));
    assert!(!allowed.is_empty(), "a question has no answer");
    let is_left = facts[RED] == Some(1.0) || facts[GAP].is_some_and(|gap| gap < 1.5);
    let right = [TELL, if is_left { LEFT } else { RIGHT }];
    let right = right.into_iter().find(|action| allowed.contains(action));
    right.filter(|_| rng.percent(85)).unwrap_or_else(|| rng.pick(&allowed))
}

/// Half of the teachers who are told of a contradiction insist.
pub fn overrule(lesson: &Lesson, conflicts: Vec<Uuid>, env: &mut Environment) {
    if !env.is_settling && env.rng.percent(50) {
        let mut lesson = Box::new(lesson.clone());
        lesson.replaces.extend(conflicts);
        let request = Request::Teach(env.rng.id(), lesson);
        env.request(0..300, request);
    }
}

/// Teaching from earlier days, without which robots would seldom act, generalise or practise.
pub fn prepare(env: &mut Environment) {
    if env.rng.percent(70) {
        env.request(1..1000, Request::Stage(Stage::Practise));
    }
    if env.rng.percent(60) {
        let lessons = typical_lessons(Kind::Sorter, 8, env);
        let lessons = [lessons, typical_lessons(Kind::Carrier, 14, env)].concat();
        env.request(1..1000, Request::Import(lessons));
    }
}

/// Pauses the fleet, teaches, and resumes before a slow fit can finish.
pub fn correct_during_pause(env: &mut Environment) {
    let lessons = typical_lessons(Kind::Carrier, 4, env);
    env.request(0..1, Request::Pause(None));
    env.request(1..100, Request::Import(lessons));
    env.request(100..500, Request::Resume(None));
}

/// Teaches a few lessons, imports others, and undoes the first. An agent that fetches all this
/// later gets the lessons in an earlier batch than their undos.
pub fn teach_and_undo(env: &mut Environment) {
    for lesson in typical_lessons(Kind::Sorter, 3, env) {
        let id = env.rng.id();
        env.request(0..1, Request::Teach(id, Box::new(lesson)));
        env.request(2..3, Request::Undo(vec![id]));
    }
    let lessons = typical_lessons(Kind::Carrier, 10, env);
    env.request(1..2, Request::Import(lessons));
}

/// Holds a key down for a while, to drive a robot that does not learn from rewards.
pub fn drive(env: &mut Environment) {
    let rng = &mut env.rng;
    let robot = format!("r{}", rng.below(PLAYER)).into();
    let action = rng.pick(&[LEFT, LEFT, RIGHT, RIGHT, TELL]);
    let showing = rng.percent(50).then(|| rng.id());
    let guide = Guide { robot, action, is_renewal: false, showing };
    for turn in 0..rng.within(1..6) {
        let guide = Guide { is_renewal: turn > 0, ..guide.clone() };
        env.request(turn * 200..turn * 200 + 50, Request::Guide(guide));
    }
}

/// Lessons about states that robots are often in.
fn typical_lessons(kind: Kind, count: usize, env: &mut Environment) -> Vec<Lesson> {
    let edition = env.oracle.hubs_log().edition;
    (0..count).map(|_| typical_lesson(kind, edition, &mut env.rng)).collect()
}

fn typical_lesson(kind: Kind, edition: Edition, rng: &mut Rng) -> Lesson {
    let is_sorter = kind == Kind::Sorter;
    let heard = kind.heard().expect("it is in a team");
    let mut facts = [Some(0.0); FEATURES.len()];
    facts[RED] = Some(f64::from(is_sorter && rng.percent(50)));
    facts[GAP] = (!is_sorter).then(|| rng.pick(&[0.0, 0.25, 1.25, 2.5, 2.75]));
    facts[FULL] = Some(rng.percent(30).into());
    facts[heard] = rng.pick(&[None, None, Some(0.0), Some(0.0), Some(1.0)]);
    Lesson {
        id: Some(rng.id()),
        role: Some(kind.name().into()),
        robot: edition.has_own_policy(kind).then(|| "r0".into()),
        state: readings(&facts, edition.features_of(kind)),
        action: ACTIONS[choose(&facts, 1 << LEFT | 1 << RIGHT, rng)].into(),
        ..Lesson::default()
    }
}

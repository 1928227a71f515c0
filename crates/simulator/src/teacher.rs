//! Scripted teachers who are late, repeat themselves, disagree, think again and undo.

use tutela_core::gateway::Tab;
use tutela_core::practice::Stage;
use tutela_core::{Lesson, Reading};
use uuid::Uuid;

use crate::edition::{
    ACTIONS, Actions, Edition, FEATURES, FULL, Facts, GAP, Kind, LEFT, RED, RIGHT, TELL,
    actions_named, facts_of, names, readings,
};
use crate::events::Event;
use crate::hub::{Hub, Request};
use crate::rng::Rng;
use crate::world::World;

pub struct Teacher {
    number: usize,
    /// The percentage of its answers that name more than one action.
    either: u64,
    switches_close_calls: bool,
    /// The lessons that it has sent, stored or not, oldest first.
    sent: Vec<(Uuid, Lesson)>,
}

impl Teacher {
    pub fn draw(number: usize, rng: &mut Rng) -> Self {
        Self {
            number,
            either: rng.pick(&[0, 0, 20, 60]),
            switches_close_calls: rng.percent(40),
            sent: Vec::new(),
        }
    }

    pub fn look(&mut self, hub: &mut Hub, world: &mut World) {
        if world.is_settling {
            return;
        }
        world.after(50..700, Event::Teacher(self.number));
        let request = match world.rng.below(40) {
            0..4 => Some(regret(world)),
            4..8 => self.answer(hub, world).map(|lesson| import(&lesson, &mut world.rng)),
            8..10 => return self.revise(world),
            10 => Some(Request::Stage(draw_stage(&mut world.rng))),
            11..15 if self.switches_close_calls => Some(switch_close_calls(&mut world.rng)),
            _ => self.answer(hub, world).map(|lesson| self.teach(lesson, &mut world.rng)),
        };
        let Some(request) = request else { return };
        if !matches!(request, Request::Import(_)) && world.rng.percent(20) {
            world.request(0..2000, request.clone());
        }
        let latest = world.rng.pick(&[50, 50, 50, 2500]);
        world.request(0..latest, request);
    }

    fn teach(&mut self, lesson: Lesson, rng: &mut Rng) -> Request {
        let id = rng.id();
        self.sent.push((id, lesson.clone()));
        Request::Teach(id, Box::new(lesson))
    }

    /// Its answer to the question that the hub offers.
    fn answer(&self, hub: &mut Hub, world: &mut World) -> Option<Lesson> {
        let (gateway, now) = hub.dashboard(world.now)?;
        let tab = Tab { teacher: "ann".into(), id: Uuid::from_u128(self.number as u128) };
        let question = gateway.hold_next(&tab, &[], now)?;
        let situation = question.situation;
        let task = gateway.log().task();
        let role = task.role(situation.policy.role);
        let allowed = actions_named(&role.allowed(&situation.state, &situation.barred));
        let action = choose(&facts_of(role, &situation.state), allowed, &mut world.rng);
        let others = world.rng.bits() as Actions & allowed & !(1 << action);
        Some(Lesson {
            action: ACTIONS[action].into(),
            also: if world.rng.percent(self.either) { names(others) } else { Vec::new() },
            question: Some(question.id.to_string()),
            ..situation.lesson(task, role.while_waiting)
        })
    }

    /// Goes over one lesson again and again. Each new lesson replaces some of the earlier ones,
    /// whatever has become of them, and any of them may be undone, so chains form and fork.
    fn revise(&mut self, world: &mut World) {
        if self.sent.is_empty() {
            return;
        }
        let (first, original) = world.rng.pick(&self.sent);
        let mut chain = vec![first];
        for turn in 0..world.rng.within(3..8) {
            let rng = &mut world.rng;
            let request = if turn > 0 && rng.percent(40) {
                Request::Undo(vec![rng.pick(&chain)])
            } else {
                let mut lesson =
                    if rng.percent(15) { rng.pick(&self.sent).1 } else { original.clone() };
                lesson.question = None;
                lesson.replaces = vec![chain[chain.len() - 1], rng.pick(&chain)];
                lesson.replaces.remove(rng.pick(&[0, 1, 1]));
                if rng.percent(25) {
                    lesson.replaces.push(rng.pick(&chain));
                }
                if rng.percent(30) {
                    lesson.action = ACTIONS[rng.pick(&[LEFT, RIGHT])].into();
                }
                let request = self.teach(lesson, rng);
                chain.extend(self.sent.last().map(|(id, _)| *id));
                request
            };
            world.request(turn * 100..turn * 100 + 50, request);
        }
    }
}

fn switch_close_calls(rng: &mut Rng) -> Request {
    Request::CloseCalls(rng.pick(&[None, Some(Kind::Carrier), Some(Kind::Sorter)]), rng.percent(70))
}

fn draw_stage(rng: &mut Rng) -> Stage {
    rng.pick(&[Stage::Practise, Stage::Practise, Stage::Perform, Stage::Imitate])
}

fn choose(facts: &Facts, allowed: Actions, rng: &mut Rng) -> usize {
    let allowed = Vec::from_iter((0..ACTIONS.len()).filter(|at| allowed >> at & 1 == 1));
    let is_left = facts[RED] == Some(1.0) || facts[GAP].is_some_and(|gap| gap < 1.5);
    let right = [TELL, if is_left { LEFT } else { RIGHT }];
    let right = right.into_iter().find(|action| allowed.contains(action));
    right.filter(|_| rng.percent(85)).unwrap_or_else(|| rng.pick(&allowed))
}

/// A log of the answer's state and some near it, which may contradict itself. Now and then it is
/// too long for one batch.
fn import(lesson: &Lesson, rng: &mut Rng) -> Request {
    let count = if rng.percent(1) { 250 } else { rng.within(2..7) };
    let rows = (0..count).map(|_| {
        let mut row = Lesson { id: Some(rng.id()), question: None, ..lesson.clone() };
        if let Some(gap) = row.state.0.get_mut("gap") {
            let number = rng.within(0..12) as f64 / 4.0;
            *gap = Reading::Number(number);
            row.action = ACTIONS[if number < 1.5 { LEFT } else { RIGHT }].into();
        }
        if rng.percent(20) {
            row.action = ACTIONS[rng.pick(&[LEFT, RIGHT])].into();
        }
        row
    });
    Request::Import(rows.collect())
}

/// Undoes some entries, whatever has become of them, or one that there never was.
fn regret(world: &mut World) -> Request {
    let mut newest_first = Vec::from_iter(world.oracle.hubs_log().ids());
    newest_first.push(world.rng.id());
    let reach = world.rng.pick(&[6, usize::MAX]).min(newest_first.len());
    let ids = newest_first.into_iter().skip(world.rng.below(reach));
    Request::Undo(ids.take(world.rng.pick(&[1, 1, 3])).collect())
}

/// Half of the teachers who are told of a contradiction insist.
pub fn overrule(lesson: &Lesson, conflicts: Vec<Uuid>, world: &mut World) {
    if !world.is_settling && world.rng.percent(50) {
        let mut lesson = Box::new(lesson.clone());
        lesson.replaces.extend(conflicts);
        let request = Request::Teach(world.rng.id(), lesson);
        world.request(0..300, request);
    }
}

/// Teaching from earlier days, without which robots would seldom act, generalise or practise.
pub fn prepare(world: &mut World) {
    if world.rng.percent(70) {
        world.request(1..1000, Request::Stage(Stage::Practise));
    }
    if world.rng.percent(60) {
        let lessons = typical_lessons(Kind::Sorter, 8, world);
        let lessons = [lessons, typical_lessons(Kind::Carrier, 14, world)].concat();
        world.request(1..1000, Request::Import(lessons));
    }
}

/// Pauses the fleet, teaches, and resumes before a slow fit can finish.
pub fn correct_during_pause(world: &mut World) {
    let lessons = typical_lessons(Kind::Carrier, 4, world);
    world.request(0..1, Request::Pause(None));
    world.request(1..100, Request::Import(lessons));
    world.request(100..500, Request::Resume(None));
}

/// Teaches a few lessons, imports others, and undoes the first. An agent that fetches all this
/// later gets the lessons in an earlier batch than their undos.
pub fn teach_and_undo(world: &mut World) {
    for lesson in typical_lessons(Kind::Sorter, 3, world) {
        let id = world.rng.id();
        world.request(0..1, Request::Teach(id, Box::new(lesson)));
        world.request(2..3, Request::Undo(vec![id]));
    }
    let lessons = typical_lessons(Kind::Carrier, 10, world);
    world.request(1..2, Request::Import(lessons));
}

/// Lessons about states that robots are often in.
fn typical_lessons(kind: Kind, count: usize, world: &mut World) -> Vec<Lesson> {
    let edition = world.oracle.hubs_log().edition;
    (0..count).map(|_| typical_lesson(kind, edition, &mut world.rng)).collect()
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

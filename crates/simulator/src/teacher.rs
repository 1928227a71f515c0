//! Scripted teachers who are late, repeat themselves, disagree, think again and undo.

use tutela_core::gateway::Tab;
use tutela_core::practice::{Stage, TrialRef};
use tutela_core::{Lesson, Reading};
use uuid::Uuid;

use crate::environment::Environment;
use crate::events::Event;
use crate::hub::Hub;
use crate::request::Request;
use crate::rng::Rng;
use crate::rule_requests;
use crate::scenarios::{choose, drive};
use crate::task::{ACTIONS, Actions, Kind, LEFT, RIGHT, actions_named, facts_of, names};

pub struct Teacher {
    number: usize,
    /// The percentage of its answers that name more than one action.
    either: u64,
    switches_close_calls: bool,
    writes_rules: bool,
    drives: bool,
    undoes_trials: bool,
    /// The lessons that it has sent, stored or not, oldest first.
    sent: Vec<(Uuid, Lesson)>,
}

impl Teacher {
    pub fn draw(number: usize, rng: &mut Rng) -> Self {
        Self {
            number,
            either: rng.pick(&[0, 0, 20, 60]),
            switches_close_calls: rng.percent(40),
            writes_rules: rng.percent(30),
            drives: rng.percent(25),
            undoes_trials: rng.percent(60),
            sent: Vec::new(),
        }
    }

    pub fn look(&mut self, hub: &mut Hub, env: &mut Environment) {
        if env.is_settling {
            return;
        }
        env.after(50..700, Event::Teacher(self.number));
        let request = match env.rng.below(40) {
            0..4 => Some(regret(env)),
            4..8 => self.answer(hub, env).map(|lesson| import(&lesson, &mut env.rng)),
            8..10 => return self.revise(env),
            10 => Some(Request::Stage(draw_stage(&mut env.rng))),
            11..15 if self.switches_close_calls => Some(switch_close_calls(&mut env.rng)),
            15..30 if self.writes_rules => Some(rule_requests::draw_request(env)),
            30..38 if self.drives => return drive(env),
            35..40 if self.undoes_trials => regret_trial(hub, env),
            _ => self.answer(hub, env).map(|lesson| self.teach(lesson, &mut env.rng)),
        };
        let Some(request) = request else { return };
        if !matches!(request, Request::Import(_)) && env.rng.percent(20) {
            env.request(0..2000, request.clone());
        }
        let latest = env.rng.pick(&[50, 50, 50, 2500]);
        env.request(0..latest, request);
    }

    fn teach(&mut self, lesson: Lesson, rng: &mut Rng) -> Request {
        let id = rng.id();
        self.sent.push((id, lesson.clone()));
        Request::Teach(id, Box::new(lesson))
    }

    /// Its answer to the question that the hub offers.
    fn answer(&self, hub: &mut Hub, env: &mut Environment) -> Option<Lesson> {
        let (gateway, now) = hub.dashboard(env.now)?;
        let tab = Tab { teacher: "ann".into(), id: Uuid::from_u128(self.number as u128) };
        let question = gateway.hold_next(&tab, &[], now)?;
        let situation = question.situation;
        let task = gateway.log().task();
        let role = task.role(situation.policy.role);
        let allowed = actions_named(&role.allowed(&situation.state, &situation.barred));
        let action = choose(&facts_of(role, &situation.state), allowed, &mut env.rng);
        let others = env.rng.bits() as Actions & allowed & !(1 << action);
        Some(Lesson {
            action: ACTIONS[action].into(),
            also: if env.rng.percent(self.either) { names(others) } else { Vec::new() },
            question: Some(question.id.to_string()),
            ..situation.lesson(task, role.while_waiting)
        })
    }

    /// Goes over one lesson again and again. Each new lesson replaces some of the earlier ones,
    /// whatever has become of them, and any of them may be undone, so chains form and fork.
    fn revise(&mut self, env: &mut Environment) {
        if self.sent.is_empty() {
            return;
        }
        let (first, original) = env.rng.pick(&self.sent);
        let mut chain = vec![first];
        for turn in 0..env.rng.within(3..8) {
            let rng = &mut env.rng;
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
            env.request(turn * 100..turn * 100 + 50, request);
        }
    }
}

fn switch_close_calls(rng: &mut Rng) -> Request {
    Request::CloseCalls(rng.pick(&[None, Some(Kind::Carrier), Some(Kind::Sorter)]), rng.percent(70))
}

fn draw_stage(rng: &mut Rng) -> Stage {
    rng.pick(&[Stage::Practise, Stage::Practise, Stage::Perform, Stage::Imitate])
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

/// Undoes a recorded practice trial, or brings back one that is undone. Or it does the same with the
/// robot's whole share.
fn regret_trial(hub: &Hub, env: &mut Environment) -> Option<Request> {
    let undone = env.oracle.hubs_log().undone_trials();
    let is_redo = !undone.is_empty() && env.rng.percent(50);
    let practice = hub.folder().practice().filter(|trial| undone.contains(&trial.id) == is_redo);
    let practice = Vec::from_iter(practice);
    let trial = (!practice.is_empty()).then(|| env.rng.pick(&practice))?;
    if env.rng.percent(25) {
        return Some(Request::Share(trial.robot.clone(), !env.oracle.hubs_log().is_share_out()));
    }
    let trial =
        TrialRef { id: trial.id, practised_by: Some(trial.robot.clone()), left_out_at: None };
    Some(Request::UndoTrial(trial, !is_redo))
}

/// Undoes some entries, whatever has become of them, or one that there never was.
fn regret(env: &mut Environment) -> Request {
    let mut newest_first = Vec::from_iter(env.oracle.hubs_log().ids());
    newest_first.push(env.rng.id());
    let reach = env.rng.pick(&[6, usize::MAX]).min(newest_first.len());
    let ids = newest_first.into_iter().skip(env.rng.below(reach));
    Request::Undo(ids.take(env.rng.pick(&[1, 1, 3])).collect())
}

//! Scripted teachers who are late, repeat themselves, disagree and undo.

use tutela_core::Lesson;
use tutela_core::gateway::Seat;
use uuid::Uuid;

use crate::agenda::{AtHub, Event};
use crate::edition::{
    ACTIONS, Actions, BUSY, Edition, FEATURES, FULL, Facts, GAP, Kind, LEFT, MATE_BUSY, MATE_FULL,
    PERSON, RED, RIGHT, SENT_BUSY, TELL, action_named, facts_of, readings,
};
use crate::world::World;
use crate::writing::Request;

impl World {
    pub fn teach(&mut self, teacher: usize) {
        if self.is_calm {
            return;
        }
        self.after(50..700, Event::Teacher(teacher));
        let request = match self.dice.below(20) {
            0 | 1 => self.regret(),
            2 => self.answer(teacher).map(|lesson| self.import(&lesson)),
            _ => self.answer(teacher).map(|it| Request::Teach(self.dice.id(), Box::new(it))),
        };
        let Some(request) = request else { return };
        if !matches!(request, Request::Import(_)) && self.dice.percent(20) {
            self.after(0..2000, Event::Hub(AtHub::Request(request.clone())));
        }
        let latest = self.dice.pick(&[50, 50, 50, 2500]);
        self.after(0..latest, Event::Hub(AtHub::Request(request)));
    }

    /// The teacher's answer to the question that the hub offers.
    fn answer(&mut self, teacher: usize) -> Option<Lesson> {
        let process = self.hub.process.as_mut().filter(|_| self.now >= self.hub.frozen_until)?;
        let seat = Seat { teacher: "ann".into(), id: Uuid::from_u128(teacher as u128) };
        let question = process.gateway.take(&seat, &[], process.clock.read(self.now))?;
        let (task, situation) = (process.gateway.ledger().task().clone(), question.situation);
        let role = task.role(situation.policy.role);
        let allowed = role.allowed(&situation.state, &situation.barred);
        let allowed = allowed.iter().map(|name| 1 << action_named(name)).sum();
        let action = self.choose(&facts_of(role, &situation.state), allowed);
        Some(Lesson {
            action: ACTIONS[action].into(),
            question: Some(question.id.to_string()),
            ..situation.lesson(&task, role.while_waiting)
        })
    }

    fn choose(&mut self, facts: &Facts, allowed: Actions) -> usize {
        let allowed = Vec::from_iter((0..ACTIONS.len()).filter(|at| allowed >> at & 1 == 1));
        let is_left = facts[RED] == Some(1.0) || facts[GAP].is_some_and(|gap| gap < 1.5);
        let right = [TELL, if is_left { LEFT } else { RIGHT }];
        let right = right.into_iter().find(|action| allowed.contains(action));
        right.filter(|_| self.dice.percent(85)).unwrap_or_else(|| self.dice.pick(&allowed))
    }

    /// A log of the answer's state and some near it, which may contradict itself.
    fn import(&mut self, lesson: &Lesson) -> Request {
        let rows = (0..self.dice.within(2..7)).map(|_| {
            let mut row = Lesson { id: Some(self.dice.id()), question: None, ..lesson.clone() };
            if let Some(gap) = row.state.0.get_mut("gap") {
                let number = self.dice.within(0..12) as f64 / 4.0;
                *gap = tutela_core::Reading::Number(number);
                row.action = ACTIONS[if number < 1.5 { LEFT } else { RIGHT }].into();
            }
            if self.dice.percent(20) {
                row.action = ACTIONS[self.dice.pick(&[LEFT, RIGHT])].into();
            }
            row
        });
        Request::Import(rows.collect())
    }

    /// Lessons from earlier days, without which robots would seldom act or generalise.
    pub fn primer(&mut self, edition: Edition) -> Request {
        let rows = (0..22).map(|row| {
            let mut facts = [Some(0.0); FEATURES.len()];
            let is_sorter = row < 8;
            let (kind, features) = if is_sorter {
                (Kind::Sorter, [RED, FULL, PERSON, MATE_BUSY])
            } else {
                (Kind::Carrier, [GAP, BUSY, SENT_BUSY, MATE_FULL])
            };
            facts[RED] = Some(f64::from(is_sorter && row % 2 == 0));
            facts[GAP] = (!is_sorter).then(|| self.dice.pick(&[0.0, 0.25, 1.25, 2.5, 2.75]));
            facts[FULL] = Some(self.dice.percent(30).into());
            facts[kind.heard()] = self.dice.pick(&[None, None, Some(0.0), Some(0.0), Some(1.0)]);
            let is_own = is_sorter && edition.sorter_policy == "own";
            Lesson {
                id: Some(self.dice.id()),
                role: Some(kind.name().into()),
                robot: is_own.then(|| "r0".into()),
                state: readings(&facts, features.into_iter().filter(|&at| edition.has(at))),
                action: ACTIONS[self.choose(&facts, 1 << LEFT | 1 << RIGHT)].into(),
                ..Lesson::default()
            }
        });
        Request::Import(rows.collect())
    }

    /// Undoes some lessons, whatever has become of them, or one that there never was.
    fn regret(&mut self) -> Option<Request> {
        let mut ids = self.book.ids(self.hub.folder.head());
        ids.push(self.dice.id());
        let first = self.dice.below(ids.len());
        let ids = ids.into_iter().skip(first).take(self.dice.pick(&[1, 1, 3]));
        Some(Request::Undo(ids.collect())).filter(|_| self.hub.process.is_some())
    }

    /// Half of the teachers who are told of a contradiction insist.
    pub fn overrule(&mut self, lesson: &Lesson, replaces: Vec<Uuid>) {
        if !self.is_calm && self.dice.percent(50) {
            let lesson = Box::new(Lesson { replaces, ..lesson.clone() });
            let request = Request::Teach(self.dice.id(), lesson);
            self.after(0..300, Event::Hub(AtHub::Request(request)));
        }
    }
}

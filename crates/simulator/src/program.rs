//! A robot's program, line by line.

use tutela_core::crew::{Crew, RobotId};
use tutela_core::{Mind, Moment, Observation};

use crate::agenda::Event;
use crate::body::{Body, Stay, TEAMS};
use crate::edition::{BUSY, Edition, FULL, GAP, Kind, PERSON, RED, names, readings};
use crate::world::World;
use crate::{Checked, Promise};

fn observation(body: &Body, edition: Edition, crew: &Crew, robot: RobotId) -> Checked<Observation> {
    let features: &[usize] = match body.kind {
        Kind::Sorter if body.is_updated && edition.has(PERSON) => &[FULL, PERSON, RED],
        Kind::Sorter => &[FULL, RED],
        Kind::Carrier => &[BUSY, GAP],
    };
    let role = crew.role(robot);
    let misfit = |cause| (Promise::Support, format!("a sound line was refused: {cause}"));
    let observed = role.observation(&readings(&body.facts, features.iter().copied()));
    let mut observation = Observation::from(observed.map_err(misfit)?);
    if body.masked != 0 {
        let allowed = names(edition.actions(body.kind) & !body.masked);
        observation.barred = role.masked(&allowed).map_err(misfit)?;
    }
    Ok(observation)
}

fn join(body: &mut Body, crew: &mut Crew, now: Moment) -> RobotId {
    let role = crew.ledger().task().role_named(body.kind.name()).expect("every edition has it").id;
    let told = (body.kind == Kind::Carrier).then_some(0.0);
    body.stay = Some(Stay { told, ..Stay::default() });
    body.visited.extend(body.team.map(|team| (body.agent, team)));
    crew.join(body.name.clone(), role, body.team.map(|team| TEAMS[team]), now)
}

impl World {
    pub fn run_program(&mut self, number: usize) -> Checked {
        self.after(100..380, Event::Program(number));
        let body = &mut self.bodies[number];
        if !body.is_present || self.now < body.frozen_until {
            return Ok(());
        }
        let agent = body.agent;
        let Some(process) = &mut self.agents[agent].process else { return Ok(()) };
        let (Some(crew), now) = (&mut process.crew, process.clock.read(self.now)) else {
            return Ok(());
        };
        let robot = crew.robot(&body.name).filter(|_| body.stay.is_some()).unwrap_or_else(|| {
            // It may have been here before, and gone without a word.
            crew.robot(&body.name).into_iter().for_each(|former| crew.leave(former, now));
            let robot = join(body, crew, now);
            process.minds.insert(robot, Mind::new(robot, self.dice.bits()));
            robot
        });
        let stay = body.stay.get_or_insert_default();
        let is_stormy = !self.is_calm;
        if is_stormy && self.dice.percent(5) {
            crew.listen(robot, None, now);
            body.vouch(self.now);
            self.wake(agent);
            return Ok(());
        }
        let has_acted = stay.streak.is_some();
        let failed = is_stormy && has_acted && self.dice.percent(35);
        if is_stormy && !failed && self.dice.percent(if has_acted { 60 } else { 25 }) {
            body.move_on(&mut self.dice);
        }
        let edition = self.book.edition(crew.ledger().head());
        let observation = Observation { failed, ..observation(body, edition, crew, robot)? };
        crew.listen(robot, Some(&observation.observed), now);
        if let Some(stay) = body.stay.as_mut().filter(|_| body.kind == Kind::Sorter) {
            stay.told = body.facts[FULL];
        }
        body.vouch(self.now);

        let mut steps = Vec::new();
        if let Some(mind) = process.minds.get_mut(&robot).filter(|_| !crew.is_taken(robot, now)) {
            mind.decide(crew, observation, now, u32::MAX, |step| steps.push(step));
        }
        self.watch_decisions(number, failed, steps)?;
        self.wake(agent);
        Ok(())
    }

    /// The program says `leave`.
    pub fn leave(&mut self, number: usize) {
        let body = &mut self.bodies[number];
        let agent = body.agent;
        if body.stay.take().is_some()
            && let Some(process) = &mut self.agents[agent].process
            && let Some(crew) = &mut process.crew
            && let Some(robot) = crew.robot(&body.name)
        {
            crew.leave(robot, process.clock.read(self.now));
            self.wake(agent);
        }
    }
}

//! All the parts of one run, and its loop.

use crate::Checked;
use crate::agent::Agent;
use crate::edition::Edition;
use crate::events::{AtAgent, AtHub, Event};
use crate::faults::Faults;
use crate::hub::{Hub, Request};
use crate::network::Conditions;
use crate::oracle::Oracle;
use crate::rng::Rng;
use crate::robot::{REGULARS, Robot};
use crate::settled::Settled;
use crate::teacher::{Teacher, prepare};
use crate::world::World;

const FAULTS_MS: u64 = 8000;
/// By then the last fault has ended, and the last late message and request have come.
const AFTERMATH_MS: u64 = 4000;
const SETTLING_MS: u64 = 10_000;
const LOOK_MS: u64 = 500;

pub struct Simulation {
    pub world: World,
    pub hub: Hub,
    pub agents: Vec<Agent>,
    pub robots: Vec<Robot>,
    teachers: [Teacher; 2],
    faults: Faults,
}

impl Simulation {
    pub fn new(seed: u64, is_traced: bool) -> Self {
        let mut rng = Rng::new(seed);
        let edition = Edition::draw(&mut rng);
        let faults = Faults::draw(&mut rng);
        let agents = Vec::from_iter((0..2 + rng.below(2)).map(Agent::new));
        let robots = Robot::draw_all(edition, agents.len(), &mut rng);
        let mut world = World::new(rng, Oracle::new(agents.len(), &robots), is_traced);
        world.trace(format_args!("{edition:?} {:?} {faults:?}", world.network.conditions));
        let hub = Hub::new(edition, &mut world);
        let teachers = [0, 1].map(|number| Teacher::draw(number, &mut world.rng));
        Self { world, hub, agents, robots, teachers, faults }
    }

    pub fn run(&mut self) -> Checked {
        let world = &mut self.world;
        world.after(0..1, Event::Hub(AtHub::Start));
        world.after(1..50, Event::Hub(AtHub::Tick));
        world.after(0..1500, Event::Fault);
        prepare(world);
        for agent in 0..self.agents.len() {
            let latest = world.rng.pick(&[100, 100, 3000]);
            world.after(0..latest, Event::Agent(agent, AtAgent::Start));
        }
        (0..self.robots.len()).for_each(|robot| world.after(0..300, Event::Robot(robot)));
        (0..self.teachers.len()).for_each(|teacher| world.after(0..500, Event::Teacher(teacher)));
        self.run_for(FAULTS_MS)?;
        self.settle()
    }

    fn run_for(&mut self, duration_ms: u64) -> Checked {
        let end = self.world.now + duration_ms;
        while let Some((at, event)) = self.world.events.next_before(end) {
            self.world.now = at;
            self.world.oracle.step += 1;
            self.world.journal.record(at);
            match self.frozen_until(&event) {
                thaw if at < thaw => self.world.events.add(thaw, event),
                _ => self.handle(event)?,
            }
        }
        self.world.now = end;
        Ok(())
    }

    fn frozen_until(&self, event: &Event) -> u64 {
        match *event {
            Event::Hub(_) => self.hub.frozen_until,
            Event::Agent(agent, _) | Event::Dial(agent) => self.agents[agent].frozen_until,
            Event::Robot(robot) => self.agents[self.robots[robot].agent].frozen_until,
            Event::Fault | Event::Teacher(_) => 0,
        }
    }

    fn handle(&mut self, event: Event) -> Checked {
        let Self { world, hub, agents, robots, teachers, faults, .. } = self;
        match event {
            Event::Fault => faults.strike(hub, agents, robots, world),
            Event::Teacher(teacher) => teachers[teacher].look(hub, world),
            Event::Hub(event) => hub.handle(event, world)?,
            Event::Agent(agent, event) => agents[agent].handle(event, world)?,
            Event::Dial(agent) => agents[agent].dial(hub, world),
            Event::Robot(robot) => {
                let robot = &mut robots[robot];
                let acts = robot.write_line(&mut agents[robot.agent], world)?;
                if let Some(gateway) = hub.gateway().filter(|_| acts) {
                    world.oracle.check_unreached(robot, gateway, &mut world.journal)?;
                }
            }
        }
        Ok(())
    }

    /// Stops the faults. Everything must then settle by itself.
    fn settle(&mut self) -> Checked {
        self.world.trace(format_args!("the faults stop"));
        self.world.is_settling = true;
        self.world.network.conditions = Conditions::PERFECT;
        self.run_for(AFTERMATH_MS)?;
        let deadline = self.world.now + SETTLING_MS;
        loop {
            let settled = Settled::new(self);
            let has_one_log = settled.is_ok();
            match settled.and_then(|settled| settled.check().map(|()| settled)) {
                Ok(settled) => return settled.check_policies(),
                Err(breach) if self.world.now >= deadline => return Err(breach),
                Err(_) => {}
            }
            if has_one_log && std::mem::take(&mut self.hub.may_lack_pauses) {
                self.resume_all();
            }
            self.retire_absent();
            self.run_for(LOOK_MS)?;
        }
    }

    /// A robot that went without a word counts as silent until a teacher retires it.
    fn retire_absent(&mut self) {
        for Robot { name, .. } in &self.robots[..REGULARS] {
            if !self.robots.iter().any(|robot| robot.is_present && robot.name == *name) {
                self.world.request(0..1, Request::Retire(name.clone()));
            }
        }
    }

    /// A pause that the hub has lost lasts until a teacher lifts it.
    fn resume_all(&mut self) {
        let names = self.robots[..REGULARS].iter().map(|robot| Some(robot.name.clone()));
        for robot in names.chain([None]) {
            self.world.request(0..1, Request::Resume(robot));
        }
    }
}

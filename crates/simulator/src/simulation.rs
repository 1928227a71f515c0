//! All the parts of one run, and its loop.

use crate::Checked;
use crate::agent::Agent;
use crate::environment::Environment;
use crate::events::{AtAgent, AtHub, Event};
use crate::faults::Faults;
use crate::final_checks::FinalChecks;
use crate::hub::Hub;
use crate::network::Conditions;
use crate::oracle::Oracle;
use crate::program;
use crate::request::Request;
use crate::rng::Rng;
use crate::robot::{REGULARS, Robot};
use crate::scenarios::prepare;
use crate::task::Edition;
use crate::teacher::Teacher;

const FAULTS_MS: u64 = 8000;
/// By then the last fault has ended, and the last late message and request have come.
const AFTERMATH_MS: u64 = 4000;
const SETTLING_MS: u64 = 10_000;
const LOOK_MS: u64 = 500;

pub struct Simulation {
    pub env: Environment,
    hub: Hub,
    agents: Vec<Agent>,
    robots: Vec<Robot>,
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
        let mut env = Environment::new(rng, Oracle::new(agents.len(), &robots), is_traced);
        env.trace(format_args!("{edition:?} {:?} {faults:?}", env.network.conditions));
        let hub = Hub::new(edition, &mut env);
        let teachers = [0, 1].map(|number| Teacher::draw(number, &mut env.rng));
        Self { env, hub, agents, robots, teachers, faults }
    }

    pub fn run(&mut self) -> Checked {
        let env = &mut self.env;
        env.after(0..1, Event::Hub(AtHub::Start));
        env.after(1..50, Event::Hub(AtHub::Tick));
        env.after(0..1500, Event::Fault);
        prepare(env);
        for agent in 0..self.agents.len() {
            let latest = env.rng.pick(&[100, 100, 3000]);
            env.after(0..latest, Event::Agent(agent, AtAgent::Start));
        }
        (0..self.robots.len()).for_each(|robot| env.after(0..300, Event::Robot(robot)));
        (0..self.teachers.len()).for_each(|teacher| env.after(0..500, Event::Teacher(teacher)));
        self.run_for(FAULTS_MS)?;
        self.settle()
    }

    fn run_for(&mut self, duration_ms: u64) -> Checked {
        let end = self.env.now + duration_ms;
        while let Some((at, event)) = self.env.events.next_before(end) {
            self.env.now = at;
            self.env.oracle.step += 1;
            self.env.recorder.record(at);
            match self.frozen_until(&event) {
                thaw if at < thaw => self.env.events.add(thaw, event),
                _ => self.handle(event)?,
            }
        }
        self.env.now = end;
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
        let Self { env, hub, agents, robots, teachers, faults, .. } = self;
        match event {
            Event::Fault => faults.strike(hub, agents, robots, env),
            Event::Teacher(teacher) => teachers[teacher].look(hub, env),
            Event::Hub(event) => hub.handle(event, env)?,
            Event::Agent(agent, event) => agents[agent].handle(event, env)?,
            Event::Dial(agent) => agents[agent].dial(hub, env),
            Event::Robot(robot) => {
                let robot = &mut robots[robot];
                let acts = program::write_line(robot, &mut agents[robot.agent], env)?;
                if let Some(gateway) = hub.gateway().filter(|_| acts) {
                    env.oracle.check_unreached(robot, gateway, &mut env.recorder)?;
                }
            }
        }
        Ok(())
    }

    /// Stops the faults. Everything must then settle by itself.
    fn settle(&mut self) -> Checked {
        self.env.trace(format_args!("the faults stop"));
        self.env.is_settling = true;
        self.env.network.conditions = Conditions::PERFECT;
        self.run_for(AFTERMATH_MS)?;
        let deadline = self.env.now + SETTLING_MS;
        loop {
            let settled = FinalChecks::new(&self.hub, &self.agents, &self.robots, &self.env);
            let has_one_log = settled.is_ok();
            match settled.and_then(|settled| settled.check().map(|()| settled)) {
                Ok(settled) => return settled.check_policies(),
                Err(breach) if self.env.now >= deadline => return Err(breach),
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
                self.env.request(0..1, Request::Retire(name.clone()));
            }
        }
    }

    /// A pause that the hub has lost lasts until a teacher lifts it.
    fn resume_all(&mut self) {
        let names = self.robots[..REGULARS].iter().map(|robot| Some(robot.name.clone()));
        for robot in names.chain([None]) {
            self.env.request(0..1, Request::Resume(robot));
        }
    }
}

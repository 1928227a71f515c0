//! All that one run is made of, and its loop.

use std::fmt;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::agenda::{Agenda, AtAgent, AtHub, Clock, Event};
use crate::agent::Agent;
use crate::body::Body;
use crate::edition::Edition;
use crate::faults::Fault;
use crate::hub::Hub;
use crate::network::Weather;
use crate::oracle::Book;
use crate::{Checked, Seen};

const STORM_MS: u64 = 8000;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn percent(&mut self, chance: u64) -> bool {
        self.within(0..100) < chance
    }

    pub fn within(&mut self, range: Range<u64>) -> u64 {
        self.0.random_range(range)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.within(0..count as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())].clone()
    }

    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    pub fn id(&mut self) -> uuid::Uuid {
        uuid::Uuid::from_u128(self.0.random())
    }
}

pub struct World {
    pub now: u64,
    /// How many events there have been, which orders those of one millisecond.
    pub step: u64,
    pub dice: Dice,
    pub agenda: Agenda,
    pub weather: Weather,
    /// The kinds of fault in this run. With all kinds at once, some would hide others.
    pub faults: Vec<Fault>,
    pub is_calm: bool,
    pub hub: Hub,
    pub agents: Vec<Agent>,
    pub bodies: Vec<Body>,
    pub book: Book,
    pub seen: Seen,
    is_traced: bool,
}

impl World {
    pub fn new(seed: u64, is_traced: bool) -> Self {
        let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
        let agents = 2 + dice.below(2);
        Self {
            now: 0,
            step: 0,
            agenda: Agenda::default(),
            weather: Weather::draw(&mut dice),
            faults: Fault::draw_kinds(&mut dice),
            is_calm: false,
            hub: Hub::default(),
            agents: (0..agents).map(|_| Agent::default()).collect(),
            bodies: Body::draw_all(&mut dice, agents),
            book: Book::default(),
            seen: Seen::new(),
            is_traced,
            dice,
        }
    }

    pub fn run(&mut self) -> Checked {
        let edition = Edition {
            number: self.dice.pick(&[0, 0, 1, 2]),
            sorter_policy: self.dice.pick(&["role", "role", "own"]),
            carrier_learner: self.dice.pick(&["table", "table", "forest", "forest", "mixture"]),
            silent_after_ms: self.dice.pick(&[400, 700, 2000]),
            is_long: self.dice.percent(10),
        };
        self.trace(format_args!("{edition:?} {:?} {:?}", self.weather, self.faults));
        self.make_folder(edition);
        self.after(0..1, Event::Hub(AtHub::Start));
        self.after(1..50, Event::Hub(AtHub::Tick));
        if self.dice.percent(60) {
            let primer = self.primer(edition);
            self.after(1..1000, Event::Hub(AtHub::Request(primer)));
        }
        self.after(0..1500, Event::Fault);
        for agent in 0..self.agents.len() {
            let latest = self.dice.pick(&[100, 100, 3000]);
            self.after(0..latest, Event::Agent(agent, AtAgent::Start));
        }
        (0..self.bodies.len()).for_each(|body| self.after(0..300, Event::Program(body)));
        (0..2).for_each(|teacher| self.after(0..500, Event::Teacher(teacher)));
        self.run_until(STORM_MS)?;
        self.calm()
    }

    pub fn run_until(&mut self, end: u64) -> Checked {
        while let Some((at, event)) = self.agenda.next_before(end) {
            (self.now, self.step) = (at, self.step + 1);
            let thaw = match &event {
                Event::Hub(_) => self.hub.frozen_until,
                Event::Agent(agent, _) => self.agents[*agent].frozen_until,
                Event::Program(body) => self.agents[self.bodies[*body].agent].frozen_until,
                Event::Fault | Event::Teacher(_) => 0,
            };
            match event {
                event if at < thaw => self.agenda.add(thaw, event),
                Event::Fault => self.strike(),
                Event::Teacher(teacher) => self.teach(teacher),
                Event::Program(body) => self.run_program(body)?,
                Event::Hub(event) => self.at_hub(event)?,
                Event::Agent(agent, event) => self.at_agent(agent, event)?,
            }
        }
        self.now = end;
        Ok(())
    }

    pub fn after(&mut self, delay_ms: Range<u64>, event: Event) {
        self.agenda.add(self.now + self.dice.within(delay_ms), event);
    }

    /// A clock that starts now. It may be 19 days off, and drifts as a poor crystal does.
    pub fn new_clock(&mut self) -> Clock {
        let offset_ms = self.dice.pick(&[0, 19 * 86_400_000]);
        Clock { started: self.now, offset_ms, drift_ppm: self.dice.pick(&[-400, 0, 400]) }
    }

    pub fn count(&mut self, what: &'static str) {
        *self.seen.entry(what).or_default() += 1;
    }

    pub fn trace(&self, what: fmt::Arguments<'_>) {
        if self.is_traced {
            println!("{:>6} {:.600}", self.now, what.to_string());
        }
    }
}

//! What all parts of a run share: time, chance, the network and the oracle that watches them.

use std::fmt;
use std::ops::Range;

use tutela_core::wire::{Down, Up};

use crate::events::{AtAgent, AtHub, Event, EventQueue};
use crate::network::{Conditions, Connection, Network};
use crate::oracle::Oracle;
use crate::recorder::Recorder;
use crate::request::Request;
use crate::rng::Rng;

pub struct Environment {
    pub now: u64,
    /// Whether the faults have stopped.
    pub is_settling: bool,
    pub rng: Rng,
    pub events: EventQueue,
    pub network: Network,
    pub oracle: Oracle,
    pub recorder: Recorder,
    is_traced: bool,
}

impl Environment {
    pub fn new(mut rng: Rng, oracle: Oracle, is_traced: bool) -> Self {
        Self {
            now: 0,
            is_settling: false,
            network: Network::new(Conditions::draw(&mut rng), oracle.agents.len()),
            rng,
            events: EventQueue::default(),
            oracle,
            recorder: Recorder::default(),
            is_traced,
        }
    }

    pub fn after(&mut self, delay_ms: Range<u64>, event: Event) {
        self.events.add(self.now + self.rng.within(delay_ms), event);
    }

    /// Has a teacher's request reach the hub.
    pub fn request(&mut self, delay_ms: Range<u64>, request: Request) {
        self.after(delay_ms, Event::Hub(AtHub::Request(request)));
    }

    pub fn trace(&self, what: fmt::Arguments<'_>) {
        if self.is_traced {
            println!("{:>6} {:.1200}", self.now, what.to_string());
        }
    }

    pub fn send_up(&mut self, connection: Connection, message: Up) {
        let sent = self.now;
        let arrival = |message| Event::Hub(AtHub::Message(connection, message, sent));
        self.carry(connection, message, 0, arrival);
    }

    pub fn send_down(&mut self, connection: Connection, message: Down) {
        let sent = self.oracle.sent(self.now);
        let entries = if let Down::Log(batch) = &message { batch.entries.len() } else { 0 };
        let arrival =
            |message| Event::Agent(connection.agent, AtAgent::Message(connection, message, sent));
        self.carry(connection, message, entries, arrival);
    }

    /// Tells the agent that the hub's end has closed.
    pub fn close_from_hub(&mut self, connection: Connection) {
        let arrival = |()| Event::Agent(connection.agent, AtAgent::Closed(connection));
        self.carry(connection, (), 0, arrival);
    }

    /// Tells the hub that the agent's end has closed.
    pub fn close_from_agent(&mut self, connection: Connection) {
        self.carry(connection, (), 0, |()| Event::Hub(AtHub::Closed(connection)));
    }

    fn carry<T: Clone>(
        &mut self,
        connection: Connection,
        message: T,
        entries: usize,
        arrival: impl Fn(T) -> Event,
    ) {
        let copies = self.network.copies(connection.agent, self.now, &mut self.rng);
        match copies {
            0 => self.recorder.count("messages lost"),
            1 => {}
            _ => self.recorder.count("messages doubled"),
        }
        for copy in std::iter::repeat_n(message, copies) {
            let at = self.now + self.network.delay_ms(entries, &mut self.rng);
            self.events.add(at, arrival(copy));
        }
    }
}

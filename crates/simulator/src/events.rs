//! What is to happen, and when.

use std::collections::BTreeMap;

use tutela_core::EntryId;
use tutela_core::policy::Fit;
use tutela_core::wire::{Down, Run, Up};

use crate::network::Connection;
use crate::oracle::Sent;
use crate::request::Request;

pub enum Event {
    Fault,
    /// The teacher with this number looks at the dashboard.
    Teacher(usize),
    /// The program of the robot with this number writes a line.
    Robot(usize),
    Hub(AtHub),
    Agent(usize, AtAgent),
    /// The agent with this number tries to reach the hub.
    Dial(usize),
}

pub enum AtHub {
    Start,
    Tick,
    Request(Request),
    /// The disk has finished with the write that this run of the hub began.
    Written(Run),
    /// With the time at which it was sent.
    Message(Connection, Up, u64),
    Closed(Connection),
}

pub enum AtAgent {
    Start,
    Alarm,
    /// With the entry at which the fit began.
    Fitted(Run, Fit, EntryId),
    Message(Connection, Down, Sent),
    Closed(Connection),
}

/// Events by time, and then in the order in which they were added.
#[derive(Default)]
pub struct EventQueue {
    events: BTreeMap<(u64, u64), Box<Event>>,
    added: u64,
}

impl EventQueue {
    pub fn add(&mut self, at: u64, event: Event) {
        self.added += 1;
        self.events.insert((at, self.added), Box::new(event));
    }

    pub fn next_before(&mut self, end: u64) -> Option<(u64, Event)> {
        let first = self.events.first_entry().filter(|first| first.key().0 < end)?;
        Some((first.key().0, *first.remove()))
    }
}

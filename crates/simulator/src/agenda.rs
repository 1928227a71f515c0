//! What is to happen, and when.

use std::collections::BTreeMap;

use tutela_core::Moment;
use tutela_core::policy::Fit;
use tutela_core::wire::{Down, Run, Up};

use crate::network::{Line, Postmark};
use crate::writing::Request;

pub enum Event {
    Fault,
    /// The teacher with this number looks at the dashboard.
    Teacher(usize),
    /// The program of the body with this number writes a line.
    Program(usize),
    Hub(AtHub),
    Agent(usize, AtAgent),
}

pub enum AtHub {
    Start,
    Tick,
    Request(Request),
    /// The disk has finished with the write that this run of the hub began.
    Written(Run),
    Message(Line, Up, u64),
    Closed(Line),
}

pub enum AtAgent {
    Start,
    Dial,
    Alarm,
    Fitted(Run, Fit),
    Message(Line, Down, Postmark),
    Closed(Line),
}

/// Events by time, and then in the order in which they were added.
#[derive(Default)]
pub struct Agenda {
    events: BTreeMap<(u64, u64), Box<Event>>,
    added: u64,
}

impl Agenda {
    pub fn add(&mut self, at: u64, event: Event) {
        self.added += 1;
        self.events.insert((at, self.added), Box::new(event));
    }

    pub fn next_before(&mut self, end: u64) -> Option<(u64, Event)> {
        let first = self.events.first_entry().filter(|first| first.key().0 < end)?;
        Some((first.key().0, *first.remove()))
    }
}

/// One process's monotonic clock.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub started: u64,
    pub offset_ms: i64,
    pub drift_ppm: i64,
}

impl Clock {
    pub fn read(self, now: u64) -> Moment {
        let elapsed = (now - self.started).cast_signed();
        Moment(self.offset_ms + elapsed + elapsed * self.drift_ppm / 1_000_000)
    }
}

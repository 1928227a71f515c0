//! Lines that lose, double, delay and reorder messages, and may be cut.

use tutela_core::Mark;
use tutela_core::gateway::LineId;
use tutela_core::wire::{Down, Run, Up};

use crate::agenda::{AtAgent, AtHub, Event};
use crate::oracle::Scopes;
use crate::world::{Dice, World};

/// One connection. Either end may go on believing in it after the other has gone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub agent: usize,
    pub hub: Run,
    pub id: LineId,
}

/// What the oracle knows of a message from the hub.
#[derive(Clone, Copy, Debug)]
pub struct Postmark {
    pub sent: u64,
    pub step: u64,
    pub head: Mark,
    /// Who was paused then.
    pub paused: Scopes,
    /// The longest that voices had lately taken to reach the hub.
    pub lag_ms: u64,
}

/// How the network treats messages. The chances are in percent.
#[derive(Clone, Copy, Debug)]
pub struct Weather {
    lost: u64,
    doubled: u64,
    held_up: u64,
    delay_ms: u64,
}

impl Weather {
    pub const FAIR: Self = Self { lost: 0, doubled: 0, held_up: 0, delay_ms: 1 };

    pub fn draw(dice: &mut Dice) -> Self {
        Self {
            lost: dice.pick(&[0, 0, 5, 30]),
            doubled: dice.pick(&[0, 0, 20]),
            held_up: dice.pick(&[0, 0, 5]),
            delay_ms: dice.pick(&[1, 20, 40, 400]),
        }
    }
}

impl World {
    pub fn send_up(&mut self, line: Line, message: Up) {
        let sent = self.now;
        self.carry(line, message, |message| Event::Hub(AtHub::Message(line, message, sent)));
    }

    pub fn send_down(&mut self, line: Line, message: Down) {
        let lag_ms = self.hub.lags.worst(self.now);
        let (head, paused) = (self.hub.folder.head(), self.hub.paused);
        let mark = Postmark { sent: self.now, step: self.step, head, paused, lag_ms };
        let arrival = |message| Event::Agent(line.agent, AtAgent::Message(line, message, mark));
        self.carry(line, message, arrival);
    }

    /// Tells the agent that the hub's end has closed.
    pub fn reset(&mut self, line: Line) {
        self.carry(line, (), |()| Event::Agent(line.agent, AtAgent::Closed(line)));
    }

    /// Tells the hub that the agent's end has closed.
    pub fn hang_up(&mut self, line: Line) {
        self.carry(line, (), |()| Event::Hub(AtHub::Closed(line)));
    }

    fn carry<T: Clone>(&mut self, line: Line, message: T, arrival: impl Fn(T) -> Event) {
        if self.now < self.agents[line.agent].cut_until || self.dice.percent(self.weather.lost) {
            return self.count("messages lost");
        }
        if self.dice.percent(self.weather.doubled) {
            self.count("messages doubled");
            self.deliver(arrival(message.clone()));
        }
        self.deliver(arrival(message));
    }

    fn deliver(&mut self, event: Event) {
        let is_held_up = self.dice.percent(self.weather.held_up);
        let longest = if is_held_up { 3000 } else { self.weather.delay_ms };
        self.after(1..longest + 1, event);
    }
}

//! A stand-in for the hub's process, round the product's gateway.

use std::collections::{BTreeMap, VecDeque};

use tutela_core::gateway::{self, Gateway, LineId, Output, POOL_SIZE, Peer};
use tutela_core::log::{Change, Entry};
use tutela_core::wire::{Run, Up};
use tutela_core::{Mark, Moment, Revision};
use uuid::Uuid;

use crate::agenda::{AtHub, Clock, Event};
use crate::edition::Edition;
use crate::network::Line;
use crate::oracle::{Deed, Lags, Scopes};
use crate::world::World;
use crate::writing::{Request, Write};
use crate::{Checked, Promise, require};

const TICK_MS: u64 = 50;

/// A data folder, with the lessons that teachers were told are in it.
#[derive(Clone, Default)]
pub struct Folder {
    pub log: Vec<Entry>,
    pub acknowledged: Vec<(Uuid, Revision)>,
}

impl Folder {
    pub fn head(&self) -> Mark {
        self.log[self.log.len() - 1].mark
    }
}

#[derive(Default)]
pub struct Hub {
    pub process: Option<Process>,
    pub folder: Folder,
    pub backups: Vec<Folder>,
    pub full_until: u64,
    pub frozen_until: u64,
    /// Whom teachers have paused, stored or not.
    pub paused: Scopes,
    /// Whether an agent may rightly hold a pause that this hub's log lacks.
    pub has_forgotten: bool,
    pub lags: Lags,
}

pub struct Process {
    pub gateway: Gateway,
    pub clock: Clock,
    pub run: Run,
    /// Each open line, and the most questions that a report on it has counted.
    lines: BTreeMap<LineId, (Line, u64)>,
    pub requests: VecDeque<Request>,
    pub write: Option<Write>,
}

impl Process {
    fn has(&self, line: Line) -> bool {
        line.hub == self.run && self.lines.contains_key(&line.id)
    }

    fn receive(&mut self, line: Line, message: Up, now: Moment) -> Checked {
        if let (Up::Report(report), Some((_, most))) = (&message, self.lines.get_mut(&line.id)) {
            *most = report.question_count.max(*most);
        }
        self.gateway.receive(line.id, message, now);
        let bound = self.lines.values().map(|(_, most)| most).sum::<u64>() + POOL_SIZE as u64;
        let count = self.gateway.question_count();
        require!(Bounds, count <= bound, "the hub has {count} questions, of at most {bound}");
        Ok(())
    }
}

impl World {
    pub fn make_folder(&mut self, edition: Edition) {
        let mark = Mark { revision: Revision(0), stamp: self.dice.bits().cast_signed() };
        let (at, change) = (jiff::Timestamp::UNIX_EPOCH, Change::Task(edition.source()));
        let log = vec![Entry { mark, teacher: "owner".into(), at, change }];
        self.book.write(None, mark, self.step, Deed::Task(edition));
        self.hub.folder = Folder { log, acknowledged: Vec::new() };
    }

    pub fn at_hub(&mut self, event: AtHub) -> Checked {
        match event {
            AtHub::Start if self.hub.process.is_none() => self.start_hub()?,
            AtHub::Start => {}
            AtHub::Tick => self.tick(),
            AtHub::Request(request) => self.request(request)?,
            AtHub::Written(run) => self.finish_write(run)?,
            AtHub::Message(line, message, sent) => match &mut self.hub.process {
                Some(process) if process.has(line) => {
                    if matches!(message, Up::Voices(_)) {
                        self.hub.lags.note(self.now, self.now - sent);
                    }
                    process.receive(line, message, process.clock.read(self.now))?;
                }
                Some(_) => self.reset(line),
                None => {}
            },
            AtHub::Closed(line) => {
                if let Some(process) = self.hub.process.as_mut().filter(|it| it.has(line)) {
                    process.gateway.close(line.id);
                    process.lines.remove(&line.id);
                }
            }
        }
        self.carry_out();
        Ok(())
    }

    fn start_hub(&mut self) -> Checked {
        let (clock, run) = (self.new_clock(), Run(self.dice.bits()));
        let log = &self.hub.folder.log;
        let unreadable = |error| (Promise::Lessons, format!("{error}"));
        let mut gateway = Gateway::new(&log[0], gateway::Clock::Wall).map_err(unreadable)?;
        gateway.append(&log[1..], clock.read(self.now)).map_err(unreadable)?;
        self.trace(format_args!("hub starts at {:?}", self.hub.folder.head()));
        self.book.check_hub(gateway.ledger(), &self.hub.folder)?;
        let (lines, requests) = Default::default();
        self.hub.process = Some(Process { gateway, clock, run, lines, requests, write: None });
        self.hub.paused = self.book.paused(self.hub.folder.head());
        Ok(())
    }

    /// Ends the hub's process. If its machine went too, no agent is told.
    pub fn kill_hub(&mut self) {
        let Some(process) = self.hub.process.take() else { return };
        self.hub.has_forgotten |= process.gateway.has_unsaved();
        if let Some(write) = process.write.filter(|_| self.dice.percent(50)) {
            self.count("writes stored but never acknowledged");
            self.commit(&write);
        }
        if self.dice.percent(70) {
            process.lines.into_values().for_each(|(line, _)| self.reset(line));
        }
        self.after(1..1500, Event::Hub(AtHub::Start));
    }

    fn tick(&mut self) {
        self.agenda.add(self.now + TICK_MS, Event::Hub(AtHub::Tick));
        let Some(Process { gateway, clock, .. }) = &mut self.hub.process else { return };
        gateway.tick(clock.read(self.now));
        if gateway.has_unsaved() && self.dice.percent(10) {
            self.after(0..1, Event::Hub(AtHub::Request(Request::SavePauses)));
        }
    }

    /// Opens a line, if the agent can reach the hub.
    pub fn accept(&mut self, agent: usize) -> Option<Line> {
        let is_reachable = self.now >= self.agents[agent].cut_until.max(self.hub.frozen_until);
        let process = self.hub.process.as_mut().filter(|_| is_reachable)?;
        let id = process.gateway.open(Peer::Owner, process.clock.read(self.now));
        let line = Line { agent, hub: process.run, id };
        process.lines.insert(id, (line, 0));
        self.carry_out();
        Some(line)
    }

    pub fn carry_out(&mut self) {
        let outputs = self.hub.process.as_mut().map(|process| process.gateway.take_outputs());
        for output in outputs.unwrap_or_default() {
            let Some(Process { lines, .. }) = &mut self.hub.process else { return };
            match output {
                Output::Send(id, message) => {
                    if let Some(&(line, _)) = lines.get(&id) {
                        self.send_down(line, message);
                    }
                }
                Output::HangUp(id) => {
                    if let Some((line, _)) = lines.remove(&id) {
                        self.reset(line);
                    }
                }
                _ => {}
            }
        }
    }
}

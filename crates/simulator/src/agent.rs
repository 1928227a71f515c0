//! A stand-in for an agent's process, round the product's follower and crew.

use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_core::Mind;
use tutela_core::crew::{Bodies, Crew, RobotId};
use tutela_core::log::{Batch, Entry, Followed, Follower, Learned, Ledger, Pauses};
use tutela_core::wire::{Down, HEARTBEAT_MS, Run, Up};

use crate::agenda::{AtAgent, Clock, Event};
use crate::network::{Line, Postmark};
use crate::oracle::{Lags, Told, check_size};
use crate::world::World;
use crate::{Checked, Promise, require};

#[derive(Default)]
pub struct Agent {
    pub process: Option<Process>,
    log: Vec<Arc<Entry>>,
    pauses: Pauses,
    pub full_until: u64,
    pub frozen_until: u64,
    pub cut_until: u64,
    pub told: Told,
    pub lags: Lags,
}

pub struct Process {
    pub clock: Clock,
    /// Once there is a log.
    pub crew: Option<Crew>,
    pub minds: BTreeMap<RobotId, Mind>,
    pub line: Option<Line>,
    run: Run,
    follower: Follower,
    heard: u64,
    alarm: u64,
    is_fitting: bool,
}

fn new_crew(run: Run, log: &[Arc<Entry>], pauses: Pauses) -> Checked<Crew> {
    let ledger = Ledger::read(log.iter().map(|entry| &**entry));
    let mut ledger = ledger.map_err(|error| (Promise::Lessons, error.to_string()))?;
    ledger.fit_all();
    Ok(Crew::new(run, Bodies::Real, ledger, pauses))
}

impl World {
    pub fn at_agent(&mut self, agent: usize, event: AtAgent) -> Checked {
        let Some(process) = &mut self.agents[agent].process else {
            return if matches!(event, AtAgent::Start) { self.start_agent(agent) } else { Ok(()) };
        };
        let now = process.clock.read(self.now);
        match (event, &mut process.crew) {
            (AtAgent::Dial, _) if process.line.is_none() => self.dial(agent),
            (AtAgent::Alarm, _) if process.alarm <= self.now => self.speak(agent)?,
            (AtAgent::Closed(line), _) if process.line == Some(line) => self.drop_line(agent),
            (AtAgent::Fitted(run, fit), Some(crew)) if run == process.run => {
                process.is_fitting = false;
                crew.install(fit.run());
            }
            (AtAgent::Message(line, message, postmark), _) if process.line == Some(line) => {
                process.heard = self.now;
                match (message, &mut process.crew) {
                    (Down::Log(batch), _) => self.follow(line, &batch, postmark)?,
                    (Down::Teams(lists), Some(crew)) => crew.take_team_lists(lists, now),
                    (Down::Taken(name), Some(crew)) => crew.yield_name(&name, now),
                    (Down::Voices(voices), Some(crew)) => {
                        crew.hear(voices, now);
                        let lag_ms = self.now - postmark.sent + postmark.lag_ms;
                        self.agents[agent].lags.note(self.now, lag_ms);
                    }
                    _ => {}
                }
            }
            (AtAgent::Message(line, ..), _) => self.hang_up(line),
            _ => {}
        }
        self.wake(agent);
        Ok(())
    }

    fn start_agent(&mut self, agent: usize) -> Checked {
        self.trace(format_args!("agent {agent} starts"));
        let (clock, run) = (self.new_clock(), Run(self.dice.bits()));
        let Agent { process, log, pauses, .. } = &mut self.agents[agent];
        let crew = (!log.is_empty()).then(|| new_crew(run, log, pauses.clone())).transpose()?;
        let follower = Follower::new(log.last().map(|entry| entry.mark), pauses.clone());
        let (minds, line, heard, alarm, is_fitting) = (BTreeMap::new(), None, 0, u64::MAX, false);
        *process =
            Some(Process { clock, crew, minds, line, run, follower, heard, alarm, is_fitting });
        self.dial(agent);
        self.wake(agent);
        Ok(())
    }

    /// Ends an agent's process. If its machine went too, the hub is not told.
    pub fn kill_agent(&mut self, agent: usize) {
        let Some(process) = self.agents[agent].process.take() else { return };
        if let Some(line) = process.line.filter(|_| self.dice.percent(50)) {
            self.hang_up(line);
        }
        self.agents[agent].told.restart();
        self.bodies.iter_mut().for_each(|body| body.lose(agent));
        let latest = self.dice.pick(&[50, 3000]);
        self.after(1..latest, Event::Agent(agent, AtAgent::Start));
    }

    fn dial(&mut self, agent: usize) {
        let Some(line) = self.accept(agent) else {
            return self.after(50..700, Event::Agent(agent, AtAgent::Dial));
        };
        self.trace(format_args!("agent {agent} opens {:?}", line.id));
        let Some(process) = &mut self.agents[agent].process else { return };
        (process.line, process.heard) = (Some(line), self.now);
        let mark = process.follower.open(process.clock.read(self.now));
        self.send_up(line, Up::Fetch(mark));
    }

    pub fn drop_line(&mut self, agent: usize) {
        let Some(process) = &mut self.agents[agent].process else { return };
        let Some(line) = process.line.take() else { return };
        if let Some(crew) = &mut process.crew {
            crew.set_connected(false, process.clock.read(self.now));
        }
        self.trace(format_args!("agent {agent} drops {:?}", line.id));
        self.hang_up(line);
        self.after(50..700, Event::Agent(agent, AtAgent::Dial));
    }

    fn follow(&mut self, line: Line, batch: &Batch, postmark: Postmark) -> Checked {
        let (agent, head, count) = (line.agent, batch.head.revision, batch.entries.len());
        self.trace(format_args!("agent {agent} gets {count} of {head}, {:?}", batch.pauses));
        let Agent { process, log, pauses, full_until, told, .. } = &mut self.agents[agent];
        let Some(process) = process else { return Ok(()) };
        let now = process.clock.read(self.now);
        let store = |learned: &Learned| {
            told.is_unstored = self.now < *full_until;
            if told.is_unstored {
                return Err(());
            }
            log.retain(|_| !learned.anew);
            log.extend(learned.entries.iter().cloned());
            *pauses = learned.pauses.clone();
            Ok(())
        };
        let Followed { learned, unstored, fetch, connects } =
            process.follower.follow(batch, now, store);
        match (&learned, &mut process.crew) {
            (Some(learned), Some(crew)) => {
                crew.learn(learned, now).map_err(|error| (Promise::Lessons, error.to_string()))?;
                *self.seen.entry("logs followed anew").or_default() += u64::from(learned.anew);
            }
            (Some(learned), crew) if learned.anew => {
                *crew = Some(new_crew(process.run, &learned.entries, learned.pauses.clone())?);
            }
            _ => {}
        }
        told.note(postmark);
        if let Some(crew) = &mut process.crew {
            let (used, stored) = (crew.ledger().head(), log.last().map(|entry| entry.mark));
            require!(Lessons, Some(used) == stored, "agent {agent} uses {used:?}, has {stored:?}");
            if learned.is_some() {
                self.book.check_ledger(crew.ledger())?;
            }
            told.lift(&self.book, used);
            if connects {
                crew.set_connected(true, now);
            }
        }
        if let Some(mark) = fetch.then(|| process.follower.mark()) {
            self.send_up(line, Up::Fetch(mark));
        }
        if unstored.is_some() {
            self.count("batches refused by a full disk");
            self.drop_line(agent);
        }
        Ok(())
    }

    fn speak(&mut self, agent: usize) -> Checked {
        let Some(process) = &mut self.agents[agent].process else { return Ok(()) };
        process.alarm = u64::MAX;
        let now = process.clock.read(self.now);
        let messages = process.crew.as_mut().map(|crew| crew.tell(now)).unwrap_or_default();
        let Some(line) = process.line else { return Ok(()) };
        if self.now - process.heard > process.follower.patience_ms() {
            process.follower.time_out();
            self.count("lines timed out");
            self.drop_line(agent);
        } else if process.crew.as_ref().is_some_and(Crew::is_connected) {
            messages.iter().try_for_each(check_size)?;
            messages.into_iter().for_each(|message| self.send_up(line, message));
        }
        Ok(())
    }

    /// Sets the alarm for what is due next, and starts a fit if one is needed.
    pub fn wake(&mut self, agent: usize) {
        let Some(process) = &mut self.agents[agent].process else { return };
        let (now, crew) = (process.clock.read(self.now), process.crew.as_ref());
        let at = self.now + crew.map_or(HEARTBEAT_MS, |crew| crew.due().since(now));
        if at < process.alarm {
            process.alarm = at;
            self.agenda.add(at, Event::Agent(agent, AtAgent::Alarm));
        }
        if let Some(fit) = crew.filter(|_| !process.is_fitting).and_then(Crew::next_fit) {
            process.is_fitting = true;
            let (run, longest) = (process.run, self.dice.pick(&[20, 300, 2000]));
            self.after(1..longest, Event::Agent(agent, AtAgent::Fitted(run, fit)));
        }
    }
}

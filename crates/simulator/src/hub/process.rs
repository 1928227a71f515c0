//! A stand-in for the hub's process, round the product's gateway.

use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_core::Mode;
use tutela_core::gateway::{Gateway, Output, POOL_SIZE, RegistryChange};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, FromMonitor, Run, ToMonitor, Up};

use super::disk::Disk;
use super::folder::Folder;
use super::guides::Guides;
use super::owner::Owner;
use super::plan::plan_examples;
use super::writer::Writer;
use crate::clock::Clock;
use crate::environment::Environment;
use crate::events::AtHub;
use crate::network::Connection;
use crate::request::Request;
use crate::{Checked, Promise, require};

/// The most second looks on offer.
const LOOKS: u64 = 16;

struct Open {
    connection: Connection,
    /// The most questions that a report on it has counted.
    most_questions: u64,
}

pub struct Process {
    pub gateway: Gateway,
    pub clock: Clock,
    pub writer: Writer,
    run: Run,
    owner: Owner,
    guides: Guides,
    /// Changes of the registry that are yet to be stored, each with when it was made.
    unstored: Vec<(RegistryChange, u64)>,
    /// When it last had none of those.
    stored_at: u64,
    open: BTreeMap<ConnectionId, Open>,
}

impl Process {
    pub fn start(folder: &Folder, env: &mut Environment) -> Checked<Self> {
        let clock = Clock::start(env.now, &mut env.rng);
        let run = Run(env.rng.bits());
        let unreadable = |error| (Promise::Lessons, format!("{error}"));
        let mut gateway = Gateway::new(&folder.log[0], Mode::Real).map_err(unreadable)?;
        gateway.append(&folder.log[1..], clock.read(env.now)).map_err(unreadable)?;
        let stored = folder.registry.iter().map(|(change, at)| (change.clone(), env.now - at));
        gateway.restore_registry(stored, clock.read(env.now));
        env.trace(format_args!("hub starts at {:?}", folder.head()));
        env.oracle.start_hub(folder.head());
        folder.check(gateway.log(), &env.oracle.history)?;
        Ok(Self {
            gateway,
            clock,
            writer: Writer::new(run),
            run,
            owner: Owner::default(),
            guides: Guides::default(),
            unstored: Vec::new(),
            stored_at: env.now,
            open: BTreeMap::new(),
        })
    }

    /// Ends the process. If its machine went too, no agent is told.
    pub fn crash(self, folder: &mut Folder, env: &mut Environment) {
        self.writer.crash(folder, env);
        env.oracle.reported.forget(self.stored_at);
        if env.rng.percent(70) {
            self.open.into_values().for_each(|open| env.close_from_hub(open.connection));
        }
    }

    pub fn accept(&mut self, agent: usize, env: &mut Environment) -> Connection {
        let id = self.gateway.open(Peer::Owner, self.clock.read(env.now));
        let connection = Connection { agent, hub: self.run, id };
        self.open.insert(id, Open { connection, most_questions: 0 });
        for output in self.gateway.take_outputs() {
            self.carry_out(output, env);
        }
        connection
    }

    fn has(&self, connection: Connection) -> bool {
        connection.hub == self.run && self.open.contains_key(&connection.id)
    }

    pub fn handle(&mut self, event: AtHub, disk: &mut Disk, env: &mut Environment) -> Checked {
        let now = self.clock.read(env.now);
        match event {
            AtHub::Tick => self.tick(disk, env)?,
            AtHub::Request(request) => self.request(request, env)?,
            AtHub::Written(run) if run == self.run => {
                self.writer.finish(&mut self.gateway, now, disk, env)?;
            }
            AtHub::Message(connection, message, sent) if self.has(connection) => {
                self.receive(connection, message, sent, env)?;
            }
            AtHub::Message(connection, ..) => env.close_from_hub(connection),
            AtHub::Closed(connection) if self.has(connection) => {
                self.gateway.close(connection.id);
                self.open.remove(&connection.id);
            }
            AtHub::Start | AtHub::Written(_) | AtHub::Closed(_) => {}
        }
        self.flush(disk, env)?;
        self.writer.begin(&mut self.gateway, &mut disk.folder, env)?;
        self.flush(disk, env)
    }

    /// Does all that the gateway asks for.
    fn flush(&mut self, disk: &mut Disk, env: &mut Environment) -> Checked {
        let changes = self.gateway.take_registry_changes();
        self.unstored.extend(changes.into_iter().map(|change| (change, env.now)));
        for output in self.gateway.take_outputs() {
            match output {
                Output::Monitor(id, _, message) => self.monitor(id, message, disk, env)?,
                Output::Found(query, found) => {
                    self.guides.send(query, found, &mut self.gateway, self.clock.read(env.now));
                }
                output => self.carry_out(output, env),
            }
        }
        Ok(())
    }

    fn tick(&mut self, disk: &mut Disk, env: &mut Environment) -> Checked {
        let now = self.clock.read(env.now);
        self.gateway.tick(now);
        if env.now >= disk.full_until {
            disk.folder.registry.append(&mut self.unstored);
            self.stored_at = env.now;
        }
        if self.gateway.has_unsaved() && env.rng.percent(10) {
            self.request(Request::SavePauses, env)?;
        }
        let choice = self.owner.look(&mut self.gateway, now, env);
        choice.map_or(Ok(()), |request| self.request(request, env))
    }

    fn request(&mut self, request: Request, env: &mut Environment) -> Checked {
        env.trace(format_args!("teacher: {request:?}"));
        let now = self.clock.read(env.now);
        match request {
            Request::Retire(name) => {
                if self.gateway.retire(&name, now) {
                    env.recorder.count("robots retired");
                    env.oracle.retire(&name);
                }
            }
            Request::Guide(guide) => {
                env.oracle.guides.give(&guide.robot, guide.action, env.now);
                self.guides.give(guide, &mut self.gateway, now);
            }
            request => self.writer.request(request, &mut self.gateway, env)?,
        }
        Ok(())
    }

    fn receive(
        &mut self,
        from: Connection,
        message: Up,
        sent: u64,
        env: &mut Environment,
    ) -> Checked {
        let task_version = self.gateway.log().task_version();
        match &message {
            Up::TeamUpdates(_) => env.oracle.hub_delays.note(env.now, env.now - sent),
            Up::Report(report) => {
                self.open.entry(from.id).and_modify(|open| {
                    open.most_questions = report.question_count.max(open.most_questions);
                });
                env.recorder.record((report.question_count, report.robots.len()));
                if report.head.task_version == task_version {
                    env.oracle.reported.note(from.agent, report, sent, env.now);
                }
            }
            _ => {}
        }
        self.gateway.receive(from.id, message, self.clock.read(env.now));
        let reported: u64 = self.open.values().map(|open| open.most_questions).sum();
        let bound = reported + POOL_SIZE as u64 + LOOKS;
        let count = self.gateway.question_count();
        require!(Bounds, count <= bound, "the hub has {count} questions, of at most {bound}");
        Ok(())
    }

    fn monitor(
        &mut self,
        id: ConnectionId,
        message: ToMonitor,
        disk: &mut Disk,
        env: &mut Environment,
    ) -> Checked {
        let reply = match message {
            ToMonitor::Recall(after) => Some(disk.folder.recall(after)),
            ToMonitor::Trials(trials) if env.now >= disk.full_until => {
                for trial in &trials {
                    if !disk.folder.record(trial) {
                        continue;
                    }
                    env.trace(format_args!("hub records {} steps as {}", trial.steps, trial.id));
                    env.recorder.count("trials recorded");
                    env.recorder.record((trial.steps, trial.reward.to_bits()));
                    env.oracle.practice.record(trial)?;
                    env.oracle
                        .check_table(trial, disk.folder.log[trial.table.upto.0 as usize].mark)?;
                    if trial.table.is_provisional {
                        env.recorder.count("trials on a provisional table");
                    }
                }
                trials.last().map(|last| FromMonitor::Recorded(last.id))
            }
            ToMonitor::Relearn(tables) => {
                for (robot, wanted) in tables {
                    let Some(reply) = disk.folder.relearn(robot, &wanted, self.gateway.log())
                    else {
                        continue;
                    };
                    env.recorder.count("tables relearned");
                    self.send(id, Down::Monitor(reply), env);
                }
                None
            }
            ToMonitor::Pool { role, known } => {
                let table = disk.folder.pool(&role, self.gateway.log());
                if let Some(fleet) = &table {
                    env.oracle.check_pool(&fleet.table, disk.folder.head())?;
                }
                let table = table.filter(|table| known < Some(table.version()));
                if table.as_ref().is_some_and(|fleet| fleet.table.practised > 0) {
                    env.recorder.count("fleet's tables sent");
                }
                Some(FromMonitor::Pool { role, table })
            }
            ToMonitor::Ping => Some(FromMonitor::Pong),
            // A round is sent until it is acknowledged, which it is once it adds nothing more.
            ToMonitor::Examples(batch) if plan_examples(&batch, self.gateway.log()).is_empty() => {
                let revision = self.gateway.log().head().revision;
                Some(FromMonitor::Taught { round: batch.round, revision })
            }
            ToMonitor::Examples(batch) => {
                self.request(Request::Examples(batch), env)?;
                None
            }
            ToMonitor::Trials(_) | ToMonitor::Watch(_) => None,
        };
        if let Some(reply) = reply {
            self.send(id, Down::Monitor(reply), env);
        }
        Ok(())
    }

    fn carry_out(&mut self, output: Output, env: &mut Environment) {
        match output {
            Output::Send(id, message) => self.send(id, message, env),
            Output::HangUp(id) => {
                if let Some(open) = self.open.remove(&id) {
                    env.close_from_hub(open.connection);
                }
            }
            _ => {}
        }
    }

    fn send(&self, id: ConnectionId, mut message: Down, env: &mut Environment) {
        let Some(open) = self.open.get(&id) else { return };
        let most = env.network.conditions.batch_entries;
        if let Down::Log(batch) = &mut message
            && batch.entries.len() > most
        {
            Arc::make_mut(batch).entries.truncate(most);
        }
        env.send_down(open.connection, message);
    }
}

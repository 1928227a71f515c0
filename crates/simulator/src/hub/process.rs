//! A stand-in for the hub's process, round the product's gateway.

use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_core::Mode;
use tutela_core::gateway::{Gateway, Output, POOL_SIZE, RegistryChange};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, FromMonitor, Run, ToMonitor, Up};

use super::owner::Owner;
use super::writer::Writer;
use super::{Disk, Folder, Request};
use crate::clock::Clock;
use crate::events::AtHub;
use crate::network::Connection;
use crate::world::World;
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
    /// Changes of the registry that are yet to be stored, each with when it was made.
    unstored: Vec<(RegistryChange, u64)>,
    /// When it last had none of those.
    stored_at: u64,
    open: BTreeMap<ConnectionId, Open>,
}

impl Process {
    pub fn start(folder: &Folder, world: &mut World) -> Checked<Self> {
        let clock = Clock::start(world.now, &mut world.rng);
        let run = Run(world.rng.bits());
        let unreadable = |error| (Promise::Lessons, format!("{error}"));
        let mut gateway = Gateway::new(&folder.log[0], Mode::Real).map_err(unreadable)?;
        gateway.append(&folder.log[1..], clock.read(world.now)).map_err(unreadable)?;
        let stored = folder.registry.iter().map(|(change, at)| (change.clone(), world.now - at));
        gateway.restore_registry(stored, clock.read(world.now));
        world.trace(format_args!("hub starts at {:?}", folder.head()));
        world.oracle.start_hub(folder.head());
        world.oracle.history.check_hub(gateway.log(), folder)?;
        Ok(Self {
            gateway,
            clock,
            writer: Writer::new(run),
            run,
            owner: Owner::default(),
            unstored: Vec::new(),
            stored_at: world.now,
            open: BTreeMap::new(),
        })
    }

    /// Ends the process. If its machine went too, no agent is told.
    pub fn crash(self, folder: &mut Folder, world: &mut World) {
        self.writer.crash(folder, world);
        world.oracle.reported.forget(self.stored_at);
        if world.rng.percent(70) {
            self.open.into_values().for_each(|open| world.close_from_hub(open.connection));
        }
    }

    pub fn accept(&mut self, agent: usize, world: &mut World) -> Connection {
        let id = self.gateway.open(Peer::Owner, self.clock.read(world.now));
        let connection = Connection { agent, hub: self.run, id };
        self.open.insert(id, Open { connection, most_questions: 0 });
        for output in self.gateway.take_outputs() {
            self.carry_out(output, world);
        }
        connection
    }

    fn has(&self, connection: Connection) -> bool {
        connection.hub == self.run && self.open.contains_key(&connection.id)
    }

    pub fn handle(&mut self, event: AtHub, disk: &mut Disk, world: &mut World) -> Checked {
        let now = self.clock.read(world.now);
        match event {
            AtHub::Tick => self.tick(disk, world)?,
            AtHub::Request(request) => self.request(request, world)?,
            AtHub::Written(run) if run == self.run => {
                self.writer.finish(&mut self.gateway, now, disk, world)?;
            }
            AtHub::Message(connection, message, sent) if self.has(connection) => {
                self.receive(connection, message, sent, world)?;
            }
            AtHub::Message(connection, ..) => world.close_from_hub(connection),
            AtHub::Closed(connection) if self.has(connection) => {
                self.gateway.close(connection.id);
                self.open.remove(&connection.id);
            }
            AtHub::Start | AtHub::Written(_) | AtHub::Closed(_) => {}
        }
        self.flush(disk, world)?;
        self.writer.begin(&mut self.gateway, &mut disk.folder, world)?;
        self.flush(disk, world)
    }

    /// Does all that the gateway asks for.
    fn flush(&mut self, disk: &mut Disk, world: &mut World) -> Checked {
        let changes = self.gateway.take_registry_changes();
        self.unstored.extend(changes.into_iter().map(|change| (change, world.now)));
        for output in self.gateway.take_outputs() {
            match output {
                Output::Monitor(id, _, message) => self.monitor(id, message, disk, world)?,
                output => self.carry_out(output, world),
            }
        }
        Ok(())
    }

    fn tick(&mut self, disk: &mut Disk, world: &mut World) -> Checked {
        let now = self.clock.read(world.now);
        self.gateway.tick(now);
        if world.now >= disk.full_until {
            disk.folder.registry.append(&mut self.unstored);
            self.stored_at = world.now;
        }
        if self.gateway.has_unsaved() && world.rng.percent(10) {
            self.request(Request::SavePauses, world)?;
        }
        let choice = self.owner.look(&mut self.gateway, now, world);
        choice.map_or(Ok(()), |request| self.request(request, world))
    }

    fn request(&mut self, request: Request, world: &mut World) -> Checked {
        world.trace(format_args!("teacher: {request:?}"));
        let Request::Retire(name) = request else {
            return self.writer.request(request, &mut self.gateway, world);
        };
        if self.gateway.retire(&name, self.clock.read(world.now)) {
            world.journal.count("robots retired");
            world.oracle.retire(&name);
        }
        Ok(())
    }

    fn receive(&mut self, from: Connection, message: Up, sent: u64, world: &mut World) -> Checked {
        let task_version = self.gateway.log().task_version();
        match &message {
            Up::TeamUpdates(_) => world.oracle.hub_lags.note(world.now, world.now - sent),
            Up::Report(report) => {
                self.open.entry(from.id).and_modify(|open| {
                    open.most_questions = report.question_count.max(open.most_questions);
                });
                world.journal.record((report.question_count, report.robots.len()));
                if report.head.task_version == task_version {
                    world.oracle.reported.note(from.agent, report, sent, world.now);
                }
            }
            _ => {}
        }
        self.gateway.receive(from.id, message, self.clock.read(world.now));
        let reported: u64 = self.open.values().map(|open| open.most_questions).sum();
        let bound = reported + POOL_SIZE as u64 + LOOKS;
        let count = self.gateway.question_count();
        require!(Bounds, count <= bound, "the hub has {count} questions, of at most {bound}");
        Ok(())
    }

    fn monitor(
        &self,
        id: ConnectionId,
        message: ToMonitor,
        disk: &mut Disk,
        world: &mut World,
    ) -> Checked {
        let reply = match message {
            ToMonitor::Recall(after) => Some(disk.folder.recall(after)),
            ToMonitor::Trials(trials) if world.now >= disk.full_until => {
                for trial in trials.iter().filter(|trial| disk.folder.record(trial)) {
                    world.trace(format_args!("hub records {} steps as {}", trial.steps, trial.id));
                    world.journal.count("trials recorded");
                    world.journal.record((trial.steps, trial.reward.to_bits()));
                    world.oracle.practice.record(trial)?;
                }
                trials.last().map(|last| FromMonitor::Recorded(last.id))
            }
            ToMonitor::Ping => Some(FromMonitor::Pong),
            ToMonitor::Trials(_) | ToMonitor::Watch(_) | ToMonitor::Examples(_) => None,
        };
        if let Some(reply) = reply {
            self.send(id, Down::Monitor(reply), world);
        }
        Ok(())
    }

    fn carry_out(&mut self, output: Output, world: &mut World) {
        match output {
            Output::Send(id, message) => self.send(id, message, world),
            Output::HangUp(id) => {
                if let Some(open) = self.open.remove(&id) {
                    world.close_from_hub(open.connection);
                }
            }
            _ => {}
        }
    }

    fn send(&self, id: ConnectionId, mut message: Down, world: &mut World) {
        let Some(open) = self.open.get(&id) else { return };
        let most = world.network.conditions.batch_entries;
        if let Down::Log(batch) = &mut message
            && batch.entries.len() > most
        {
            Arc::make_mut(batch).entries.truncate(most);
        }
        world.send_down(open.connection, message);
    }
}

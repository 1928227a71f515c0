//! A stand-in for an agent's process, round the product's replica and host.

use tutela_core::host::{Reach, TeamChange};
use tutela_core::log::{Batch, Learned};
use tutela_core::recovery::{Received, Replica};
use tutela_core::wire::{Down, HEARTBEAT_MS, Run, Up};

use super::disk::{Disk, DiskFull};
use super::host::Host;
use crate::clock::Clock;
use crate::events::{AtAgent, Event};
use crate::hub::Hub;
use crate::network::Connection;
use crate::oracle::{Sent, check_size};
use crate::world::World;
use crate::{Checked, Promise, require};

pub struct Process {
    pub clock: Clock,
    /// Once there is a log.
    pub host: Option<Host>,
    pub connection: Option<Connection>,
    agent: usize,
    run: Run,
    replica: Replica,
    unstored_teams: Vec<TeamChange>,
    /// When the hub was last heard.
    heard: u64,
    alarm: u64,
    is_fitting: bool,
}

impl Process {
    pub fn start(agent: usize, disk: &Disk, world: &mut World) -> Checked<Self> {
        world.trace(format_args!("agent {agent} starts"));
        let mut process = Self {
            clock: Clock::start(world.now, &mut world.rng),
            host: None,
            connection: None,
            agent,
            run: Run(world.rng.bits()),
            replica: disk.replica(),
            unstored_teams: Vec::new(),
            heard: 0,
            alarm: u64::MAX,
            is_fitting: false,
        };
        process.load(disk, world)?;
        world.after(0..1, Event::Dial(agent));
        Ok(process)
    }

    fn load(&mut self, disk: &Disk, world: &mut World) -> Checked {
        self.host = disk.state(self.run, self.clock.read(world.now))?.map(Host::new);
        if let Some(host) = &self.host {
            world.oracle.check_agent(self.agent, host.log())?;
            world.oracle.finish_fit(self.agent, host.log().head());
        }
        Ok(())
    }

    pub fn has_unstored_teams(&self) -> bool {
        !self.unstored_teams.is_empty()
    }

    pub fn handle(&mut self, event: AtAgent, disk: &mut Disk, world: &mut World) -> Checked {
        match event {
            AtAgent::Alarm if self.alarm <= world.now => self.report(world)?,
            AtAgent::Closed(closed) if self.connection == Some(closed) => self.disconnect(world),
            AtAgent::Fitted(run, fit, began) if run == self.run => {
                self.is_fitting = false;
                self.host.as_mut().expect("it began the fit").host_state.install(fit.run());
                world.oracle.finish_fit(self.agent, began);
            }
            AtAgent::Message(connection, message, sent) if self.connection == Some(connection) => {
                self.heard = world.now;
                self.receive(message, sent, disk, world)?;
            }
            AtAgent::Message(connection, ..) => world.close_from_agent(connection),
            _ => {}
        }
        Ok(())
    }

    fn receive(
        &mut self,
        message: Down,
        sent: Sent,
        disk: &mut Disk,
        world: &mut World,
    ) -> Checked {
        let now = self.clock.read(world.now);
        if !matches!(message, Down::Log(_)) {
            world.trace(format_args!("agent {} gets {message:?}", self.agent));
        }
        match (message, self.host.as_mut().map(|host| &mut host.host_state)) {
            (Down::Log(batch), _) => self.follow(&batch, sent, disk, world)?,
            (Down::Recovery(message), _) => {
                let received = self.replica.hear(message, now, &mut disk.log_store(world.now));
                self.act_on(received, disk, world)?;
            }
            (Down::Teams(lists), Some(host_state)) => host_state.take_team_lists(lists, now),
            (Down::Retired(name), Some(host_state))
                if host_state.to_retire(&name, now).is_some() =>
            {
                self.host.iter_mut().for_each(|host| host.leave(&name, now));
                world.oracle.leave(self.agent, &name);
            }
            (Down::Taken(name), Some(host_state)) => host_state.yield_name(&name, now),
            (Down::Monitor(message), Some(host_state)) => host_state.hear_monitor(message, now),
            (Down::TeamUpdates(updates), Some(host_state)) => {
                world.oracle.agents[self.agent].lags.note(world.now, sent.lag_at(world.now));
                if updates.task_version == host_state.log().task_version() {
                    world.oracle.teams.reach_agent(self.agent, &updates);
                }
                host_state.hear(updates, now);
            }
            _ => {}
        }
        Ok(())
    }

    fn send(&self, message: Up, world: &mut World) {
        if let Some(connection) = self.connection {
            world.send_up(connection, message);
        }
    }

    pub fn dial(&mut self, hub: &mut Hub, world: &mut World) {
        if self.connection.is_some() {
            return;
        }
        let Some(connection) = hub.accept(self.agent, world) else {
            return world.after(50..700, Event::Dial(self.agent));
        };
        world.trace(format_args!("agent {} opens {:?}", self.agent, connection.id));
        self.connection = Some(connection);
        self.heard = world.now;
        self.send(Up::Hello(format!("agent{}", self.agent).into()), world);
        let fetch = self.replica.open(self.clock.read(world.now));
        self.send(fetch, world);
    }

    pub fn disconnect(&mut self, world: &mut World) {
        let Some(connection) = self.connection.take() else { return };
        if let Some(host) = &mut self.host {
            host.host_state.set_reach(Reach::Nobody, self.clock.read(world.now));
        }
        world.trace(format_args!("agent {} drops {:?}", self.agent, connection.id));
        world.close_from_agent(connection);
        world.after(50..700, Event::Dial(self.agent));
    }

    fn follow(&mut self, batch: &Batch, sent: Sent, disk: &mut Disk, world: &mut World) -> Checked {
        let agent = self.agent;
        let now = self.clock.read(world.now);
        world.trace(format_args!(
            "agent {agent} gets {} after {:?} of {}, {:?}",
            batch.entries.len(),
            batch.after.map(|mark| mark.revision),
            batch.head.revision,
            batch.pauses
        ));
        world.oracle.receive_batch(agent, batch, sent);
        let received = self.replica.follow(batch, now, &mut disk.log_store(world.now));
        self.act_on(received, disk, world)?;
        let is_midway = batch.entries.last().is_some_and(|last| last.mark != batch.head);
        if is_midway && world.network.may_cut_midway(agent, world.now, &mut world.rng) {
            world.journal.count("links cut while catching up");
        }
        Ok(())
    }

    fn act_on(
        &mut self,
        received: Received<DiskFull>,
        disk: &mut Disk,
        world: &mut World,
    ) -> Checked {
        let Received { learned, send, connects, ahead, failed } = received;
        if let Some(learned) = learned {
            self.learn(&learned, disk, world)?;
        }
        disk.hold_back(self.replica.follower().held_back(), world.now);
        world.oracle.lift_pauses(self.agent);
        send.into_iter().for_each(|message| self.send(message, world));
        if let Some(Host { host_state, .. }) = &mut self.host {
            let now = self.clock.read(world.now);
            if connects {
                host_state.set_reach(Reach::Hub, now);
            }
            if ahead.is_some() {
                world.journal.count("agents found ahead of their hub");
                host_state.set_reach(Reach::HubBehind, now);
            }
        }
        if failed.is_some() {
            world.journal.count("batches refused by a full disk");
            self.disconnect(world);
        }
        Ok(())
    }

    fn learn(&mut self, learned: &Learned, disk: &Disk, world: &mut World) -> Checked {
        let Some(host) = &mut self.host else { return self.load(disk, world) };
        let followed = host.host_state.learn(learned, self.clock.read(world.now));
        followed.map_err(|error| (Promise::Lessons, error.to_string()))?;
        if learned.anew {
            world.journal.count("logs followed anew");
        }
        let used = host.log().head();
        let stored = disk.head();
        world.trace(format_args!(
            "agent {} uses {}, {:?}",
            self.agent, used.revision, learned.pauses
        ));
        require!(Lessons, Some(used) == stored, "an agent uses {used:?}, and has {stored:?}");
        world.oracle.check_agent(self.agent, host.log())
    }

    fn report(&mut self, world: &mut World) -> Checked {
        self.alarm = u64::MAX;
        let now = self.clock.read(world.now);
        let messages = self.host.as_mut().map(|host| host.host_state.tell(now)).unwrap_or_default();
        let is_connected = self.host.as_ref().is_some_and(|host| host.host_state.is_connected());
        let is_heard = is_connected || self.connection.is_some() && self.replica.is_ahead();
        if self.connection.is_some()
            && world.now - self.heard > self.replica.follower().patience_ms()
        {
            self.replica.time_out();
            world.journal.count("connections timed out");
            self.disconnect(world);
        } else if is_heard {
            for message in messages {
                check_size(&message)?;
                if let Up::TeamUpdates(updates) = &message {
                    world.oracle.teams.speak(self.agent, updates);
                }
                self.send(message, world);
            }
        }
        Ok(())
    }

    pub fn wake(&mut self, disk: &mut Disk, world: &mut World) {
        let now = self.clock.read(world.now);
        let due_ms =
            self.host.as_ref().map_or(HEARTBEAT_MS, |host| host.host_state.due().since(now));
        if world.now + due_ms < self.alarm {
            self.alarm = world.now + due_ms;
            world.events.add(self.alarm, Event::Agent(self.agent, AtAgent::Alarm));
        }
        let Some(Host { host_state, .. }) = &mut self.host else { return };
        self.unstored_teams.extend(host_state.take_team_changes());
        disk.store_teams(&mut self.unstored_teams, world.now);
        for store_op in host_state.take_store_ops() {
            if disk.store_practice(store_op, world.now).is_err() {
                world.oracle.practice.fail_to_store(self.agent);
            }
        }
        if !self.is_fitting
            && let Some(fit) = host_state.next_fit()
        {
            self.is_fitting = true;
            let longest = world.rng.pick(&[20, 300, 2000]);
            let fitted = AtAgent::Fitted(self.run, fit, host_state.log().head());
            world.after(1..longest, Event::Agent(self.agent, fitted));
        }
    }
}

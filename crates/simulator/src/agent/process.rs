//! A stand-in for an agent's process, round the product's replica and host.

use tutela_core::host::{Reach, TeamChange};
use tutela_core::log::{Batch, Learned};
use tutela_core::practice::StoreOp;
use tutela_core::recovery::{Received, Replica};
use tutela_core::wire::{Down, HEARTBEAT_MS, Run, Up};

use super::disk::{Disk, DiskFull};
use super::host::Host;
use crate::clock::Clock;
use crate::environment::Environment;
use crate::events::{AtAgent, Event};
use crate::hub::Hub;
use crate::network::Connection;
use crate::oracle::{Sent, check_size};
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
    unstored_practice: Vec<StoreOp>,
    /// When the hub was last heard.
    heard: u64,
    alarm: u64,
    is_fitting: bool,
}

impl Process {
    pub fn start(agent: usize, disk: &Disk, env: &mut Environment) -> Checked<Self> {
        env.trace(format_args!("agent {agent} starts"));
        let mut process = Self {
            clock: Clock::start(env.now, &mut env.rng),
            host: None,
            connection: None,
            agent,
            run: Run(env.rng.bits()),
            replica: disk.replica(),
            unstored_teams: Vec::new(),
            unstored_practice: Vec::new(),
            heard: 0,
            alarm: u64::MAX,
            is_fitting: false,
        };
        process.load(disk, env)?;
        env.after(0..1, Event::Dial(agent));
        Ok(process)
    }

    fn load(&mut self, disk: &Disk, env: &mut Environment) -> Checked {
        self.host = disk.state(self.run, self.clock.read(env.now))?.map(Host::new);
        if let Some(host) = &self.host {
            env.oracle.check_agent(self.agent, host.log())?;
            env.oracle.finish_fit(self.agent, host.log().head());
        }
        Ok(())
    }

    pub fn has_unstored_practice(&self) -> bool {
        self.unstored_practice
            .iter()
            .any(|store_op| !matches!(store_op, StoreOp::Release(_) | StoreOp::KeepPool(_)))
    }

    pub fn has_unstored_teams(&self) -> bool {
        !self.unstored_teams.is_empty()
    }

    pub fn handle(&mut self, event: AtAgent, disk: &mut Disk, env: &mut Environment) -> Checked {
        match event {
            AtAgent::Alarm if self.alarm <= env.now => self.report(env)?,
            AtAgent::Closed(closed) if self.connection == Some(closed) => self.disconnect(env),
            AtAgent::Fitted(run, fit, began) if run == self.run => {
                self.is_fitting = false;
                self.host.as_mut().expect("it began the fit").host_state.install(fit.run());
                env.oracle.finish_fit(self.agent, began);
            }
            AtAgent::Message(connection, message, sent) if self.connection == Some(connection) => {
                self.heard = env.now;
                env.oracle.agents[self.agent].heard_hub = env.now;
                self.receive(message, sent, disk, env)?;
            }
            AtAgent::Message(connection, ..) => env.close_from_agent(connection),
            _ => {}
        }
        Ok(())
    }

    fn receive(
        &mut self,
        message: Down,
        sent: Sent,
        disk: &mut Disk,
        env: &mut Environment,
    ) -> Checked {
        let now = self.clock.read(env.now);
        if !matches!(message, Down::Log(_)) {
            env.trace(format_args!("agent {} gets {message:?}", self.agent));
        }
        match (message, self.host.as_mut().map(|host| &mut host.host_state)) {
            (Down::Log(batch), _) => self.follow(&batch, sent, disk, env)?,
            (Down::Recovery(message), _) => {
                let received = self.replica.hear(message, now, &mut disk.log_store(env.now));
                self.act_on(received, disk, env)?;
            }
            (Down::Teams(lists), Some(host_state)) => host_state.take_team_lists(lists, now),
            (Down::Retired(name), Some(host_state))
                if host_state.to_retire(&name, now).is_some() =>
            {
                self.host.iter_mut().for_each(|host| host.leave(&name, now));
                env.oracle.leave(self.agent, &name);
            }
            (Down::Query(number, query), Some(host_state)) => {
                let reply = host_state.reply(&query, now);
                self.send(Up::Reply(number, reply), env);
            }
            (Down::Taken(name), Some(host_state)) => host_state.yield_name(&name, now),
            (Down::Monitor(message), Some(host_state)) => host_state.hear_monitor(message, now),
            (Down::TeamUpdates(updates), Some(host_state)) => {
                env.oracle.agents[self.agent].delays.note(env.now, sent.delay_at(env.now));
                if updates.task_version == host_state.log().task_version() {
                    env.oracle.teams.reach_agent(self.agent, &updates);
                }
                host_state.hear(updates, now);
            }
            _ => {}
        }
        Ok(())
    }

    fn send(&self, message: Up, env: &mut Environment) {
        if let Some(connection) = self.connection {
            env.send_up(connection, message);
        }
    }

    pub fn dial(&mut self, hub: &mut Hub, env: &mut Environment) {
        if self.connection.is_some() {
            return;
        }
        let Some(connection) = hub.accept(self.agent, env) else {
            return env.after(50..700, Event::Dial(self.agent));
        };
        env.trace(format_args!("agent {} opens {:?}", self.agent, connection.id));
        self.connection = Some(connection);
        self.heard = env.now;
        self.send(Up::Hello(format!("agent{}", self.agent).into()), env);
        let fetch = self.replica.open(self.clock.read(env.now));
        self.send(fetch, env);
    }

    pub fn disconnect(&mut self, env: &mut Environment) {
        let Some(connection) = self.connection.take() else { return };
        if let Some(host) = &mut self.host {
            host.host_state.set_reach(Reach::Nobody, self.clock.read(env.now));
        }
        env.trace(format_args!("agent {} drops {:?}", self.agent, connection.id));
        env.close_from_agent(connection);
        env.after(50..700, Event::Dial(self.agent));
    }

    fn follow(
        &mut self,
        batch: &Batch,
        sent: Sent,
        disk: &mut Disk,
        env: &mut Environment,
    ) -> Checked {
        let agent = self.agent;
        let now = self.clock.read(env.now);
        env.trace(format_args!(
            "agent {agent} gets {} after {:?} of {}, {:?}",
            batch.entries.len(),
            batch.after.map(|mark| mark.revision),
            batch.head.revision,
            batch.pauses
        ));
        env.oracle.receive_batch(agent, batch, sent);
        let received = self.replica.follow(batch, now, &mut disk.log_store(env.now));
        self.act_on(received, disk, env)?;
        let is_midway = batch.entries.last().is_some_and(|last| last.mark != batch.head);
        if is_midway && env.network.may_cut_midway(agent, env.now, &mut env.rng) {
            env.recorder.count("links cut while catching up");
        }
        Ok(())
    }

    fn act_on(
        &mut self,
        received: Received<DiskFull>,
        disk: &mut Disk,
        env: &mut Environment,
    ) -> Checked {
        let Received { learned, send, connects, ahead, failed } = received;
        if let Some(learned) = learned {
            self.learn(&learned, disk, env)?;
        }
        disk.hold_back(self.replica.follower().held_back(), env.now);
        env.oracle.lift_pauses(self.agent);
        send.into_iter().for_each(|message| self.send(message, env));
        if let Some(Host { host_state, .. }) = &mut self.host {
            let now = self.clock.read(env.now);
            if connects {
                host_state.set_reach(Reach::Hub, now);
            }
            if ahead.is_some() {
                env.recorder.count("agents found ahead of their hub");
                host_state.set_reach(Reach::HubBehind, now);
            }
        }
        if failed.is_some() {
            env.recorder.count("batches refused by a full disk");
            self.disconnect(env);
        }
        Ok(())
    }

    fn learn(&mut self, learned: &Learned, disk: &Disk, env: &mut Environment) -> Checked {
        let Some(host) = &mut self.host else { return self.load(disk, env) };
        let followed = host.host_state.learn(learned, self.clock.read(env.now));
        followed.map_err(|error| (Promise::Lessons, error.to_string()))?;
        if learned.anew {
            env.recorder.count("logs followed anew");
        }
        let used = host.log().head();
        let stored = disk.head();
        env.trace(format_args!(
            "agent {} uses {}, {:?}",
            self.agent, used.revision, learned.pauses
        ));
        require!(Lessons, Some(used) == stored, "an agent uses {used:?}, and has {stored:?}");
        env.oracle.check_agent(self.agent, host.log())
    }

    fn report(&mut self, env: &mut Environment) -> Checked {
        self.alarm = u64::MAX;
        let now = self.clock.read(env.now);
        let messages = self.host.as_mut().map(|host| host.host_state.tell(now)).unwrap_or_default();
        let is_connected = self.host.as_ref().is_some_and(|host| host.host_state.is_connected());
        let is_heard = is_connected || self.connection.is_some() && self.replica.is_ahead();
        if self.connection.is_some() && env.now - self.heard > self.replica.follower().patience_ms()
        {
            self.replica.time_out();
            env.recorder.count("connections timed out");
            self.disconnect(env);
        } else if is_heard {
            for message in messages {
                check_size(&message)?;
                if let Up::TeamUpdates(updates) = &message {
                    env.oracle.teams.speak(self.agent, updates);
                }
                self.send(message, env);
            }
        }
        Ok(())
    }

    pub fn wake(&mut self, disk: &mut Disk, env: &mut Environment) {
        let now = self.clock.read(env.now);
        let due_ms =
            self.host.as_ref().map_or(HEARTBEAT_MS, |host| host.host_state.due().since(now));
        if env.now + due_ms < self.alarm {
            self.alarm = env.now + due_ms;
            env.events.add(self.alarm, Event::Agent(self.agent, AtAgent::Alarm));
        }
        let Some(Host { host_state, .. }) = &mut self.host else { return };
        self.unstored_teams.extend(host_state.take_team_changes());
        disk.store_teams(&mut self.unstored_teams, env.now);
        // Practice is stored in the background, so a crash may come first.
        disk.store_practice(&mut self.unstored_practice, env.now);
        self.unstored_practice.extend(host_state.take_store_ops());
        if !self.is_fitting
            && let Some(fit) = host_state.next_fit()
        {
            self.is_fitting = true;
            let longest = env.rng.pick(&[20, 300, 2000]);
            let fitted = AtAgent::Fitted(self.run, fit, host_state.log().head());
            env.after(1..longest, Event::Agent(self.agent, fitted));
        }
    }
}

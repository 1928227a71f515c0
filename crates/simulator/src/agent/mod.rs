//! A robot's computer: a disk that lasts, and an agent's process that comes and goes.

mod disk;
mod host;
mod process;

use tutela_core::Moment;
use tutela_core::host::HostState;

use self::disk::Disk;
use self::host::Host;
use self::process::Process;
use crate::Checked;
use crate::environment::Environment;
use crate::events::{AtAgent, Event};
use crate::hub::Hub;

pub struct Agent {
    number: usize,
    process: Option<Process>,
    disk: Disk,
    pub frozen_until: u64,
}

impl Agent {
    pub fn new(number: usize) -> Self {
        Self { number, process: None, disk: Disk::default(), frozen_until: 0 }
    }

    pub fn state(&self) -> Option<&HostState> {
        Some(&self.process.as_ref()?.host.as_ref()?.host_state)
    }

    /// Its robots and the time by its clock, if it runs and has a log.
    pub fn host(&mut self, now: u64) -> Option<(&mut Host, Moment)> {
        let process = self.process.as_mut()?;
        Some((process.host.as_mut()?, process.clock.read(now)))
    }

    pub fn handle(&mut self, event: AtAgent, env: &mut Environment) -> Checked {
        match (&mut self.process, event) {
            (Some(process), event) => process.handle(event, &mut self.disk, env)?,
            (None, AtAgent::Start) => {
                self.process = Some(Process::start(self.number, &self.disk, env)?);
            }
            (None, _) => {}
        }
        self.wake(env);
        Ok(())
    }

    /// Does what follows on any change: it stores, starts a fit and sets the alarm.
    pub fn wake(&mut self, env: &mut Environment) {
        if let Some(process) = &mut self.process {
            process.wake(&mut self.disk, env);
        }
    }

    pub fn dial(&mut self, hub: &mut Hub, env: &mut Environment) {
        if let Some(process) = &mut self.process {
            process.dial(hub, env);
        }
    }

    pub fn disconnect(&mut self, env: &mut Environment) {
        if let Some(process) = &mut self.process {
            process.disconnect(env);
        }
    }

    /// Ends the process. If its machine went too, the hub is not told.
    pub fn kill(&mut self, env: &mut Environment) {
        let Some(process) = self.process.take() else { return };
        if let Some(connection) = process.connection.filter(|_| env.rng.percent(50)) {
            env.close_from_agent(connection);
        }
        env.oracle.crash_agent(self.number, std::mem::take(&mut self.disk.has_failed));
        if process.has_unstored_practice() {
            env.oracle.practice.lose_file(self.number);
        }
        if process.has_unstored_teams() {
            env.oracle.teams.forget_heard(self.number);
        }
        let latest = env.rng.pick(&[50, 3000]);
        env.after(1..latest, Event::Agent(self.number, AtAgent::Start));
    }

    pub fn freeze(&mut self, until: u64) {
        self.frozen_until = until.max(self.frozen_until);
    }

    pub fn fill_disk(&mut self, until: u64) {
        self.disk.full_until = until;
    }

    /// Restarts it on a folder with damaged files, which it sets aside.
    pub fn damage_disk(&mut self, env: &mut Environment) {
        self.kill(env);
        if env.rng.percent(60) {
            self.disk.lose_log();
            env.oracle.lose_agents_log(self.number);
        }
        if env.rng.percent(30) {
            self.disk.lose_practice();
            env.oracle.practice.lose_file(self.number);
        }
        if env.rng.percent(30) {
            self.disk.lose_teams();
            env.oracle.teams.forget_at_agent(self.number);
        }
    }
}

//! The hub's computer: a folder and its backups, and a process that comes and goes.

mod disk;
mod folder;
mod guides;
mod owner;
mod plan;
mod process;
mod writer;

use tutela_core::Moment;
use tutela_core::gateway::Gateway;

use self::disk::Disk;
use self::folder::Folder;
use self::process::Process;
use crate::Checked;
use crate::environment::Environment;
use crate::events::{AtHub, Event};
use crate::network::Connection;
use crate::task::Edition;

const TICK_MS: u64 = 50;

/// How a hub comes to lack entries that it had.
#[derive(Clone, Copy, Debug)]
pub enum Loss {
    /// It starts on a backup, or on the folder that it had before a restore.
    Backup,
    /// The end of its log is gone.
    End,
    /// It starts on an empty folder.
    Folder,
}

pub struct Hub {
    process: Option<Process>,
    disk: Disk,
    backups: Vec<Folder>,
    pub frozen_until: u64,
    /// Whether an agent may rightly hold a pause that this hub's log lacks.
    pub may_lack_pauses: bool,
}

impl Hub {
    pub fn new(edition: Edition, env: &mut Environment) -> Self {
        let folder = Folder::new(edition, env);
        Self {
            process: None,
            backups: vec![folder.clone()],
            disk: Disk { folder, full_until: 0 },
            frozen_until: 0,
            may_lack_pauses: false,
        }
    }

    pub fn folder(&self) -> &Folder {
        &self.disk.folder
    }

    pub fn gateway(&self) -> Option<&Gateway> {
        self.process.as_ref().map(|process| &process.gateway)
    }

    /// The gateway and the time by its clock, if it runs and is writing nothing.
    pub fn idle_gateway(&self, now: u64) -> Option<(&Gateway, Moment)> {
        let process = self.process.as_ref().filter(|process| process.writer.is_idle())?;
        Some((&process.gateway, process.clock.read(now)))
    }

    /// The gateway and the time by its clock, if it answers teachers.
    pub fn dashboard(&mut self, now: u64) -> Option<(&mut Gateway, Moment)> {
        let process = self.process.as_mut().filter(|_| now >= self.frozen_until)?;
        Some((&mut process.gateway, process.clock.read(now)))
    }

    pub fn handle(&mut self, event: AtHub, env: &mut Environment) -> Checked {
        if matches!(event, AtHub::Tick) {
            env.events.add(env.now + TICK_MS, Event::Hub(AtHub::Tick));
        }
        match (&mut self.process, event) {
            (Some(process), event) => process.handle(event, &mut self.disk, env)?,
            (None, AtHub::Start) => self.process = Some(Process::start(self.folder(), env)?),
            (None, _) => {}
        }
        Ok(())
    }

    /// Opens a connection, if the agent can reach the hub.
    pub fn accept(&mut self, agent: usize, env: &mut Environment) -> Option<Connection> {
        let is_reachable = !env.network.is_cut(agent, env.now) && env.now >= self.frozen_until;
        Some(self.process.as_mut().filter(|_| is_reachable)?.accept(agent, env))
    }

    pub fn kill(&mut self, env: &mut Environment) {
        let Some(process) = self.process.take() else { return };
        self.may_lack_pauses |= process.gateway.has_unsaved();
        process.crash(&mut self.disk.folder, env);
        env.after(1..1500, Event::Hub(AtHub::Start));
    }

    pub fn fill_disk(&mut self, until: u64) {
        self.disk.full_until = until;
    }

    pub fn back_up(&mut self) {
        self.backups.push(self.folder().clone());
    }

    /// Restarts the hub on a folder that may lack what the fleet knows.
    pub fn lose(&mut self, loss: Loss, env: &mut Environment) {
        self.kill(env);
        self.may_lack_pauses = true;
        let earlier_backups = self.backups.len();
        self.back_up();
        let folder = &mut self.disk.folder;
        match loss {
            Loss::Backup => *folder = env.rng.pick(&self.backups[..earlier_backups]),
            Loss::End => folder.truncate(1 + env.rng.below(folder.log.len())),
            Loss::Folder => {
                let edition = env.oracle.history.at(folder.head()).edition;
                let number = env.rng.pick(&[edition.number, edition.number, 0, 1, 2, 3]);
                *folder = Folder::new(Edition { number, ..edition }, env);
            }
        }
        env.oracle.lose_hubs_folder(self.folder().head());
    }
}

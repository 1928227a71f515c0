//! The hub's computer: a folder and its backups, and a process that comes and goes.

mod folder;
mod owner;
mod process;
mod writer;

pub use folder::Folder;
use tutela_core::Moment;
use tutela_core::gateway::Gateway;
pub use writer::Request;

use self::process::Process;
use crate::Checked;
use crate::edition::Edition;
use crate::events::{AtHub, Event};
use crate::network::Connection;
use crate::world::World;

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

struct Disk {
    folder: Folder,
    full_until: u64,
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
    pub fn new(edition: Edition, world: &mut World) -> Self {
        let folder = Folder::new(edition, world);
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

    pub fn handle(&mut self, event: AtHub, world: &mut World) -> Checked {
        if matches!(event, AtHub::Tick) {
            world.events.add(world.now + TICK_MS, Event::Hub(AtHub::Tick));
        }
        match (&mut self.process, event) {
            (Some(process), event) => process.handle(event, &mut self.disk, world)?,
            (None, AtHub::Start) => self.process = Some(Process::start(self.folder(), world)?),
            (None, _) => {}
        }
        Ok(())
    }

    /// Opens a connection, if the agent can reach the hub.
    pub fn accept(&mut self, agent: usize, world: &mut World) -> Option<Connection> {
        let is_reachable =
            !world.network.is_cut(agent, world.now) && world.now >= self.frozen_until;
        Some(self.process.as_mut().filter(|_| is_reachable)?.accept(agent, world))
    }

    pub fn kill(&mut self, world: &mut World) {
        let Some(process) = self.process.take() else { return };
        self.may_lack_pauses |= process.gateway.has_unsaved();
        process.crash(&mut self.disk.folder, world);
        world.after(1..1500, Event::Hub(AtHub::Start));
    }

    pub fn fill_disk(&mut self, until: u64) {
        self.disk.full_until = until;
    }

    pub fn back_up(&mut self) {
        self.backups.push(self.folder().clone());
    }

    /// Restarts the hub on a folder that may lack what the fleet knows.
    pub fn lose(&mut self, loss: Loss, world: &mut World) {
        self.kill(world);
        self.may_lack_pauses = true;
        let earlier_backups = self.backups.len();
        self.back_up();
        let folder = &mut self.disk.folder;
        match loss {
            Loss::Backup => *folder = world.rng.pick(&self.backups[..earlier_backups]),
            Loss::End => folder.truncate(1 + world.rng.below(folder.log.len())),
            Loss::Folder => {
                let edition = world.oracle.history.at(folder.head()).edition;
                let number = world.rng.pick(&[edition.number, edition.number, 0, 1, 2, 3]);
                *folder = Folder::new(Edition { number, ..edition }, world);
            }
        }
        world.oracle.lose_hubs_folder(self.folder().head());
    }
}

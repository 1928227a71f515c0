//! A world in another process, as its host sees it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::json;
use tutela_core::practice::Frame;
use tutela_core::task::Task;
use tutela_core::{ActionId, Name, Observation};
use tutela_worlds::{Counts, Member, World, WorldError};

use super::MAX_LINE_BYTES;
use super::batch::Batch;
use super::frames::{Frames, TeamFrame};
use super::hello::Group;
use super::process::Process;

/// In place of an action, for a robot that starts none.
const NONE: [u8; 2] = (-1_i16).to_le_bytes();
/// The same, for one whose next trial is to be set up.
const RESTART: [u8; 2] = (-2_i16).to_le_bytes();

/// What the simulation and its one world both use.
pub(super) struct Shared {
    pub task: Task,
    pub groups: Vec<Group>,
    pub process: Mutex<Process>,
}

impl Shared {
    pub fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn robots(&self) -> usize {
        self.groups.iter().map(|group| group.count).sum()
    }
}

/// The line before a tick's batches.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    bytes: usize,
    #[serde(default)]
    counts: BTreeMap<String, u64>,
    #[serde(default)]
    frames: Vec<TeamFrame>,
}

/// The one world of an [`External`](super::External) simulation.
pub struct ExternalWorld {
    shared: Arc<Shared>,
    batches: Vec<Batch>,
    actions: Vec<[u8; 2]>,
    frames: Frames,
    counts: BTreeMap<String, u64>,
    /// The names that [`Counts`] has been given, which live for good.
    leaked_names: RefCell<BTreeSet<&'static str>>,
    ticks: u64,
}

impl ExternalWorld {
    pub(super) fn new(shared: Arc<Shared>) -> anyhow::Result<Self> {
        let groups = shared.groups.iter();
        let batches = groups.map(|it| Batch::new(shared.task.role(it.role), it.count)).collect();
        let (actions, counts) = (vec![NONE; shared.robots()], BTreeMap::new());
        let (frames, leaked_names) = Default::default();
        let mut world = Self {
            shared: shared.clone(),
            batches,
            actions,
            frames,
            counts,
            leaked_names,
            ticks: 0,
        };
        let mut process = shared.process();
        let observed = process.send(&json!({"do": "observe"}), &[]);
        let observed = observed.and_then(|()| world.receive(&mut process));
        observed.context("the world failed at its first observation")?;
        Ok(world)
    }

    fn receive(&mut self, process: &mut Process) -> anyhow::Result<()> {
        let Header { bytes, counts, frames } = process.receive(MAX_LINE_BYTES)?;
        let expected: usize = self.batches.iter().map(|batch| batch.bytes.len()).sum();
        ensure!(
            bytes == expected,
            "it sent {bytes} bytes, and its robots' columns take {expected}"
        );
        for (batch, group) in self.batches.iter_mut().zip(&self.shared.groups) {
            process.receive_bytes(&mut batch.bytes)?;
            batch.check(self.shared.task.role(group.role), group)?;
            batch.earn(group)?;
        }
        self.counts = counts;
        frames.into_iter().try_for_each(|frame| self.frames.add(frame, &self.shared.groups))
    }

    /// A robot's group, and its row there.
    fn place(&self, robot: usize) -> (usize, usize) {
        let group = self.shared.groups.partition_point(|group| group.first <= robot) - 1;
        (group, robot - self.shared.groups[group].first)
    }
}

impl World for ExternalWorld {
    fn member(&self, robot: usize) -> Member {
        let (group, row) = self.place(robot);
        self.shared.groups[group].member(row)
    }

    fn observe(&mut self, robot: usize) -> Option<Observation> {
        let (group, row) = self.place(robot);
        self.batches[group].observation(self.shared.task.role(self.shared.groups[group].role), row)
    }

    fn act(&mut self, robot: usize, action: ActionId) {
        self.actions[robot] = action.0.to_le_bytes();
    }

    fn restart(&mut self, robot: usize) {
        self.actions[robot] = RESTART;
    }

    fn frames(&mut self, name: &dyn Fn(usize) -> Name) -> Vec<(usize, Frame)> {
        self.frames.take(name)
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        self.ticks += 1;
        let shared = self.shared.clone();
        let mut process = shared.process();
        let sent = process.send(&json!({"do": "tick"}), self.actions.as_flattened());
        self.actions.fill(NONE);
        let ticked = sent.and_then(|()| self.receive(&mut process));
        Ok(ticked.with_context(|| format!("the world failed at tick {}", self.ticks))?)
    }

    fn count(&self, counts: &mut Counts) {
        let mut leaked = self.leaked_names.borrow_mut();
        for (name, count) in &self.counts {
            let name = leaked.get(name.as_str()).copied().unwrap_or_else(|| name.clone().leak());
            leaked.insert(name);
            counts.insert(name, *count);
        }
    }
}

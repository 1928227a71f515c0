//! A user's world in another process, with one columnar batch a tick. `docs/worlds.md` has the
//! protocol.

mod batch;
mod frames;
mod hello;
mod process;
mod world;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::json;
use tutela_core::limits::MAX_INPUT_BYTES;
use tutela_core::task::{Task, TaskView};
use tutela_core::{ActionId, Lesson, Situation};
use tutela_worlds::{Phase, Simulation, WorldError};
pub use world::ExternalWorld;

use self::hello::{Hello, PROTOCOL};
use self::process::Process;
use self::world::Shared;
use crate::Stop;

/// Room for the names and teams of a million robots, or the frames of a hundred thousand.
const MAX_LINE_BYTES: usize = 64 << 20;

/// How to start a world.
pub struct Launch<'a> {
    /// A line for the shell.
    pub command: &'a str,
    /// How many robots to ask it for.
    pub robots: Option<u32>,
    /// Its seed.
    pub seed: u64,
    /// How long it may take over one answer.
    pub timeout: Duration,
    /// Cuts that short.
    pub stop: Stop,
}

/// A simulation with one world, whose process ends when this is dropped.
pub struct External {
    shared: Arc<Shared>,
    tick_ms: u64,
    teaches: bool,
    phases: Vec<Phase>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    action: String,
}

impl External {
    /// Starts the world, and waits until it has said who its robots are.
    pub fn start(task: Task, launch: Launch<'_>) -> anyhow::Result<Self> {
        let Launch { command, robots, seed, timeout, stop } = launch;
        let mut process = Process::start(command, timeout, stop)?;
        let view = TaskView::from(&task);
        let start = json!({"protocol": PROTOCOL, "task": view, "robots": robots, "seed": seed});
        process.send(&start, &[])?;
        let hello: Hello = process.receive(MAX_LINE_BYTES)?;
        let phases = hello.phases.clone();
        let (tick_ms, teaches, groups) = (hello.tick_ms, hello.teaches, hello.groups(&task)?);
        let shared = Arc::new(Shared { task, groups, process: Mutex::new(process) });
        Ok(Self { shared, tick_ms, teaches, phases })
    }

    /// Whether the world has a function that answers questions.
    pub fn teaches(&self) -> bool {
        self.teaches
    }

    fn ask(&self, question: &Situation) -> anyhow::Result<ActionId> {
        ensure!(
            self.teaches,
            "a robot needs an answer or a guide, and there is no `teach` function"
        );
        let (task, mut process) = (self.task(), self.shared.process());
        let role = task.role(question.policy.role);
        let lesson = question.lesson(task, role.while_waiting);
        let allowed = role.allowed(&question.state, &question.barred);
        let line = json!({"do": "teach", "role": role.name, "robot": lesson.robot,
                          "state": lesson.state, "allowed": allowed});
        process.send(&line, &[])?;
        let Answer { action } = process.receive(MAX_INPUT_BYTES)?;
        let meaning = Lesson { action, ..lesson }.meaning(task);
        Ok(meaning.with_context(|| format!("in the state {}", line["state"]))?.1.action)
    }
}

impl Simulation for External {
    type World = ExternalWorld;

    fn task(&self) -> &Task {
        &self.shared.task
    }

    fn robots_per_world(&self) -> usize {
        self.shared.robots()
    }

    fn tick_ms(&self) -> u64 {
        self.tick_ms
    }

    fn world(&self, number: usize, _seed: u64) -> Result<ExternalWorld, WorldError> {
        if number > 0 {
            return Err("a world's process holds one world".into());
        }
        Ok(ExternalWorld::new(self.shared.clone())?)
    }

    fn answer(&self, question: &Situation) -> Result<ActionId, WorldError> {
        Ok(self.ask(question).context("the world's teacher failed")?)
    }

    fn phases(&self) -> &[Phase] {
        &self.phases
    }
}

impl Drop for External {
    fn drop(&mut self) {
        // The host keeps the world for as long as its thread lives.
        self.shared.process().end();
    }
}

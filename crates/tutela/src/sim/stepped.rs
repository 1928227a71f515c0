//! A fleet whose caller keeps the clock and plays the teacher.

use std::cell::Ref;
use std::sync::Arc;
use std::time::Instant;

use anyhow::ensure;
use tempfile::TempDir;
use tutela_core::gateway::Question;
use tutela_core::host::{HostState, RobotId};
use tutela_core::{ActionId, Lesson, Mode, Moment, Revision, Step};
use tutela_hub::{Config, Hub};
use tutela_runtime::link::Link;
use tutela_worlds::{Counts, Phase, Simulation, World};

use super::hosts::Hosts;
use super::shard::{Round, Shard, launch_host};
use super::{Plan, Summary, script};
use crate::Stop;

/// The actors of a scripted run, on one host and with a hub that keeps nothing, moved on one tick
/// or lesson at a time. Use it inside an [`actix::System`].
pub struct Stepped<S: Simulation> {
    shard: Shard<S>,
    hub: Hub,
    stop: Stop,
    started: Instant,
    /// Whether the hub may still hold questions from the last report.
    has_asked: bool,
    _folder: TempDir,
}

impl<S: Simulation> Stepped<S> {
    /// Starts the fleet, and has every robot make or ask for its first decision.
    pub async fn start(simulation: S, plan: &Plan) -> anyhow::Result<Self> {
        let (started, folder) = (Instant::now(), TempDir::new()?);
        let (data, task) = (folder.path().into(), simulation.task().clone());
        let config = Config { data, task, listen: None, world_clock: true, durable: false };
        let hub = Hub::start(config).await?;
        let handle = launch_host(Link::in_memory(hub.connect()), Mode::Lockstep).await?;
        let mut shard = Shard::new(Arc::new(simulation), handle, plan, 0..plan.worlds, "").await?;
        shard.watched = Some(Vec::new());
        shard.play(Round::Retry).await?;
        Ok(Self { shard, hub, stop: plan.stop.clone(), started, has_asked: false, _folder: folder })
    }

    /// What is simulated.
    pub fn simulation(&self) -> &S {
        &self.shard.simulation
    }

    /// The hub.
    pub fn hub(&self) -> &Hub {
        &self.hub
    }

    /// The robots and their log. Do not hold this across an `await`.
    pub fn state(&self) -> Ref<'_, HostState> {
        self.shard.handle.state()
    }

    /// The time on the world's clock.
    pub fn now_ms(&self) -> u64 {
        self.shard.handle.now().since(Moment::default())
    }

    /// The time that robots have spent waiting, added up.
    pub fn waited_ms(&self) -> u64 {
        self.state().tallies(self.shard.handle.now()).iter().map(|tally| tally.waited_ms).sum()
    }

    /// The worlds' own totals so far.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::new();
        self.shard.worlds.borrow().iter().for_each(|world| world.count(&mut counts));
        counts
    }

    /// Takes the decisions of the last tick and of the lessons since.
    pub fn decisions(&mut self) -> Vec<(RobotId, Step)> {
        self.shard.watched.replace(Vec::new()).unwrap_or_default()
    }

    /// Lets a tick pass.
    pub async fn tick(&mut self) -> anyhow::Result<()> {
        ensure!(!self.stop.is_cancelled(), "stopped before the end");
        self.shard.watched.iter_mut().for_each(Vec::clear);
        self.shard.handle.advance(self.shard.simulation.tick_ms());
        self.shard.play(Round::Tick).await
    }

    /// Has a robot that has just decided or asked do `action` instead, as if by remote control.
    pub fn steer(&mut self, robot: RobotId, action: ActionId) {
        self.shard.steer(robot, action);
    }

    /// Plays one phase, until the monitor has recorded its trials.
    pub async fn play(&mut self, phase: Phase) -> anyhow::Result<()> {
        self.play_in(usize::MAX, phase).await
    }

    /// The same in only so many `worlds`.
    pub async fn play_in(&mut self, worlds: usize, phase: Phase) -> anyhow::Result<()> {
        let watched = self.shard.watched.take();
        super::phases::play(&mut self.shard, &self.hub, &Hosts::new(1), phase, worlds, &self.stop)
            .await?;
        self.shard.watched = watched;
        ensure!(!self.stop.is_cancelled(), "stopped before the end");
        Ok(())
    }

    /// Brings no new work, and says whether any is still in hand.
    pub fn wind_down(&mut self) -> bool {
        self.shard.wind_down()
    }

    /// The first `limit` questions and checks in the hub's queue.
    pub async fn questions(&mut self, limit: usize) -> anyhow::Result<Vec<Question>> {
        if !self.has_asked && !self.state().needs_teacher() {
            return Ok(Vec::new());
        }
        self.shard.handle.report().await;
        let questions = self.hub.questions(limit).await?;
        self.has_asked = !questions.is_empty();
        Ok(questions)
    }

    /// Teaches `lesson` in place of any that it contradicts, and has the waiting robots think again.
    pub async fn teach(&mut self, lesson: Lesson) -> anyhow::Result<()> {
        self.teach_all([lesson]).await
    }

    /// The same for several lessons, with one wait for the fit.
    pub async fn teach_all(
        &mut self,
        lessons: impl IntoIterator<Item = Lesson>,
    ) -> anyhow::Result<()> {
        let mut revision = Revision(0);
        for lesson in lessons {
            revision = revision.max(script::teach(&self.hub, lesson).await?);
        }
        self.follow(revision).await
    }

    /// Waits until the host has fitted the log up to `revision`, and has the waiting robots think again.
    pub async fn follow(&mut self, revision: Revision) -> anyhow::Result<()> {
        self.shard.handle.caught_up(revision).await;
        self.shard.play(Round::Retry).await
    }

    /// Gives `question` the scripted teacher's answer.
    pub async fn answer(&mut self, question: &Question) -> anyhow::Result<()> {
        self.teach(script::answer(self.simulation(), question)?).await
    }

    /// Ends the robots and the hub.
    pub async fn finish(self) -> Summary {
        let simulation = self.shard.simulation.clone();
        let totals = self.shard.finish().await;
        self.hub.stop().await;
        Summary::of(&*simulation, vec![totals], self.started.elapsed())
    }
}

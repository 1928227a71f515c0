//! The worlds of one host, and the rounds in which their robots observe and act.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use tokio::sync::mpsc;
use tutela_core::host::{HostState, RobotId};
use tutela_core::wire::Status;
use tutela_core::{ActionId, EntryId, Mode, Observation, Outcome, Revision, Step};
use tutela_runtime::link::LinkEvent;
use tutela_runtime::{Decided, Host, HostGuard, HostHandle};
use tutela_worlds::{Counts, Member, Phase, Simulation, World};

use super::Plan;
use super::phase_progress::PhaseProgress;
use super::summary::Totals;

/// The robots that decide in one turn. Their data stays in the cache, and the hub is heard between
/// turns.
const BLOCK: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    /// None of its robots waits.
    Running,
    /// Some wait.
    Stalled,
    /// All wait or have finished, so it holds still.
    Held,
    /// All have finished.
    Done,
}

/// Which robots decide in a round.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    /// A tick passes in each world that does not hold still, and its robots decide.
    Tick,
    /// The waiting robots decide again, but for those whose question is still open.
    Retry,
}

#[derive(Clone, Copy)]
struct RobotStatus {
    /// The decisions that it has yet to make, or the largest number if there is no end to them.
    steps_left: u32,
    is_waiting: bool,
}

pub(super) struct Shard<S: Simulation> {
    pub simulation: Arc<S>,
    pub handle: Rc<HostHandle>,
    pub worlds: Rc<RefCell<Vec<S::World>>>,
    /// Whether it has the fleet's first world.
    is_first: bool,
    activities: Vec<Activity>,
    /// How many worlds are in each activity.
    activity_counts: [usize; 4],
    robots: Vec<RobotStatus>,
    decided: Vec<Decided>,
    /// The hub's task, as last found to be the simulation's.
    task_version: Option<EntryId>,
    began_at: Revision,
    progress: indicatif::ProgressBar,
    pub totals: Totals,
    /// The phase of a scripted run that is under way, or was the last.
    pub phase: Option<PhaseProgress>,
    /// The decisions so far, if someone watches them.
    pub watched: Option<Vec<(RobotId, Step)>>,
}

/// Starts a host of simulated robots, and waits until it has reached its hub.
pub(crate) async fn launch_host(
    events: mpsc::Receiver<LinkEvent>,
    mode: Mode,
) -> anyhow::Result<Rc<HostHandle>> {
    let handle = Host::launch(events, None, mode).await?;
    handle.connected().await;
    Ok(handle)
}

/// A seed for one world or robot, unrelated to its neighbours'.
fn seed_for(seed: u64, what: &str, number: usize) -> u64 {
    foldhash::quality::FixedState::with_seed(seed).hash_one((what, number as u64))
}

/// A world speaks in positions, where one value too few would shift all the others.
fn check(host_state: &HostState, robot: RobotId, observation: &Observation) -> anyhow::Result<()> {
    let role = host_state.role(robot);
    ensure!(
        role.admits_observed(&observation.observed),
        "robot `{}` observed {:?}, which does not fit the {} features that role `{}` observes",
        host_state.name(robot),
        observation.observed,
        role.observed,
        role.name
    );
    Ok(())
}

impl<S: Simulation> Shard<S> {
    pub async fn new(
        simulation: Arc<S>,
        handle: Rc<HostHandle>,
        plan: &Plan,
        numbers: Range<usize>,
        prefix: &str,
    ) -> anyhow::Result<Self> {
        let size = simulation.robots_per_world();
        let status = RobotStatus { steps_left: plan.steps.unwrap_or(u32::MAX), is_waiting: true };
        let began_at = handle.state().log().head().revision;
        let mut shard = Self {
            worlds: Rc::new(RefCell::new(Vec::with_capacity(numbers.len()))),
            is_first: numbers.start == 0,
            activities: vec![Activity::Held; numbers.len()],
            activity_counts: [0, 0, numbers.len(), 0],
            robots: vec![status; numbers.len() * size],
            decided: Vec::new(),
            task_version: None,
            began_at,
            progress: plan.progress.clone(),
            totals: Totals::default(),
            phase: None,
            watched: None,
            handle: handle.clone(),
            simulation,
        };
        for number in numbers {
            let guard = handle.lock().await;
            shard.check_task()?;
            let world = shard.simulation.world(number, seed_for(plan.seed, "world", number));
            let world = world.map_err(|error| anyhow!(error))?;
            for robot in 0..size {
                let Member { name, role, team } = world.member(robot);
                let (name, team) =
                    (format!("{prefix}{name}"), team.map(|it| prefix.to_owned() + &it));
                ensure!(handle.state().robot(&name).is_none(), "two robots are named `{name}`");
                let seed = seed_for(plan.seed, "robot", number * size + robot);
                guard.join(name.into(), role, team.as_deref(), seed);
            }
            shard.worlds.borrow_mut().push(world);
        }
        let worlds = shard.worlds.clone();
        handle.draw_scenes_with(move |robot| {
            let scene = worlds.borrow()[robot.index() / size].scene(robot.index() % size);
            scene.map(|scene| scene.to_string())
        });
        Ok(shard)
    }

    /// Whether any world has a robot that is not waiting.
    pub fn is_moving(&self) -> bool {
        self.activity_counts[Activity::Running as usize]
            + self.activity_counts[Activity::Stalled as usize]
            > 0
    }

    /// Whether every robot has made its last decision.
    pub fn is_done(&self) -> bool {
        self.activity_counts[Activity::Done as usize] == self.activities.len()
    }

    /// Begins a phase for so many `worlds`, and a new trial for each robot that learns from rewards.
    pub async fn begin(&mut self, phase: Phase, worlds: usize) -> anyhow::Result<()> {
        // With nothing to play, no world is left holding still for a robot that waits.
        let rest = PhaseProgress::new(phase, 0, &self.handle.state(), self.is_first);
        let last = self.phase.replace(rest);
        self.totals.phases.extend(last.map(|last| last.summary));
        self.play(Round::Retry).await?;

        let (host_state, size) = (self.handle.state(), self.simulation.robots_per_world());
        let players = worlds.saturating_mul(size);
        self.phase = Some(PhaseProgress::new(phase, players, &host_state, self.is_first));
        for (number, world) in self.worlds.borrow_mut().iter_mut().enumerate() {
            world.begin(phase);
            let role = |member| host_state.role(RobotId((number * size + member) as u32));
            (0..size).filter(|&it| role(it).learns_from_rewards()).for_each(|it| world.restart(it));
        }
        Ok(())
    }

    /// The robots that have trials to play in this phase, and steps left to do so.
    pub fn playing(&self) -> impl Iterator<Item = RobotId> {
        let playing = self.phase.iter().flat_map(PhaseProgress::playing);
        playing.filter(|robot| self.robots[robot.index()].steps_left > 0)
    }

    /// Winds the worlds down, and says whether any still has work in hand.
    pub fn wind_down(&mut self) -> bool {
        let mut worlds = self.worlds.borrow_mut();
        worlds.iter_mut().for_each(World::wind_down);
        worlds.iter().any(World::is_busy)
    }

    /// Starts a robot on an action that it did not choose.
    pub fn steer(&mut self, robot: RobotId, action: ActionId) {
        let size = self.simulation.robots_per_world();
        self.worlds.borrow_mut()[robot.index() / size].act(robot.index() % size, action);
        self.robots[robot.index()].is_waiting = false;
        self.classify(robot.index() / size);
    }

    /// How many worlds a block has.
    fn block_size(&self) -> usize {
        BLOCK.div_ceil(self.simulation.robots_per_world())
    }

    pub fn block_count(&self) -> usize {
        self.activities.len().div_ceil(self.block_size())
    }

    /// Plays a round in every world.
    pub async fn play(&mut self, round: Round) -> anyhow::Result<()> {
        for number in 0..self.block_count() {
            self.play_block(number, round).await?;
        }
        Ok(())
    }

    /// Plays a round in the worlds of one block. Past the last block there are none.
    pub async fn play_block(&mut self, number: usize, round: Round) -> anyhow::Result<()> {
        let activities = match round {
            Round::Tick => [Activity::Running, Activity::Stalled],
            Round::Retry => [Activity::Stalled, Activity::Held],
        };
        let block =
            number * self.block_size()..self.activities.len().min((number + 1) * self.block_size());
        let due: Vec<_> =
            block.filter(|&world| activities.contains(&self.activities[world])).collect();
        if due.is_empty() {
            return Ok(());
        }
        let handle = self.handle.clone();
        let decisions = self.totals.decisions;
        let guard = handle.lock().await;
        self.check_task()?;
        due.iter().try_for_each(|&world| self.observe(&guard, world, round == Round::Tick))?;
        guard.collect(&mut self.decided).await;
        self.act();
        due.into_iter().for_each(|world| self.classify(world));
        self.progress.inc(self.totals.decisions - decisions);
        Ok(())
    }

    /// Gives a world's robots their observations.
    fn observe(&mut self, guard: &HostGuard<'_>, number: usize, ticks: bool) -> anyhow::Result<()> {
        let size = self.simulation.robots_per_world();
        let world = &mut self.worlds.borrow_mut()[number];
        if ticks {
            world.tick().map_err(|error| anyhow!(error))?;
        }
        let id = |member| RobotId((number * size + member) as u32);
        for (member, frame) in world.frames(&|member| self.handle.state().name(id(member)).clone())
        {
            ensure!(member < size, "a frame is of robot {member}, and a world has {size}");
            guard.track(id(member), &frame);
        }
        for (member, status) in self.robots[number * size..][..size].iter_mut().enumerate() {
            let robot = id(member);
            if self.phase.as_ref().is_some_and(|phase| phase.is_resting(robot)) {
                status.is_waiting = false;
                continue;
            }
            let is_due = ticks || status.is_waiting && !self.handle.state().is_asking(robot);
            if is_due && status.steps_left > 0 {
                status.is_waiting = false;
                if let Some(observation) = world.observe(member) {
                    check(&self.handle.state(), robot, &observation)?;
                    guard.observe(robot, observation, status.steps_left);
                }
            }
        }
        Ok(())
    }

    fn act(&mut self) {
        let (size, task) = (self.simulation.robots_per_world(), self.simulation.task());
        let mut worlds = self.worlds.borrow_mut();
        for Decided { robot, step } in self.decided.drain(..) {
            let status = &mut self.robots[robot.index()];
            let Some(Step { situation, action, outcome }) = step else {
                (status.steps_left, self.totals.panicked) = (0, self.totals.panicked + 1);
                continue;
            };
            if outcome.status() != Status::Acting {
                let (world, member) = (&mut worlds[robot.index() / size], robot.index() % size);
                status.is_waiting = world.waits(member, outcome);
                if matches!(outcome, Outcome::Ends { .. }) {
                    world.restart(member);
                }
                if let Some(phase) = &mut self.phase {
                    phase.note(robot, Step { situation, action, outcome }, status.is_waiting);
                }
                continue;
            }
            status.steps_left -= u32::from(status.steps_left != u32::MAX);
            self.totals.decisions += 1;
            if matches!(outcome, Outcome::Alone { .. } | Outcome::Guessed { .. } | Outcome::Taught)
            {
                let right = self.simulation.script(&situation);
                self.totals.is_judged |= right.is_some();
                let is_fine =
                    |right| right == action || self.simulation.also(&situation).contains(&action);
                self.totals.wrong += u64::from(!right.is_none_or(is_fine));
            }
            if !task.role(situation.policy.role).action(action).is_message() {
                worlds[robot.index() / size].act(robot.index() % size, action);
            }
            if let Some(watched) = &mut self.watched {
                watched.push((robot, Step { situation, action, outcome }));
            }
        }
    }

    fn classify(&mut self, world: usize) {
        let size = self.simulation.robots_per_world();
        let left =
            || self.robots[world * size..][..size].iter().filter(|status| status.steps_left > 0);
        let activity = match (left().any(|it| it.is_waiting), left().any(|it| !it.is_waiting)) {
            (false, true) => Activity::Running,
            (true, true) => Activity::Stalled,
            (true, false) => Activity::Held,
            (false, false) => Activity::Done,
        };
        self.activity_counts[std::mem::replace(&mut self.activities[world], activity) as usize] -=
            1;
        self.activity_counts[activity as usize] += 1;
    }

    /// A world speaks in positions, so the hub's task must have the simulation's.
    fn check_task(&mut self) -> anyhow::Result<()> {
        let host_state = self.handle.state();
        let (log_state, own) = (host_state.log(), self.simulation.task());
        if self.task_version.replace(log_state.task_version()) != Some(log_state.task_version()) {
            ensure!(
                log_state.task().same_task_version(own),
                "the hub's task `{}` does not have the roles, features and actions of this world's \
                 `{}`; `tutela init --world` writes the task to serve",
                log_state.task().name,
                own.name
            );
        }
        Ok(())
    }

    /// Has the hub told of the worlds' own counts.
    pub fn report_counts(&self) {
        let mut counts = Counts::new();
        self.worlds.borrow().iter().for_each(|world| world.count(&mut counts));
        self.handle.set_outcomes(counts.into_iter().collect());
    }

    pub async fn finish(mut self) -> Totals {
        self.worlds.borrow().iter().for_each(|world| world.count(&mut self.totals.counts));
        self.totals.phases.extend(self.phase.take().map(|last| last.summary));
        self.totals.robots = self.robots.len();
        self.totals.read(&self.handle.state(), self.began_at, self.handle.now());
        self.handle.hand_in_trials().await;
        self.handle.dismiss().await;
        self.totals
    }
}

//! What a simulation gives Tutela.

use std::collections::BTreeMap;

use tutela_core::practice::{Frame, Stage};
use tutela_core::task::{RoleId, Task};
use tutela_core::{ActionId, Name, Observation, Outcome, Situation};

/// Why a world cannot go on.
pub type WorldError = Box<dyn std::error::Error + Send + Sync>;

/// A world's own totals, by name. Those of all worlds are added up for a run's summary.
pub type Counts = BTreeMap<&'static str, u64>;

/// A kind of world: its task, its scripted teacher, and how to make one.
///
/// A fleet is many small worlds that know nothing of each other, so they spread over threads, and
/// one whose robots all wait costs nothing.
pub trait Simulation: Send + Sync + 'static {
    /// One world.
    type World: World;

    /// What the robots are taught. Features and actions are numbered in this task's order.
    fn task(&self) -> &Task;

    /// How many robots one world has.
    fn robots_per_world(&self) -> usize;

    /// The time from one tick to the next, on the world's clock.
    fn tick_ms(&self) -> u64;

    /// Makes the world with this number, from 0. The same seed must give the same world.
    fn world(&self, number: usize, seed: u64) -> Result<Self::World, WorldError>;

    /// The scripted teacher's answer, if there is such a teacher. It sees only the question.
    fn script(&self, _question: &Situation) -> Option<ActionId> {
        None
    }

    /// Other actions that the scripted teacher finds as good as its answer.
    fn also(&self, _question: &Situation) -> Vec<ActionId> {
        Vec::new()
    }

    /// The answer to a question in a scripted run. [`script`](Self::script) also judges every
    /// decision, so a teacher that is too slow for that, or that can fail, implements only this.
    fn answer(&self, question: &Situation) -> Result<ActionId, WorldError> {
        Ok(self.script(question).ok_or("this world has no scripted teacher")?)
    }

    /// What the scripted teacher puts the robots through, if the task has a `q` role.
    fn phases(&self) -> &[Phase] {
        &[]
    }

    /// The key under which the worlds' [`Counts`] stand in a run's summary.
    fn counts_name(&self) -> &'static str {
        "world"
    }
}

/// A part of a scripted run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// The stage of every `q` role.
    pub stage: Stage,
    /// How many trials each of their robots plays. In `imitate`, only a role's first robot and its
    /// teammates play any, unless each robot has a policy of its own.
    pub trials: u32,
}

/// A robot of a world.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name, unique among all worlds.
    pub name: String,
    /// Its role.
    pub role: RoleId,
    /// Its team, which has no robots in other worlds.
    pub team: Option<String>,
}

/// Some robots and their surroundings. Robots are numbered from 0.
///
/// Each round, every robot may observe, those that are sure act, and the world ticks. A robot that
/// observes and does not act is waiting. A world holds still while all its robots wait.
pub trait World: 'static {
    /// Who a robot is.
    fn member(&self, robot: usize) -> Member;

    /// What a robot senses, or `None` while it is busy. A waiting robot may be asked again before
    /// the next tick, so give each reward in its `feedback` only once.
    fn observe(&mut self, robot: usize) -> Option<Observation>;

    /// Starts a robot on one of its own actions. Tutela carries out messages itself.
    fn act(&mut self, robot: usize, action: ActionId);

    /// Hears why a robot has no action, and says whether it is left waiting.
    fn waits(&mut self, _robot: usize, outcome: Outcome) -> bool {
        !matches!(outcome, Outcome::Ends { .. })
    }

    /// Sets up the next trial of a robot that learns from rewards, after its last has ended or
    /// been interrupted, and when a phase begins.
    fn restart(&mut self, _robot: usize) {}

    /// Takes the tracking frames made since the last call, oldest first. Each comes with a robot
    /// of the team that it pays, and calls robots by the `name` for their numbers.
    fn frames(&mut self, _name: &dyn Fn(usize) -> Name) -> Vec<(usize, Frame)> {
        Vec::new()
    }

    /// Hears that one of the phases begins.
    fn begin(&mut self, _phase: Phase) {}

    /// The action that the scripted teacher guides a robot to in its next step, if that depends on
    /// more than its state. By default it is the simulation's [`answer`](Simulation::answer).
    fn guide(&mut self, _robot: usize) -> Option<ActionId> {
        None
    }

    /// Lets one tick pass.
    fn tick(&mut self) -> Result<(), WorldError>;

    /// Brings no new work from now on, since the teaching is done.
    fn wind_down(&mut self) {}

    /// Whether there is work in hand. After winding down, a run ends when no world has any.
    fn is_busy(&self) -> bool {
        false
    }

    /// Adds the world's own totals to `counts`.
    fn count(&self, _counts: &mut Counts) {}

    /// What the dashboard needs to draw a robot's surroundings, with the world's name as `world`.
    fn scene(&self, _robot: usize) -> Option<serde_json::Value> {
        None
    }
}

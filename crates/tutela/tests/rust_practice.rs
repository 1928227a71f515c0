//! A world in Rust whose robots learn from rewards: couriers on a ring road, two in each world.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use tutela::core::practice::{End, Feedback, Stage};
use tutela::core::task::{RoleId, Task};
use tutela::core::{ActionId, Observation, Situation, State};
use tutela::hub::{Config, Hub};
use tutela::sim::{self, Plan, Summary, Teaching};
use tutela::worlds::{Member, Phase, Simulation, World, WorldError};

const TASK: &str = include_str!("../../../docs/examples/couriers.toml");
const CLOCKWISE: ActionId = ActionId(1);
const ANTICLOCKWISE: ActionId = ActionId(2);
const STOPS: usize = 8;

struct Couriers {
    task: Task,
    phases: Vec<Phase>,
}

impl Simulation for Couriers {
    type World = Ring;

    fn task(&self) -> &Task {
        &self.task
    }

    fn robots_per_world(&self) -> usize {
        2
    }

    fn tick_ms(&self) -> u64 {
        100
    }

    fn world(&self, number: usize, _seed: u64) -> Result<Ring, WorldError> {
        Ok(Ring { number, stops: [1; 2], starts: [0; 2] })
    }

    fn script(&self, _question: &Situation) -> Option<ActionId> {
        Some(CLOCKWISE)
    }

    fn phases(&self) -> &[Phase] {
        &self.phases
    }
}

struct Ring {
    number: usize,
    stops: [usize; 2],
    /// Each courier starts from the stops 1 to 7 in turn.
    starts: [usize; 2],
}

impl World for Ring {
    fn member(&self, robot: usize) -> Member {
        Member { name: format!("courier-{}-{robot}", self.number), role: RoleId(0), team: None }
    }

    fn observe(&mut self, robot: usize) -> Option<Observation> {
        // The depot ends the trial, so its reward is given once.
        let end = (self.stops[robot] == 0).then_some(End::Terminated);
        let reward = if end.is_some() { 10.0 } else { 0.0 };
        let feedback = Feedback { reward, end, shuns_waiting: true };
        Some(Observation { feedback, ..State::from_iter([self.stops[robot].into()]).into() })
    }

    fn act(&mut self, robot: usize, action: ActionId) {
        match action {
            CLOCKWISE => self.stops[robot] = (self.stops[robot] + 1) % STOPS,
            ANTICLOCKWISE => self.stops[robot] = (self.stops[robot] + STOPS - 1) % STOPS,
            _ => {}
        }
    }

    fn restart(&mut self, robot: usize) {
        self.starts[robot] = self.starts[robot] % (STOPS - 1) + 1;
        self.stops[robot] = self.starts[robot];
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        Ok(())
    }
}

async fn run(phases: &[(Stage, u32)]) -> anyhow::Result<Summary> {
    let phases = phases.iter().map(|&(stage, trials)| Phase { stage, trials }).collect();
    let (couriers, folder) = (Couriers { task: TASK.parse()?, phases }, tempfile::tempdir()?);
    let (data, task) = (folder.path().into(), couriers.task.clone());
    let config = Config { data, task, listen: None, world_clock: true, durable: false };
    let hub = Hub::start(config).await?;
    let plan = Plan { worlds: 2, threads: Some(2), ..Plan::default() };
    let summary = sim::run(Arc::new(couriers), Teaching::Script(hub.clone()), plan).await;
    hub.stop().await;
    summary
}

/// A round from the seven stops takes 28 steps clockwise, and 16 by the shorter ways.
#[actix::test]
async fn couriers_that_are_guided_or_answered_deliver_at_once_and_improve_by_practice() {
    let course = [(Stage::Perform, 7), (Stage::Practise, 140), (Stage::Perform, 7)];
    let guided = run(&[&[(Stage::Imitate, 7)], &course[..]].concat()).await.unwrap();
    assert_eq!((guided.lessons, guided.phases[0].trials, guided.phases[0].steps), (0, 7, 28));
    let answered = run(&course).await.unwrap();
    assert!(answered.lessons >= 7);

    for phases in [&guided.phases[1..], &answered.phases] {
        let [before, practice, after] = phases else { panic!("expected three phases") };
        assert_eq!((before.trials, before.steps, before.reward), (4 * 7, 4 * 28, 4.0 * 70.0));
        assert_eq!(practice.trials, 4 * 140);
        assert_eq!(after.reward, before.reward);
        assert!(after.steps <= 4 * 18, "{after:?}");
    }
}

#[actix::test]
async fn a_script_without_phases_is_refused() {
    assert!(run(&[]).await.unwrap_err().to_string().contains("`phases`"));
}

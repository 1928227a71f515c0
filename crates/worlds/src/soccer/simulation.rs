//! Strikers, each on a pitch of its own, playing one trial after another.

use serde_json::json;
use tutela_core::practice;
use tutela_core::practice::{End, Feedback, Stage};
use tutela_core::task::{RoleId, Task};
use tutela_core::{ActionId, Name, Observation, Outcome, Value};

use super::{BALL, Behaviour, Frame, GOAL, Play, STEP_MS, Soccer, TASK, Teacher, pitch};
use crate::{Counts, Member, Phase, Simulation, World, WorldError};

const STAND: ActionId = ActionId(Behaviour::Stand as u16);
/// The paper's phases: a guided trial of each play, and six rounds of each other stage.
const GUIDED: Phase = Phase { stage: Stage::Imitate, trials: 5 };
const PRACTICE: Phase = Phase { stage: Stage::Practise, trials: 30 };
const EVALUATION: Phase = Phase { stage: Stage::Perform, trials: 30 };

/// Legged robots that learn to score.
pub struct Strikers {
    task: Task,
}

impl Strikers {
    /// The paper's four phases: guidance, evaluation, practice and evaluation again.
    pub const PHASES: [Phase; 4] = [GUIDED, EVALUATION, PRACTICE, EVALUATION];

    /// Strikers that learn from each other's practice.
    pub fn pooled() -> Self {
        // The task file ends with the role's `q` table.
        Self { task: format!("{TASK}pooled = true\n").parse().expect("the built-in task is valid") }
    }
}

impl Default for Strikers {
    fn default() -> Self {
        Self { task: TASK.parse().expect("the built-in task is valid") }
    }
}

impl Simulation for Strikers {
    type World = Pitch;

    fn task(&self) -> &Task {
        &self.task
    }

    fn robots_per_world(&self) -> usize {
        1
    }

    fn tick_ms(&self) -> u64 {
        STEP_MS.into()
    }

    fn world(&self, number: usize, seed: u64) -> Result<Pitch, WorldError> {
        Ok(Pitch::new(number, seed, self.task.roles[0].q.max_steps))
    }

    fn phases(&self) -> &[Phase] {
        &Self::PHASES
    }

    fn counts_name(&self) -> &'static str {
        "trials"
    }
}

/// One striker and its ball. The plays take turns.
pub struct Pitch {
    number: usize,
    seed: u64,
    max_steps: u32,
    /// What a script has set it to play. With a person to teach, it plays on for ever.
    phase: Option<Phase>,
    /// The trials that have ended in this phase.
    trial: u32,
    /// How many have ended in all, how many with a goal, and how many a teacher guided.
    played: [u64; 3],
    soccer: Soccer,
    teacher: Teacher,
    /// The teacher's key for the coming step, once it has been asked.
    key: Option<Behaviour>,
    steps: u32,
    /// What the robot and the monitor have yet to be told.
    reward: f64,
    frames: Vec<Frame>,
    ball: Name,
}

impl Pitch {
    fn new(number: usize, seed: u64, max_steps: u32) -> Self {
        let mut pitch = Self {
            number,
            seed,
            max_steps,
            phase: None,
            trial: 0,
            played: [0; 3],
            soccer: Soccer::new(Play::Straight, seed),
            teacher: Teacher::new(seed),
            key: None,
            steps: 0,
            reward: 0.0,
            frames: Vec::new(),
            ball: BALL.into(),
        };
        pitch.set_up();
        pitch
    }

    fn play(&self) -> usize {
        self.trial as usize % Play::ALL.len()
    }

    /// Phases of one stage meet the same starts and the same noise, so that they can be compared.
    fn set_up(&mut self) {
        let stage = self.phase.map_or(0, |phase| phase.stage as u64 + 1);
        let seed = self.seed ^ (stage << 32 | u64::from(self.trial));
        (self.soccer, self.teacher) =
            (Soccer::new(Play::ALL[self.play()], seed), Teacher::new(seed));
        (self.key, self.steps, self.reward) = (None, 0, 0.0);
        self.frames = vec![self.soccer.frame()];
    }

    fn step(&mut self, behaviour: Behaviour) {
        let step = self.soccer.step(behaviour);
        self.frames.extend(step.frames);
        (self.key, self.steps, self.reward) = (None, self.steps + 1, self.reward + step.reward);
    }
}

impl World for Pitch {
    fn member(&self, _: usize) -> Member {
        let number = self.number + 1;
        let (name, team) = (format!("striker-{number}"), Some(format!("pitch-{number}")));
        Member { name, role: RoleId(0), team }
    }

    fn observe(&mut self, _: usize) -> Option<Observation> {
        // The world ends a trial where the monitor cannot: one in which the robot has stood and
        // asked.
        let end = match self.soccer.scored() {
            true => Some(End::Terminated),
            false => (self.steps >= self.max_steps).then_some(End::Truncated),
        };
        Some(Observation {
            observed: self.soccer.features().values().into_iter().map(Value::from).collect(),
            barred: [STAND].into_iter().collect(),
            feedback: Feedback {
                reward: std::mem::take(&mut self.reward),
                end,
                shuns_waiting: true,
            },
            ..Observation::default()
        })
    }

    fn act(&mut self, _: usize, action: ActionId) {
        self.step(Behaviour::ALLOWED.get(action.index()).copied().unwrap_or(Behaviour::Stand));
    }

    fn waits(&mut self, _: usize, outcome: Outcome) -> bool {
        match outcome {
            // An interrupted play is played again.
            Outcome::Ends { result: None, .. } => {}
            Outcome::Ends { result: Some(result), .. } => {
                self.played[0] += 1;
                self.played[1] += u64::from(self.soccer.scored());
                self.played[2] += u64::from(result.stage == Stage::Imitate);
                self.trial = self.trial.wrapping_add(1);
            }
            // Nobody helps in a scripted evaluation, and the clock runs on.
            Outcome::Asks(_) if self.phase.is_some() => self.step(Behaviour::Stand),
            _ => return true,
        }
        false
    }

    fn restart(&mut self, _: usize) {
        self.set_up();
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        Ok(())
    }

    fn frames(&mut self, name: &dyn Fn(usize) -> Name) -> Vec<(usize, practice::Frame)> {
        let tracked = |Frame { robot, ball, goal }| {
            let (x, y) = robot.position.into();
            let robot = practice::Pose { x, y, heading: Some(robot.heading_rad) };
            let ball = practice::Pose { x: ball.x, y: ball.y, heading: None };
            let events = Vec::from_iter(goal.then(|| GOAL.into()));
            let poses = vec![(name(0), robot), (self.ball.clone(), ball)];
            (0, practice::Frame { poses, events })
        };
        self.frames.drain(..).map(tracked).collect()
    }

    fn begin(&mut self, phase: Phase) {
        (self.phase, self.trial) = (Some(phase), 0);
    }

    fn guide(&mut self, _: usize) -> Option<ActionId> {
        let (features, frame) = (self.soccer.features(), self.soccer.frame());
        let key = *self.key.get_or_insert_with(|| self.teacher.guide(features, &frame));
        Some(ActionId(key as u16))
    }

    fn count(&self, counts: &mut Counts) {
        for (name, count) in ["played", "scored", "guided"].into_iter().zip(self.played) {
            *counts.entry(name).or_default() += count;
        }
    }

    fn scene(&self, _: usize) -> Option<serde_json::Value> {
        let Frame { robot, ball, .. } = self.soccer.frame();
        Some(json!({
            "world": "soccer",
            "play": self.play() + 1,
            "length": pitch::LENGTH_M,
            "width": pitch::WIDTH_M,
            "goal_width": pitch::GOAL_WIDTH_M,
            "robot": {"x": robot.position.x, "y": robot.position.y, "heading": robot.heading_rad},
            "ball": {"x": ball.x, "y": ball.y},
        }))
    }
}

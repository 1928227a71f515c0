//! One robot learns to drive, and is tested as it goes.

use anyhow::Context;
use serde::Serialize;
use tutela_core::host::RobotId;
use tutela_core::policy::Verdict;
use tutela_core::task::RoleId;
use tutela_core::{ActionId, ActionSet, Lesson, PolicyKey, Situation};
use tutela_worlds::Simulation;
use tutela_worlds::driving::{Driving, Features, Roads, Steer, advise};

use super::methods::{Method, Teacher};
use crate::sim::{Plan, Stepped};
use crate::study::variant::Variant;

/// The length of a test drive: over half an hour, past about 1,400 cars.
pub(super) const TEST_STEPS: u64 = 20_000;
/// A test drive comes after each so many lessons.
pub(super) const TEST_EVERY: usize = 100;
/// The teaching ends early after this many time steps with no lesson.
pub(super) const QUIET_STEPS: u64 = 5000;
/// How many decisions a teacher who takes the wheel demonstrates.
pub(super) const STRETCH: usize = 20;

const ROBOT: RobotId = RobotId(0);
const POLICY: PolicyKey = PolicyKey { role: RoleId(0), owner: None };

/// A drive in fresh traffic, with nobody to ask.
#[derive(Clone, Copy, Serialize)]
pub(super) struct TestDrive {
    pub lessons: usize,
    pub collision_share: f64,
    /// The decisions in which the robot would have asked, and took its best guess.
    pub unsure_share: f64,
    /// The decisions that are not the teacher's. A robot that hides on a shoulder never collides.
    pub wrong_share: f64,
}

impl TestDrive {
    /// `driver` gives an action, and whether it is sure of it.
    fn of(lessons: usize, seed: u64, driver: impl Fn(Features) -> (Steer, bool)) -> Self {
        // Lessons are given in traffic whose seed is a hash of this one.
        let (mut world, mut decisions, mut unsure) = (Driving::new(seed), 0.0, 0.0);
        let mut wrong = 0.0;
        while world.tally().steps < TEST_STEPS {
            let features = world.features();
            let (steer, is_sure) = driver(features);
            wrong += f64::from(steer != advise(features));
            (decisions, unsure) = (decisions + 1.0, unsure + f64::from(!is_sure));
            world.drive(steer);
        }
        let collision_share = world.tally().collision_share();
        Self {
            lessons,
            collision_share,
            unsure_share: unsure / decisions,
            wrong_share: wrong / decisions,
        }
    }

    pub fn of_untaught(seed: u64) -> Self {
        Self::of(0, seed, |_| (Steer::Forward, true))
    }

    pub fn of_teacher(seed: u64) -> Self {
        Self::of(0, seed, |features| (advise(features), true))
    }
}

pub(super) struct Run<'a> {
    fleet: Stepped<Variant<Roads>>,
    method: &'a Method,
    seed: u64,
    /// The decisions that the teacher has yet to make at the wheel, and those made so far.
    at_wheel: usize,
    shown: Vec<Lesson>,
}

impl<'a> Run<'a> {
    /// Teaches a robot by one method, and returns its tests in order.
    pub async fn run(method: &'a Method, plan: &Plan) -> anyhow::Result<Vec<TestDrive>> {
        let fleet = Stepped::start(Variant::new(Roads::default(), method.settings)?, plan).await?;
        let at_wheel = method.demonstrated_first;
        let mut run = Self { fleet, method, seed: plan.seed, at_wheel, shown: Vec::new() };
        let (mut tests, mut lessons, mut quiet) = (Vec::new(), 0, 0);
        while lessons < method.most_lessons && quiet < QUIET_STEPS {
            run.step().await?;
            let before = std::mem::replace(&mut lessons, run.lessons());
            quiet = if lessons > before { 0 } else { quiet + 1 };
            if lessons / TEST_EVERY > before / TEST_EVERY {
                tests.push(run.test());
            }
        }
        if tests.last().is_none_or(|test| test.lessons < lessons) {
            tests.push(run.test());
        }
        run.fleet.finish().await;
        Ok(tests)
    }

    async fn step(&mut self) -> anyhow::Result<()> {
        while self.method.asks && self.at_wheel == 0 && self.room() > 0 {
            let Some(question) = self.fleet.questions(1).await?.pop() else { break };
            self.fleet.answer(&question).await?;
        }
        let decided = self.fleet.decisions().pop().map(|(_, step)| (step.situation, step.action));
        if let Some((situation, action)) = decided.or_else(|| self.guess_if_asking()) {
            self.watch(&situation, action).await?;
        }
        self.fleet.tick().await
    }

    /// Has a robot whose question nobody will answer act on its best guess.
    fn guess_if_asking(&mut self) -> Option<(Situation, ActionId)> {
        let situation = self.fleet.state().oldest_question()?.clone();
        let (action, _) = self.guess(&situation);
        self.fleet.steer(ROBOT, action);
        Some((situation, action))
    }

    /// The teacher sees a decision.
    async fn watch(&mut self, situation: &Situation, action: ActionId) -> anyhow::Result<()> {
        let right = self.fleet.simulation().script(situation).context("a state has a null")?;
        let lesson = situation.lesson(self.fleet.simulation().task(), right);
        // A check may have put this right already.
        let is_wrong = action != right && self.room() > 0 && self.guess(situation).0 != right;
        if self.at_wheel == 0 && is_wrong {
            match self.method.teacher {
                Teacher::Answers => {}
                Teacher::Corrects => return self.fleet.teach(lesson).await,
                Teacher::TakesWheel => self.at_wheel = STRETCH.min(self.room()),
            }
        }
        if self.at_wheel > 0 {
            self.fleet.steer(ROBOT, right);
            self.shown.push(lesson);
            self.at_wheel -= 1;
            if self.at_wheel == 0 {
                self.fleet.teach_all(std::mem::take(&mut self.shown)).await?;
            }
        }
        Ok(())
    }

    /// The policy's best action, and whether it is sure.
    fn guess(&self, situation: &Situation) -> (ActionId, bool) {
        let host_state = self.fleet.state();
        let (policy, role) = (host_state.log().policy(&POLICY), host_state.role(ROBOT));
        let verdict = policy.judge(role, situation);
        let guess = verdict.guess().or_else(|| policy.guess(role, situation));
        (guess.map_or(role.while_waiting, |it| it.action), matches!(verdict, Verdict::Sure(_)))
    }

    fn test(&self) -> TestDrive {
        TestDrive::of(self.lessons(), self.seed, |features| {
            let (state, barred) = (features.state(), ActionSet::default());
            let (action, is_sure) = self.guess(&Situation { policy: POLICY, state, barred });
            (Steer::ALL[action.index()], is_sure)
        })
    }

    fn lessons(&self) -> usize {
        self.fleet.state().log().count(POLICY.role)
    }

    fn room(&self) -> usize {
        self.method.most_lessons.saturating_sub(self.lessons())
    }
}

//! A practising fleet's results: its curve and its ranking.

use tutela_core::practice::results::{Figures, FleetResults, RoleResults, TrialResult};
use tutela_core::practice::{Ending, Experience, QSnapshot, Stage, Trajectory, Trial};
use tutela_core::task::Task;
use uuid::Uuid;

use Ending::{Interrupted, Terminated, Truncated};
use Stage::{Imitate, Perform, Practise};

const GOAL: &str = "rewards.goal = { event = 'goal', value = 100, ends_trial = true }";
const CRASH: &str = "rewards.crash = { event = 'crash', value = -100, ends_trial = true }";

struct Fleet {
    task: Task,
    results: FleetResults,
    recorded: i64,
}

impl Fleet {
    fn new(rewards: &[&str]) -> Self {
        let role = "actions = ['stand', 'go']\nwhile_waiting = 'stand'\nlearner = 'q'";
        let rewards = rewards.join("\n");
        let text = format!("name = 't'\n[roles.a]\n{role}\nobserves.near = 'bool'\n{rewards}");
        let task = text.parse().unwrap();
        Self { results: FleetResults::new(&task), task, recorded: 0 }
    }

    /// Records a trial, which the results have yet to hear of.
    fn record(&mut self, robot: &str, stage: Stage, course: Course) -> Option<TrialResult> {
        let (ending, steps, reward) = course;
        self.recorded += 1;
        let trial = Trial {
            id: Uuid::from_u128(self.recorded as u128),
            robot: robot.into(),
            stage,
            ending,
            steps,
            asked: 0,
            reward,
            follows: None,
            table: QSnapshot { role: "a".into(), ..QSnapshot::default() },
            experience: Experience::default(),
            trail: Trajectory::default(),
        };
        TrialResult::new(self.recorded, self.recorded.to_string(), &trial, &self.task)
    }

    fn play(&mut self, robot: &str, stage: Stage, course: Course) -> TrialResult {
        let result = self.record(robot, stage, course).unwrap();
        self.results.add(result.clone());
        result
    }

    fn role(&self) -> &RoleResults {
        self.results.role(self.task.roles[0].id)
    }

    fn ranking(&self) -> Vec<String> {
        self.role().ranking().iter().map(|ranked| ranked.robot.to_string()).collect()
    }
}

/// How a trial ended, after how many steps, and with what reward.
type Course = (Ending, u32, f64);

#[test]
fn robots_rank_by_goals_then_steps_and_a_guided_trial_is_not_theirs() {
    let mut fleet = Fleet::new(&[GOAL]);
    fleet.play("slow", Practise, (Terminated, 900, 109.0));
    fleet.play("quick", Perform, (Terminated, 200, 101.0));
    fleet.play("patchy", Practise, (Terminated, 10, 100.0));
    fleet.play("patchy", Practise, (Truncated, 20, 0.0));
    fleet.play("lost", Practise, (Truncated, 5, -3.0));
    fleet.play("close", Practise, (Truncated, 2000, 3.0));
    fleet.play("lost", Imitate, (Terminated, 1, 100.0));
    fleet.play("guided", Imitate, (Terminated, 1, 100.0));
    assert_eq!(fleet.ranking(), ["quick", "slow", "patchy", "close", "lost"]);
    let patchy = Figures { trials: 2, goals: Some(1), steps: 15.0, reward: 50.0 };
    assert_eq!(fleet.role().ranking()[2].figures, patchy);
    let trials = fleet.role().trials();
    assert_eq!((trials.imitate, trials.practise, trials.perform), (2, 5, 1));
    assert_eq!(fleet.record("quick", Practise, (Interrupted, 3, 0.0)), None);
}

#[test]
fn a_role_with_no_goals_ranks_by_reward_and_a_crash_is_no_goal() {
    let mut balancing = Fleet::new(&[]);
    balancing.play("falls", Practise, (Terminated, 9, 9.0));
    balancing.play("stands", Practise, (Truncated, 500, 500.0));
    assert_eq!(balancing.ranking(), ["stands", "falls"]);
    assert_eq!(balancing.role().recent().unwrap().goals, None);

    let mut racing = Fleet::new(&[GOAL, CRASH]);
    racing.play("crashes", Practise, (Terminated, 9, -100.0));
    racing.play("arrives", Practise, (Terminated, 500, 100.0));
    assert_eq!(racing.ranking(), ["arrives", "crashes"]);
    assert_eq!(racing.role().recent().unwrap().goals, Some(1));
}

#[test]
fn an_undone_trial_leaves_no_trace_and_a_redone_one_counts_once() {
    let mut fleet = Fleet::new(&[GOAL]);
    for steps in 1..=100 {
        fleet.play("r", Practise, (Terminated, steps, 0.25));
    }
    let recent = fleet.role().recent();
    assert_eq!(recent, Some(Figures { trials: 10, goals: Some(10), steps: 95.5, reward: 0.25 }));
    let absurd = fleet.play("r", Practise, (Truncated, 2000, f64::MAX));
    let spoilt = (fleet.role().recent(), fleet.role().curve());
    assert_eq!(spoilt.0.unwrap().goals, Some(9));

    for _ in 0..2 {
        fleet.results.undo(absurd.id, Some(absurd.clone()));
        assert_eq!(fleet.role().recent(), recent);
        assert!(fleet.role().curve().iter().all(|point| point.figures.reward == 0.25));
    }
    for _ in 0..2 {
        fleet.results.redo(|_| true);
        assert_eq!((fleet.role().recent(), fleet.role().curve()), spoilt);
    }
}

#[test]
fn a_trial_that_is_undone_before_it_is_read_counts_only_once_it_is_redone() {
    let mut fleet = Fleet::new(&[GOAL]);
    fleet.play("r1", Practise, (Terminated, 10, 100.0));
    let early = fleet.record("r2", Practise, (Terminated, 30, 100.0)).unwrap();
    fleet.results.undo(early.id, Some(early.clone()));
    fleet.results.add(early);
    assert_eq!((fleet.ranking().len(), fleet.role().trials().practise), (1, 1));
    fleet.results.redo(|_| true);
    assert_eq!(fleet.role().recent().unwrap().steps, 20.0);
}

#[test]
fn a_million_trials_of_a_thousand_robots_make_a_short_curve_that_holds_them_all() {
    let mut fleet = Fleet::new(&[GOAL]);
    let first = fleet.record("", Practise, (Terminated, 0, 100.0)).unwrap();
    let robots =
        Vec::from_iter((0..1000).map(|robot| tutela_core::Name::from(format!("r{robot}"))));
    for number in 0..1_000_000 {
        let (round, robot) = (number / 1000, number % 1000);
        let steps = 2000 - round + robot;
        let robot = robots[robot as usize].clone();
        fleet.results.add(TrialResult { number: number.into(), robot, steps, ..first.clone() });
    }
    let curve = fleet.role().curve();
    assert!((20..=40).contains(&curve.len()), "{}", curve.len());
    assert_eq!(curve.iter().map(|point| point.figures.trials).sum::<i64>(), 1_000_000);
    assert_eq!(curve.last().unwrap().upto, 1_000_000);
    assert!(curve.is_sorted_by(|earlier, later| earlier.figures.steps > later.figures.steps));
    let worst = fleet.role().ranking().pop().unwrap();
    assert_eq!((&*worst.robot, worst.rank, worst.figures.steps), ("r999", 1000, 2004.5));
}

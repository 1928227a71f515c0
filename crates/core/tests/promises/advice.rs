//! What lessons and rules do for a role that learns from rewards.

use serde_json::{Value as Json, json};
use tutela_core::log::Change;
use tutela_core::policy::Reason;
use tutela_core::practice::{Guided, PracticeChange, START_TRIALS, Stage};
use uuid::Uuid;

use crate::rig::{Host, Log, Reply, does, task};

fn dark() -> Json {
    json!({"lit": false})
}

/// One robot, whose trials have one step.
struct Learner {
    log: Log,
    host: Host,
}

impl Learner {
    fn new(explore: f64) -> Self {
        let log = Log::new(&task(&format!("learner = 'q'\nq.explore = {explore}"), "lit = 'bool'"));
        let mut host = log.host();
        host.recall_nothing();
        host.join("r1", "r", None);
        Self { log, host }
    }

    fn rule(&mut self, action: &str) -> Uuid {
        self.log.rule(json!({"when": [{"feature": "lit", "is": false}], "action": action}))
    }

    fn lesson(&mut self, action: &str) -> Uuid {
        self.log.teach(dark(), action)
    }

    /// Plays a trial in which `right` pays 1, and all else -1.
    fn trial(&mut self) -> Reply {
        self.host.follow(&self.log);
        let reply = self.host.observe(dark());
        let reward = if reply == does("right") { 1 } else { -1 };
        self.host.line(json!({"state": dark(), "reward": reward, "end": "terminated"}));
        reply
    }

    /// What it does in that many trials, with each run of one action given once.
    fn trials(&mut self, count: u64) -> Vec<Reply> {
        let mut replies = Vec::from_iter((0..count).map(|_| self.trial()));
        replies.dedup();
        replies
    }

    fn guide(&mut self, action: &str) -> Uuid {
        self.log.stage(Stage::Imitate);
        self.host.follow(&self.log);
        self.host.trials();
        self.host.now = self.host.now + 1;
        self.host.guide(action);
        assert_eq!(self.trial(), does(action));
        let trial = self.host.trials().remove(0);
        let (id, robot, experience) = (trial.id, trial.robot.clone(), trial.experience.clone());
        let guided = PracticeChange::Guided(Guided { id, role: "r".into(), robot, experience });
        self.log.write(Change::Practice(Box::new(guided)));
        id
    }
}

const WAYS: [fn(&mut Learner, &str) -> Uuid; 2] = [Learner::lesson, Learner::rule];

#[test]
fn practice_starts_with_what_was_taught_and_then_improves_on_it() {
    for teach in WAYS {
        let mut robot = Learner::new(0.0);
        teach(&mut robot, "left");
        robot.log.stage(Stage::Perform);
        assert_eq!(robot.trials(9), [does("left")]);
        robot.log.stage(Stage::Practise);
        assert_eq!(robot.trials(START_TRIALS), [does("left")]);
        assert_eq!(robot.trials(9), [does("right")]);
        robot.log.stage(Stage::Perform);
        assert_eq!(robot.trial(), does("right"));
    }
}

#[test]
fn a_correction_holds_against_practice_and_exploration_until_it_is_undone() {
    for (teach, stage) in WAYS.into_iter().zip([Stage::Perform, Stage::Practise]) {
        let mut robot = Learner::new(1.0);
        robot.log.stage(Stage::Practise);
        assert!(robot.trials(30).len() > 2);
        robot.log.stage(stage);
        let correction = teach(&mut robot, "left");
        for stage in [stage, Stage::Practise, Stage::Perform] {
            robot.log.stage(stage);
            assert_eq!(robot.trials(20), [does("left")]);
        }
        robot.log.undo(correction);
        assert_eq!(robot.trial(), does("right"));
    }
}

#[test]
fn an_undone_start_is_gone_at_once() {
    for teach in WAYS {
        let mut robot = Learner::new(0.0);
        let start = teach(&mut robot, "left");
        robot.log.stage(Stage::Perform);
        assert_eq!(robot.trial(), does("left"));
        robot.log.undo(start);
        assert_eq!(robot.trial(), Reply::Asks(Reason::New));

        robot.log.stage(Stage::Imitate);
        let start = teach(&mut robot, "left");
        robot.log.stage(Stage::Practise);
        assert_eq!(robot.trial(), does("left"));
        robot.log.undo(start);
        assert_eq!(robot.trial(), does("right"));
    }
}

#[test]
fn where_either_is_fine_the_rewards_choose() {
    let either = json!({"state": dark(), "action": "left", "also": ["right"]});
    let mut robot = Learner::new(0.0);
    robot.log.put(either).unwrap();
    robot.log.stage(Stage::Practise);
    assert_eq!([robot.trial(), robot.trial()], [does("left"), does("right")]);
}

#[test]
fn a_never_bars_a_start_a_table_and_exploration() {
    let mut robot = Learner::new(0.5);
    robot.lesson("right");
    robot.log.stage(Stage::Practise);
    assert!(robot.trials(20).contains(&does("right")));
    robot.log.rule(json!({"when": [], "never": ["right"]}));
    assert_eq!(robot.trials(40), [does("left")]);
    robot.log.stage(Stage::Perform);
    assert_eq!(robot.trial(), does("left"));
}

#[test]
fn of_a_guided_trial_and_an_answer_the_newer_holds() {
    for teach in WAYS {
        let mut robot = Learner::new(0.0);
        robot.guide("left");
        robot.guide("right");
        robot.log.stage(Stage::Perform);
        assert_eq!(robot.trial(), does("right"));
        teach(&mut robot, "left");
        assert_eq!(robot.trial(), does("left"));
        robot.guide("right");
        robot.log.stage(Stage::Perform);
        assert_eq!(robot.trial(), does("right"));
    }
}

#[test]
fn a_guided_trial_that_agrees_leaves_a_correction_in_force() {
    let mut robot = Learner::new(1.0);
    robot.log.stage(Stage::Practise);
    robot.trials(30);
    robot.lesson("left");
    robot.guide("left");
    robot.log.stage(Stage::Perform);
    assert_eq!(robot.trial(), does("left"));
}

#[test]
fn a_rule_that_has_not_met_a_value_goes_before_a_table() {
    for is_guided in [false, true] {
        let mut robot = Learner::new(1.0);
        if is_guided {
            robot.guide("right");
        } else {
            robot.log.stage(Stage::Practise);
            robot.trials(30);
        }
        robot.log.stage(Stage::Perform);
        assert_eq!(robot.trial(), does("right"));
        robot.log.rule(json!({"when": [], "action": "left"}));
        assert_eq!(robot.trial(), does("left"));
    }
}

#[test]
fn an_undone_correction_is_not_followed_to_the_end_of_its_stay() {
    for teach in WAYS {
        let mut robot = Learner::new(0.0);
        robot.log.stage(Stage::Practise);
        robot.trials(30);
        let correction = teach(&mut robot, "left");
        robot.host.follow(&robot.log);
        assert_eq!(robot.host.observe(dark()), does("left"));
        robot.log.undo(correction);
        robot.host.follow(&robot.log);
        assert_eq!(robot.host.observe(dark()), does("right"));
    }
}

#[test]
fn a_start_for_a_robot_that_has_practised_holds_until_it_practises_again() {
    let mut robot = Learner::new(1.0);
    robot.log.stage(Stage::Practise);
    robot.trials(30);
    robot.log.stage(Stage::Imitate);
    robot.lesson("left");
    robot.log.stage(Stage::Perform);
    assert_eq!(robot.trial(), does("left"));
    robot.log.stage(Stage::Practise);
    robot.log.stage(Stage::Perform);
    assert_eq!(robot.trial(), does("right"));
}

#[test]
fn a_rule_that_has_not_met_a_value_is_asked_about_in_perform_and_followed_in_practice() {
    let mut robot = Learner::new(0.0);
    robot.log.rule(json!({"when": [], "action": "left"}));
    robot.log.stage(Stage::Perform);
    assert_eq!(robot.trial(), Reply::Asks(Reason::New));
    robot.log.stage(Stage::Practise);
    assert_eq!(robot.trials(START_TRIALS), [does("left")]);
    assert_eq!(robot.host.observe(json!({"lit": null})), Reply::Asks(Reason::Missing));
}

#[test]
fn the_question_of_a_performing_robot_that_moves_on_is_kept() {
    let mut robot = Learner::new(0.0);
    robot.log.stage(Stage::Perform);
    robot.host.follow(&robot.log);
    robot.host.observe(dark());
    robot.host.observe(json!({"lit": true}));
    let report = robot.host.host_state.report(robot.host.now);
    assert_eq!((report.question_count, report.kept_count), (2, 1));
}

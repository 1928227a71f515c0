//! Which trials count, when the stage changes and when the tracker fails.

use serde_json::json;
use tutela_core::host::RobotId;
use tutela_core::practice::{Ending, Frame, Pose, Stage, Track, Tracking};
use tutela_core::wire::FromMonitor;

use crate::rig::{Host, Log, Reply, does, task};

const SILENT_MS: u64 = 1000;
const BOTH: &[&str] = &["r1", "ball"];

/// One robot under a tracker.
struct Pitch {
    log: Log,
    host: Host,
    robot: RobotId,
    track: Track,
}

impl Pitch {
    fn new(stage: Stage) -> Self {
        let settings = "learner = 'q'\nq.explore = 0
            rewards.goal = { event = 'goal', value = 100, ends_trial = true }
            rewards.approach = { closer_to = 'ball', per_metre = 1 }";
        let source = format!("silent_after_ms = {SILENT_MS}\n{}", task(settings, "near = 'bool'"));
        let mut log = Log::new(&source);
        log.stage(stage);
        let mut host = log.host();
        host.recall_nothing();
        let robot = host.join("r1", "r", Some("t"));
        let track = Track::new("t".into(), log.log_state.task_version(), 1, host.now);
        Self { log, host, robot, track }
    }

    fn stage(&mut self, stage: Stage) {
        self.log.stage(stage);
        self.host.follow(&self.log);
    }

    /// Sends a frame, `after_ms` from now.
    fn frame(&mut self, after_ms: u64, seen: &[&str], events: &[&str]) {
        self.host.now = self.host.now + after_ms;
        let poses = seen.iter().map(|&name| (name.into(), Pose { x: 0.0, y: 0.0, heading: None }));
        let events = events.iter().map(ToString::to_string).collect();
        let (frame, now) = (Frame { poses: poses.collect(), events }, self.host.now);
        self.track.take(&frame, self.log.log_state.task(), now);
        let states = FromMonitor::TrackingStates(vec![self.track.tracking_state(now)]);
        self.host.host_state.hear_monitor(states, now);
    }

    fn step(&mut self) -> Reply {
        self.host.line(json!({"state": {"near": true}, "allowed": ["left"]}))
    }

    fn end(&mut self) {
        self.host.line(json!({"state": {"near": true}, "reward": 10, "end": "terminated"}));
    }

    fn score(&mut self) {
        self.frame(1, BOTH, &["goal"]);
        assert_eq!(self.step(), Reply::Waits);
    }

    fn tracking(&self) -> (bool, Vec<String>) {
        let Tracking { silent, lost, .. } =
            self.host.host_state.tracking(self.robot, self.host.now).unwrap();
        (silent, lost)
    }

    fn trials(&mut self) -> Vec<(Ending, u32)> {
        self.host.trials().iter().map(|trial| (trial.ending, trial.steps)).collect()
    }
}

#[test]
fn a_tracker_is_silent_exactly_while_its_robot_waits_and_names_what_it_has_lost() {
    for (seen, lost) in [("r1", "ball"), ("ball", "r1")] {
        let mut pitch = Pitch::new(Stage::Practise);
        pitch.frame(0, &["r1", "ball", "referee"], &[]);
        pitch.frame(SILENT_MS, &[seen], &[]);
        assert_eq!((pitch.step(), pitch.tracking()), (does("left"), (false, vec![])));
        pitch.host.now = pitch.host.now + 1;
        assert_eq!((pitch.step(), pitch.tracking()), (Reply::Waits, (true, vec![lost.into()])));
        pitch.frame(1, BOTH, &[]);
        assert_eq!((pitch.step(), pitch.tracking()), (does("left"), (false, vec![])));
        pitch.host.now = pitch.host.now + SILENT_MS + 1;
        assert_eq!((pitch.step(), pitch.tracking()), (Reply::Waits, (true, vec![])));
    }
}

#[test]
fn a_target_that_no_frame_has_shown_is_lost() {
    let mut pitch = Pitch::new(Stage::Practise);
    pitch.frame(0, &["r1", "Ball"], &[]);
    pitch.frame(SILENT_MS + 1, &["r1", "Ball"], &[]);
    assert_eq!((pitch.step(), pitch.tracking()), (Reply::Waits, (true, vec!["ball".into()])));
}

#[test]
fn a_guided_trial_teaches_nothing_unless_frames_come_from_start_to_end() {
    let mut pitch = Pitch::new(Stage::Imitate);
    assert!(!pitch.host.guide("left"));
    assert_eq!(pitch.step(), Reply::Waits);

    for is_ended_at_once in [true, false] {
        pitch.frame(1, BOTH, &[]);
        assert!(pitch.host.guide("left"));
        assert_eq!(pitch.step(), does("left"));
        pitch.host.now = pitch.host.now + SILENT_MS + 1;
        if !is_ended_at_once {
            assert_eq!(pitch.step(), Reply::Waits);
            pitch.frame(1, BOTH, &[]);
            assert_eq!(pitch.step(), Reply::Waits);
        }
        pitch.end();
        assert_eq!(pitch.trials(), []);
    }

    assert!(pitch.host.guide("left"));
    pitch.step();
    pitch.score();
    assert_eq!(pitch.trials(), [(Ending::Terminated, 1)]);
}

#[test]
fn the_rest_of_a_play_is_no_result_after_a_change_of_stage() {
    for finish in [Pitch::end, Pitch::score] {
        let mut pitch = Pitch::new(Stage::Imitate);
        pitch.frame(0, BOTH, &[]);
        pitch.host.guide("left");
        pitch.step();
        // A stage in which the robot takes no step does not end the play.
        pitch.stage(Stage::Perform);
        pitch.step();
        pitch.stage(Stage::Practise);
        assert_eq!([pitch.step(), pitch.step()], [does("left"), does("left")]);
        finish(&mut pitch);
        let [rest] = &pitch.host.trials()[..] else { panic!("expected one trial") };
        assert_eq!(rest.ending, Ending::Interrupted);
        assert!(rest.experience.stretches[0][0].reward >= 10.0, "its reward is still learned");

        pitch.step();
        finish(&mut pitch);
        assert_eq!(pitch.trials(), [(Ending::Terminated, 1)]);

        pitch.step();
        pitch.stage(Stage::Perform);
        assert_eq!(pitch.step(), does("left"));
        finish(&mut pitch);
        assert_eq!(pitch.trials(), [(Ending::Interrupted, 1)]);
    }
}

#[test]
fn a_trial_counts_if_a_teacher_begins_it_or_the_interrupted_play_has_ended() {
    let mut pitch = Pitch::new(Stage::Practise);
    pitch.frame(0, BOTH, &[]);
    pitch.step();
    pitch.stage(Stage::Imitate);
    pitch.host.guide("left");
    pitch.step();
    pitch.score();
    assert_eq!(pitch.trials(), [(Ending::Interrupted, 1), (Ending::Terminated, 1)]);

    pitch.stage(Stage::Practise);
    pitch.step();
    pitch.stage(Stage::Imitate);
    pitch.step();
    pitch.score();
    pitch.stage(Stage::Practise);
    pitch.step();
    pitch.score();
    assert_eq!(pitch.trials(), [(Ending::Interrupted, 1), (Ending::Terminated, 1)]);
}

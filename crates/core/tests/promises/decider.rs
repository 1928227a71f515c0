//! A robot's decision on its own, with no host.

use serde_json::{from_value, json};
use tutela_core::decide::{History, View};
use tutela_core::host::RobotId;
use tutela_core::policy::Reason;
use tutela_core::{Decider, Observation, Outcome, PolicyKey, Revision, Situation};

use crate::rig::{Log, task};

/// What a robot that was taught `left` for red decides, once `change` has had its say.
fn decide(red: bool, change: impl Fn(&mut View, &mut Observation)) -> (String, Outcome) {
    let mut log = Log::new(&task("checks = 0", "red = 'bool'"));
    log.teach(json!({"red": true}), "left");
    let role = &log.log_state.task().roles[0];
    let state = role.observation(&from_value(json!({"red": red})).unwrap()).unwrap();
    let mut view = View {
        log: &log.log_state,
        role,
        history: &History::new(1),
        resumed: Revision(0),
        is_paused: false,
        is_outdated: false,
        awaits_team: false,
        is_freed: false,
        guide: None,
        driven: None,
        trial: None,
    };
    let mut observation = Observation::from(state.clone());
    change(&mut view, &mut observation);
    let policy = PolicyKey { role: role.id, owner: None };
    let situation = Situation { policy, state, barred: observation.barred.clone() };
    let step = Decider::new(RobotId(0), 0).decide(&view, situation, &observation);
    (role.action(step.action).name.clone(), step.outcome)
}

#[test]
fn a_robot_acts_where_it_is_sure_and_asks_elsewhere() {
    assert_eq!(decide(true, |_, _| {}), ("left".into(), Outcome::Alone { check: None }));
    assert_eq!(decide(true, |view, _| view.is_freed = true), ("left".into(), Outcome::Taught));
    assert_eq!(decide(false, |_, _| {}), ("wait".into(), Outcome::Asks(Reason::New)));
}

#[test]
fn a_pause_goes_before_shadow_mode_and_that_before_any_wait() {
    let first = |reasons: usize| {
        decide(true, |view, observation| {
            view.is_outdated = true;
            view.awaits_team = reasons > 0;
            observation.did = view.role.action_named("right").ok().filter(|_| reasons > 1);
            view.is_paused = reasons > 2;
        })
    };
    assert_eq!(first(0), ("wait".into(), Outcome::Waits(Reason::Unsure)));
    assert_eq!(first(1), ("wait".into(), Outcome::Waits(Reason::Missing)));
    assert_eq!(first(2), ("right".into(), Outcome::Shadow { sure: None, check: None }));
    assert_eq!(first(3), ("wait".into(), Outcome::Paused));
}

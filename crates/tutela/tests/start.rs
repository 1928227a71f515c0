//! Strikers that start from rules or lessons, with no guided trial.

#![allow(clippy::unwrap_used)]

use serde_json::{Value, from_value, json};
use tutela::core::practice::Stage;
use tutela::sim::{Plan, Stepped};
use tutela::worlds::Phase;
use tutela::worlds::soccer::{Features, Strikers};
use uuid::Uuid;

async fn striker(seed: u64) -> Stepped<Strikers> {
    Stepped::start(Strikers::default(), &Plan { seed, ..Plan::default() }).await.unwrap()
}

/// Plays the phases, and gives the goals and the steps of each.
async fn play(mut fleet: Stepped<Strikers>, phases: &[(Stage, u32)]) -> Vec<(u64, u64)> {
    let mut goals = vec![0];
    for &(stage, trials) in phases {
        fleet.play(Phase { stage, trials }).await.unwrap();
        goals.push(fleet.counts()["scored"]);
    }
    let steps = fleet.finish().await.phases.into_iter().map(|phase| phase.steps);
    goals.windows(2).map(|goals| goals[1] - goals[0]).zip(steps).collect()
}

#[actix::test]
async fn five_rules_make_a_striker_score_in_each_of_its_first_trials() {
    let unless =
        |feature, action| json!({"when": [{"feature": feature, "is": false}], "action": action});
    let rules = [
        unless("ball_found", "find_ball"),
        unless("ball_near", "chase_ball"),
        unless("behind_ball", "chase_ball"),
        unless("aligned_with_goal", "align_with_goal"),
        json!({"when": [], "action": "kick_ball"}),
    ];
    let (mut taught_steps, mut untaught_steps) = (0, 0);
    for seed in 1..=3 {
        let fleet = striker(seed).await;
        for rule in rules.clone() {
            fleet.hub().add_rule("ann", Uuid::new_v4(), from_value(rule).unwrap()).await.unwrap();
        }
        let (goals, steps) = play(fleet, &[(Stage::Practise, 5)]).await[0];
        assert_eq!(goals, 5);
        taught_steps += steps;
        untaught_steps += play(striker(seed).await, &[(Stage::Practise, 5)]).await[0].1;
    }
    assert!(2 * taught_steps < untaught_steps, "{taught_steps} against {untaught_steps}");
}

/// Its teacher forgets that the ball must be near for a kick.
fn careless_lesson(bits: u8) -> Value {
    let values = [8, 4, 2, 1].map(|bit| bits & bit != 0);
    let action = match Features::from(values) {
        Features { ball_found: false, .. } => "find_ball",
        Features { behind_ball: true, aligned_with_goal: true, .. } => "kick_ball",
        Features { behind_ball: true, ball_near: true, .. } => "align_with_goal",
        _ => "chase_ball",
    };
    json!({"state": Value::from_iter(Features::NAMES.into_iter().zip(values)), "action": action})
}

#[actix::test]
async fn practice_mends_the_mistake_of_the_lessons_that_it_started_from() {
    let (mut goals_before, mut goals_after) = (0, 0);
    for seed in 1..=3 {
        let fleet = striker(seed).await;
        let lessons = (0..16).map(|bits| from_value(careless_lesson(bits)).unwrap());
        fleet.hub().import("ann", lessons.collect()).await.unwrap();
        let phases = [(Stage::Perform, 5), (Stage::Practise, 20), (Stage::Perform, 5)];
        let played = play(fleet, &phases).await;
        goals_before += played[0].0;
        goals_after += played[2].0;
    }
    assert!(
        (1..=goals_after / 2).contains(&goals_before),
        "{goals_before}, then {goals_after} of 15"
    );
}

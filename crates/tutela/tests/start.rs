//! Strikers that start from rules or lessons, with no guided trial.

#![allow(clippy::unwrap_used)]

use serde_json::{from_value, json};
use tutela::core::practice::{Ending, Stage};
use tutela::hub::views::TrialQuery;
use tutela::sim::{Plan, Stepped};
use tutela::worlds::Phase;
use tutela::worlds::soccer::Strikers;
use uuid::Uuid;

async fn play(fleet: &mut Stepped<Strikers>, stage: Stage, trials: u32) -> Vec<u32> {
    fleet.play(Phase { stage, trials }).await.unwrap();
    let query = TrialQuery { q: Some(false), ..TrialQuery::default() };
    let listed = fleet.hub().trials(query).await.unwrap().trials;
    let mut steps = Vec::new();
    for listed in &listed[listed.len() - trials as usize..] {
        let trial = fleet.hub().trial(listed.id).await.unwrap();
        steps.push(if trial.ending == Ending::Terminated { trial.steps } else { 2000 });
    }
    steps
}

#[actix::test]
async fn experiment() {
    let var = |name| std::env::var(name).unwrap();
    for last in var("LAST").split(',') {
        for seed in 1..=var("SEEDS").parse().unwrap() {
            let plan = Plan { seed, ..Plan::default() };
            let mut fleet = Stepped::start(Strikers::default(), &plan).await.unwrap();
            let rules = [
                ("ball_found", "find_ball"),
                ("ball_near", "chase_ball"),
                ("behind_ball", "chase_ball"),
                (
                    "aligned_with_goal",
                    if last == "skip" { "dribble_ball" } else { "align_with_goal" },
                ),
            ];
            let rules = rules.map(|(name, action)| json!({"when": [{"feature": name, "is": false}], "action": action}));
            let end =
                json!({"when": [], "action": if last == "skip" { "dribble_ball" } else { last }});
            for rule in rules.into_iter().chain([end]).filter(|_| last != "none") {
                fleet.hub().add_rule("t", Uuid::new_v4(), from_value(rule).unwrap()).await.unwrap();
            }
            let steps = play(&mut fleet, Stage::Practise, 30).await;
            let after = play(&mut fleet, Stage::Perform, 10).await;
            let means = steps
                .chunks(5)
                .chain(after.chunks(10))
                .map(|it| it.iter().sum::<u32>() / it.len() as u32);
            println!("{last} {seed} {:?} {:?}", &steps[..5], Vec::from_iter(means));
            fleet.finish().await;
        }
    }
}

//! Strikers that pool their practice, beside the one that practises alone.

use serde::Serialize;
use serde_json::json;
use tutela_hub::views::TrialQuery;
use tutela_worlds::Phase;
use tutela_worlds::soccer::Strikers;

use super::claims::steps;
use super::run::{PLAYS, ROUNDS, Run, TrialResult};
use crate::sim::{Plan, Stepped};
use crate::study::report::{Claim, Report, Verdict};
use crate::study::{Estimate, Setup};

/// The paper's practice, and a tenth of it.
const ALL: u32 = (ROUNDS * PLAYS) as u32;
const TENTH: u32 = ALL / 10;
/// Steps within this factor of another robot's have reached them.
const AS_GOOD: f64 = 1.1;

/// A pooled fleet, and the mean steps of its first robot's evaluation with each seed.
#[derive(Serialize)]
struct Fleet {
    robots: usize,
    /// Of practice, for each robot.
    trials: u32,
    steps: Vec<f64>,
}

impl Fleet {
    /// The same guided trials and the same evaluation as the lone robot's, with other practice between.
    async fn evaluate(robots: usize, trials: u32, plan: Plan) -> anyhow::Result<f64> {
        let plan = Plan { worlds: robots, ..plan };
        let mut fleet = Stepped::start(Strikers::pooled(), &plan).await?;
        let [guided, _, practice, evaluation] = Strikers::PHASES;
        fleet.play(guided).await?;
        fleet.play(Phase { trials, ..practice }).await?;
        fleet.play_in(1, evaluation).await?;
        let query = TrialQuery {
            stage: Some(evaluation.stage.word().into()),
            q: Some(false),
            ..Default::default()
        };
        let mut results = Vec::new();
        for listed in fleet.hub().trials(query).await?.trials {
            results.push(TrialResult::of(&fleet.hub().trial(listed.id).await?));
        }
        fleet.finish().await;
        let (found, wanted) = (results.len(), evaluation.trials as usize);
        anyhow::ensure!(found == wanted, "the monitor recorded {found} of {wanted} trials");
        Ok(mean_steps(&results))
    }
}

fn mean_steps(trials: &[TrialResult]) -> f64 {
    trials.iter().map(steps).sum::<f64>() / trials.len() as f64
}

fn mean(steps: &[f64]) -> Estimate {
    Estimate::mean_count(steps, |&steps| steps)
}

/// Runs fleets of `robots` with the seeds of the robots that practised `alone`, and reports on them.
pub(super) fn add(
    report: &mut Report,
    setup: &Setup,
    robots: usize,
    alone: &[Run],
) -> anyhow::Result<()> {
    let sizes = [(robots, TENTH), (robots, ALL), (1, TENTH), (1, ALL)];
    let steps = setup.each(&sizes, async |&(robots, trials), seed| {
        Fleet::evaluate(robots, trials, setup.plan(seed)).await
    })?;
    let fleet = |((robots, trials), steps)| Fleet { robots, trials, steps };
    let fleets: Vec<Fleet> = sizes.into_iter().zip(steps).map(fleet).collect();
    let teacher: Vec<f64> = alone.iter().map(|run| mean_steps(&run.guided)).collect();
    let alone: Vec<f64> = alone.iter().map(|run| mean_steps(&run.after)).collect();
    report.claim("pooling_is_quicker", is_quicker(&fleets[0], &alone));
    report.claim("pooling_beats_teacher", beats_teacher(&fleets[1], &teacher));

    report.section(
        "Pooled practice",
        "Strikers with the same five guided trials practise side by side, and choose from one \
         table, for which they vote. The first is then evaluated as the lone robot was. A pool of \
         one robot shows how much comes from the way of voting, and not from the fleet's size.",
    );
    let row = |who: String, trials: String, steps: &[f64]| vec![who, trials, mean(steps).words(0)];
    let pooled = fleets.iter().map(|Fleet { robots, trials, steps }| {
        row(format!("A pool of {robots}"), trials.to_string(), steps)
    });
    let others = [
        row("One robot, as in the paper".into(), ALL.to_string(), &alone),
        row("The teacher".into(), String::new(), &teacher),
    ];
    report.table(&["", "Practice trials for each robot", "Steps of a trial"], pooled.chain(others));
    report.result("pooled", json!(fleets));
    Ok(())
}

fn is_quicker(fleet: &Fleet, alone: &[f64]) -> Claim {
    let bounds: Vec<f64> = alone.iter().map(|steps| steps * AS_GOOD).collect();
    let over_bound = Estimate::difference(&fleet.steps, &bounds, |&steps| steps);
    let change = Estimate::difference(&fleet.steps, alone, |&steps| steps);
    let Fleet { robots, trials, .. } = fleet;
    let (pooled, alone) = (mean(&fleet.steps), mean(alone));
    Claim {
        verdict: Verdict::below(over_bound, 0.0),
        says: format!(
            "After {trials} trials each, {robots} pooled robots take at most {AS_GOOD} times the \
             steps of one robot after {ALL}"
        ),
        found: format!("{} steps, against {}.", pooled.words(0), alone.words(0)),
        figures: json!({"pooled": pooled, "alone": alone, "change": change, "over_bound": over_bound}),
    }
}

fn beats_teacher(fleet: &Fleet, teacher: &[f64]) -> Claim {
    let change = Estimate::difference(&fleet.steps, teacher, |&steps| steps);
    let Fleet { robots, trials, .. } = fleet;
    let (pooled, teacher) = (mean(&fleet.steps), mean(teacher));
    Claim {
        verdict: Verdict::below(change, 0.0),
        says: format!(
            "After {trials} trials each, {robots} pooled robots take fewer steps than their teacher"
        ),
        found: format!("{} steps, against {}.", pooled.words(0), teacher.words(0)),
        figures: json!({"pooled": pooled, "teacher": teacher, "change": change}),
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, Unclear};
    use super::*;

    #[test]
    fn a_slow_fleet_fails_and_a_scattered_one_is_unclear() {
        for (steps, quicker, better) in [
            ([300.0, 310.0, 320.0], Holds, Holds),
            ([410.0, 420.0, 430.0], Holds, Fails),
            ([300.0, 320.0, 900.0], Unclear, Unclear),
            ([500.0, 510.0, 520.0], Fails, Fails),
        ] {
            let fleet = Fleet { robots: 100, trials: 3, steps: steps.into() };
            assert_eq!(is_quicker(&fleet, &[390.0, 400.0, 410.0]).verdict, quicker);
            assert_eq!(beats_teacher(&fleet, &[390.0, 400.0, 410.0]).verdict, better);
        }
    }
}

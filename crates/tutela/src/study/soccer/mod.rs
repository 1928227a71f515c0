//! The four phases of Gu and Hu's "Teaching Robots to Coordinate their Behaviours", and practice
//! with no teaching and in a pool.

mod claims;
mod pitch_figure;
mod pooled;
mod run;

use serde_json::json;
use tutela_worlds::soccer::{Behaviour, STEP_MS};

use self::claims::{Compared, by_play, steps};
use self::run::{FAILS_AT, PLAYS, ROUNDS, Run, TrialResult, failures, in_round};
use super::report::{Axis, Chart, Figure, Report, Series};
use super::{Estimate, Setup};

const EVALUATIONS: [&str; 2] = ["After imitation", "After practice"];

/// Runs the study. Its pooled fleet has this many `robots`.
pub fn run(setup: &Setup, robots: usize) -> anyhow::Result<Report> {
    let runs =
        setup.each(&[true, false], async |&it, seed| Run::of(it, &setup.plan(seed)).await)?;
    let (taught, untaught) = (&runs[0], &runs[1]);
    let mut report = Report::new(
        "soccer",
        setup,
        "Teach, then practise",
        "A simulated legged robot learns to score, as in Gu and Hu's “Teaching Robots to \
         Coordinate their Behaviours”. A scripted teacher, late and sometimes wrong, guides it \
         through five trials. It is evaluated in 30, practises in 30, and is evaluated again from \
         the same starts. A second robot practises with no teaching.",
    )
    .of_means();
    claims::add(&mut report, taught, untaught);
    report.section(
        "The plays",
        "A round is one trial of each play. A trial ends with a goal or after 2,000 steps, and \
         one with no goal counts as 2,000.",
    );
    report.figure(pitch_figure::figure(taught)?);
    practice(&mut report, taught, untaught)?;
    evaluations(&mut report, taught)?;
    pooled::add(&mut report, setup, robots, taught)?;

    let all_steps: u64 = runs.iter().flatten().map(Run::steps).sum();
    report.result("steps", json!(all_steps));
    report.result("robot_seconds", json!(all_steps * u64::from(STEP_MS) / 1000));
    report.result("runs", json!({"taught": taught, "untaught": untaught}));
    Ok(report)
}

fn practice(report: &mut Report, taught: &[Run], untaught: &[Run]) -> anyhow::Result<()> {
    report.section(
        "Practice",
        "The robot chooses by its table, but for one choice in a hundred, and learns from each. \
         A policy change is a state whose best behaviour is another after a trial, or is new.",
    );
    let chart = |x: Axis, y, count: usize, first: f64, figure: &dyn Fn(&Run, usize) -> f64| {
        let series = [("Taught", taught), ("Untaught", untaught)].map(|(name, runs)| {
            let point = |at| (first + at as f64, Estimate::mean_count(runs, |run| figure(run, at)));
            Series::new(name, (0..count).map(point))
        });
        Chart { x, y: Axis::linear(y), series: series.into() }
    };
    let (by_trial, trials) = (|| Axis::linear("Practice trial"), ROUNDS * PLAYS);
    let rewards = chart(by_trial(), "Reward", trials, 1.0, &|run, at| run.practice[at].reward);
    let caption = "Figure 6. The reward of each practice trial. A goal pays 100.";
    report.figure(rewards.lines("figure-6-rewards", caption)?);
    let changes = |run: &Run, at: usize| run.policy_changes[at] as f64;
    let changes = chart(by_trial(), "Policy changes", trials, 1.0, &changes);
    report.figure(changes.lines("figure-7-policy-changes", "Figure 7. Policy changes.")?);
    report.figure(values(taught)?);
    let mean_steps =
        |run: &Run, at| in_round(&run.practice, at).iter().map(steps).sum::<f64>() / PLAYS as f64;
    let rounds = chart(rounds(), "Steps of a trial", ROUNDS, 0.0, &mean_steps);
    let caption = "Figure 9. The steps of a trial in the six rounds of practice.";
    report.figure(rounds.lines("figure-9-rounds", caption)?);
    Ok(())
}

fn rounds() -> Axis {
    Axis::categories("Round", 1..=ROUNDS)
}

/// The Q values of one state of one run: of the first mistake that was corrected, in the state
/// where most were.
fn values(runs: &[Run]) -> anyhow::Result<Figure> {
    let all = || runs.iter().flat_map(|run| run.mistakes.iter().map(move |it| (run, it)));
    let corrections =
        |state: &str| all().filter(|(_, it)| it.corrected && it.state == state).count();
    let shown = all().rev().max_by_key(|(_, it)| (it.corrected, corrections(&it.state)));
    let (mut series, mut caption) = (Vec::new(), "Figure 8. No mistake was taught.".to_owned());
    if let Some((run, mistake)) = shown {
        for (action, behaviour) in Behaviour::ALLOWED.into_iter().enumerate() {
            let values = run.tables.iter().map(|table| table.entry(&mistake.values, action).value);
            let points = values.zip(1..).map(|(value, trial)| (f64::from(trial), value.into()));
            series.push(Series::new(behaviour.name(), points));
        }
        caption = format!(
            "Figure 8. The Q values with seed {} where {}. The five guided trials leave {} on \
             top, which the teacher never means there. After practice it is {}.",
            run.seed,
            mistake.words(),
            mistake.taught,
            mistake.after_practice
        );
    }
    let (x, y) = (Axis::linear("Trial: five guided, then practice"), Axis::linear("Q value"));
    Chart { x, y, series }.lines("figure-8-q-values", &caption)
}

fn evaluations(report: &mut Report, runs: &[Run]) -> anyhow::Result<()> {
    report.section(
        "Before and after practice",
        "The robot runs the best behaviour that it has tried, and learns nothing. Where it has \
         tried none it asks, gets no answer, and stands while the clock runs.",
    );
    let (in_steps, in_reward) = (by_play(runs, steps), by_play(runs, |trial| trial.reward));
    let bars = |plays: &[Compared], y| {
        let parts: [fn(&Compared) -> Estimate; 2] =
            [|it| it.after_imitation, |it| it.after_practice];
        let series = EVALUATIONS.into_iter().zip(parts).map(|(name, part)| {
            Series::new(name, plays.iter().map(|it| ((it.play - 1) as f64, part(it))))
        });
        Chart {
            x: Axis::categories("Play", 1..=PLAYS),
            y: Axis::linear(y),
            series: series.collect(),
        }
    };
    let caption = "Figure 10. The steps of a trial in each play.";
    report.figure(bars(&in_steps, "Steps of a trial").bars("figure-10-steps", caption)?);
    let caption = "Figure 11. The reward of a trial in each play.";
    report.figure(bars(&in_reward, "Reward of a trial").bars("figure-11-rewards", caption)?);

    let phases: [fn(&Run) -> &[TrialResult]; 2] = [|run| &run.before, |run| &run.after];
    let series = EVALUATIONS.into_iter().zip(phases).map(|(name, phase)| {
        let mean = |round| Estimate::mean_count(runs, |run| failures(phase(run), round) as f64);
        Series::new(name, (0..ROUNDS).map(|round| (round as f64, mean(round))))
    });
    let chart =
        Chart { x: rounds(), y: Axis::linear("Failures of five"), series: series.collect() };
    let caption = format!("Figure 12. Trials with no goal within {FAILS_AT} steps, in each round.");
    report.figure(chart.bars("figure-12-failures", &caption)?);

    report.text("The steps of a trial, beside those that the teacher took in the guided one:");
    let rows = in_steps.iter().map(|it| {
        let teacher = Estimate::mean_count(runs, |run| steps(&run.guided[it.play - 1]));
        let means = [teacher, it.after_imitation, it.after_practice, it.change];
        [format!("Play {}", it.play)].into_iter().chain(means.map(|it| it.words(0))).collect()
    });
    report.table(&["", "The teacher", EVALUATIONS[0], EVALUATIONS[1], "Change"], rows);
    Ok(())
}

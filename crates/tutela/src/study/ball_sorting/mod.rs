//! The counts and timelines of Chernova and Veloso's "Teaching Multi-Robot Coordination using
//! Demonstration of Communication and State Sharing".

mod run;
mod timeline_figure;

use serde_json::json;
use tutela_core::task::Scope;
use tutela_worlds::Simulation;
use tutela_worlds::ball_sorting::{BallSorting, Communication};

use self::run::Run;
use super::report::{Axis, Chart, Claim, Figure, Report, Series, Verdict};
use super::{Estimate, Setup};

struct Method {
    communication: Communication,
    key: &'static str,
    name: &'static str,
    /// The paper's lessons for each robot.
    published: Option<usize>,
}

const METHODS: [Method; 3] = {
    use Communication::{Active, Combined, Shared};
    [
        Method { communication: Shared, key: "shared", name: "Shared state", published: Some(8) },
        Method {
            communication: Active,
            key: "active",
            name: "Taught messages",
            published: Some(16),
        },
        Method { communication: Combined, key: "combined", name: "Both", published: None },
    ]
};

/// Runs the study.
pub fn run(setup: &Setup) -> anyhow::Result<Report> {
    let runs = setup.each(&METHODS, async |method, seed| {
        Run::of(method.communication, &setup.plan(seed)).await
    })?;
    let mut report = Report::new(
        "ball-sorting",
        setup,
        "Teaching two robots to work as a team",
        "Two robots sort coloured balls and share the work, as in Chernova and Veloso's “Teaching \
         Multi-Robot Coordination using Demonstration of Communication and State Sharing”. Each \
         has a policy of its own, starts with no lessons, and asks a scripted teacher whenever it \
         is unsure.",
    );
    claims(&mut report, &runs);
    counts(&mut report, &runs);
    report.figure(curves(&runs)?);
    report.section(
        "The first decisions",
        "As in the paper, robot A opens with one ball and robot B with seven. Each box is a \
         decision, with the features that were true. An arrow is news for the teammate.",
    );
    for (at, figure) in [(1, 2), (0, 3)] {
        let Method { communication, key, name, .. } = METHODS[at];
        let world = BallSorting::new(communication, Scope::Own);
        let caption = format!("{name}, after the paper's figure {figure}.");
        let (file, opening) = (format!("timeline-{key}"), &runs[at][0].opening);
        report.figure(timeline_figure::figure(&file, &caption, world.task(), opening)?);
    }
    let by_method =
        METHODS.iter().zip(&runs).map(|(method, runs)| (method.key.into(), json!(runs)));
    report.result("runs", serde_json::Value::Object(by_method.collect()));
    Ok(report)
}

fn claims(report: &mut Report, runs: &[Vec<Run>]) {
    for (method, runs) in METHODS.iter().zip(runs) {
        let Some(each) = method.published else { continue };
        let is_matching = |run: &Run| run.lessons == [each; 2];
        let matching = runs.iter().filter(|run| is_matching(run)).count();
        let lessons = Estimate::median(runs, |run| run.all_lessons() as f64);
        let claim = Claim {
            verdict: Verdict::in_every(runs, is_matching),
            says: format!("{}: {} lessons, {each} for each robot", method.name, 2 * each),
            found: format!("Exactly so in {matching} of {} runs.", runs.len()),
            figures: json!({"lessons": lessons, "published": 2 * each, "matching": matching}),
        };
        report.claim(&format!("{}_lessons", method.key), claim);
    }
    let sum = |part: fn(&Run) -> u64| runs.iter().flatten().map(part).sum::<u64>();
    let (lessons, states) = (sum(|run| run.all_lessons() as u64), sum(|run| run.states as u64));
    let claim = Claim {
        verdict: Verdict::in_every(runs.iter().flatten(), |run| run.all_lessons() == run.states),
        says: "One lesson for each different state is enough".into(),
        found: format!("{lessons} lessons for {states} states, over all runs."),
        figures: json!({"lessons": lessons, "states": states}),
    };
    report.claim("one_lesson_per_state", claim);
    let (fed, sorted, wrong) = (sum(|run| run.fed), sum(|run| run.sorted), sum(|run| run.wrong));
    let claim = Claim {
        verdict: Verdict::in_every(runs.iter().flatten(), |run| {
            run.fed == run.sorted && run.wrong == 0
        }),
        says: "The team sorts every ball, and never acts wrongly".into(),
        found: format!("{sorted} of {fed} balls in the right bin, and {wrong} wrong decisions."),
        figures: json!({"fed": fed, "sorted": sorted, "wrong": wrong}),
    };
    report.claim("every_ball_sorted", claim);
}

fn counts(report: &mut Report, runs: &[Vec<Run>]) {
    report.section(
        "Lessons",
        "With shared state, a robot's teammate hears of an empty ramp by itself. With taught \
         messages, which the paper calls active communication, telling it is one more action to \
         teach. The paper leaves both together to future work: here an empty ramp is shared, and \
         a message reports a full bin. That task has rare states, so a run may end, after 4,200 \
         decisions with no question, before it has met them all.",
    );
    let rows = METHODS.iter().zip(runs).map(|(method, runs)| {
        let words = |figure: fn(&Run) -> f64| Estimate::median(runs, figure).words(0);
        vec![
            method.name.into(),
            words(|run| run.lessons[0] as f64),
            words(|run| run.lessons[1] as f64),
            words(|run| run.all_lessons() as f64),
            method.published.map_or("–".into(), |each| (2 * each).to_string()),
            words(|run| *run.taught_after.last().unwrap_or(&0) as f64),
        ]
    });
    let last = "Decisions before the last lesson";
    report.table(&["Communication", "Robot A", "Robot B", "In all", "Published", last], rows);
}

fn curves(runs: &[Vec<Run>]) -> anyhow::Result<Figure> {
    let series = METHODS.iter().zip(runs).map(|(method, runs)| {
        let points = (0..=32).map(|step| 10_f64.powf(f64::from(step) / 8.0).round()).map(|made| {
            let by_then = |run: &Run| run.taught_after.partition_point(|&at| (at as f64) < made);
            (made, Estimate::median(runs, |run| by_then(run) as f64))
        });
        Series::new(method.name, points)
    });
    let (x, y) = (Axis::log("Decisions of the team"), Axis::linear("Lessons"));
    Chart { x, y, series: series.collect() }
        .lines("lessons", "Questions come early, and stop once every state has been met.")
}

//! The table of Chernova and Veloso's "Interactive Policy Learning through Confidence-Based
//! Autonomy", with Tutela's default learner beside it.

mod claims;
mod methods;
mod run;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

use self::methods::METHODS;
use self::run::{QUIET_STEPS, Run, STRETCH, TEST_EVERY, TEST_STEPS, TestDrive};
use super::report::{Axis, Chart, Figure, Report, Series};
use super::{Estimate, Setup};

/// How one method ended: medians, and what they were taken from.
#[derive(Serialize)]
struct Outcome {
    lessons: f64,
    collision_share: f64,
    unsure_share: f64,
    wrong_share: f64,
    runs: Vec<TestDrive>,
}

impl Outcome {
    fn of(runs: Vec<TestDrive>) -> Self {
        Self {
            lessons: Estimate::median(&runs, |test| test.lessons as f64).value,
            collision_share: Estimate::median(&runs, |test| test.collision_share).value,
            unsure_share: Estimate::median(&runs, |test| test.unsure_share).value,
            wrong_share: Estimate::median(&runs, |test| test.wrong_share).value,
            runs,
        }
    }

    fn row(&self, name: &str, published: String) -> Vec<String> {
        vec![
            name.into(),
            Estimate::median(&self.runs, |test| test.lessons as f64).words(0),
            Estimate::median(&self.runs, |test| 100.0 * test.collision_share).words(2),
            Estimate::median(&self.runs, |test| 100.0 * test.unsure_share).words(0),
            Estimate::median(&self.runs, |test| 100.0 * test.wrong_share).words(1),
            published,
        ]
    }
}

/// Runs the study.
pub fn run(setup: &Setup) -> anyhow::Result<Report> {
    let runs =
        setup.each(&METHODS, async |method, seed| Run::run(method, &setup.plan(seed)).await)?;
    let ends = runs.iter().map(|runs| runs.iter().filter_map(|it| it.last().copied()).collect());
    let mut methods: IndexMap<_, _> =
        METHODS.iter().map(|method| method.key).zip(ends.map(Outcome::of)).collect();
    methods
        .insert("teacher", Outcome::of(setup.seeds.clone().map(TestDrive::of_teacher).collect()));
    methods
        .insert("untaught", Outcome::of(setup.seeds.clone().map(TestDrive::of_untaught).collect()));

    let mut report = Report::new(
        "driving",
        setup,
        "Who should pick the lessons?",
        "A fast car learns to weave through slower traffic, as in Chernova and Veloso's \
         “Interactive Policy Learning through Confidence-Based Autonomy”. Their five methods of picking \
         lessons for a Gaussian mixture are repeated with a scripted teacher in place of a \
         person, beside Tutela's default learner.",
    );
    let tests = METHODS.iter().map(|method| method.key).zip(&runs).collect();
    claims::add(&mut report, &tests, &methods["untaught"].runs);
    results(&mut report, &methods);
    report.figure(curves(&runs)?);
    describe(&mut report);
    report.result("methods", json!(methods));
    Ok(report)
}

fn results(report: &mut Report, methods: &IndexMap<&str, Outcome>) {
    let text = format!(
        "Each policy drives {} time steps in traffic that it has not met, with nobody to ask. \
         Where it is unsure, it takes its best guess. A robot that stays on a shoulder never collides, \
         so the table also counts as wrong the decisions that are not the teacher's.",
        indicatif::HumanCount(TEST_STEPS)
    );
    report.section("Collisions in fresh traffic", &text);
    let rows = METHODS.iter().map(|method| {
        let published =
            method.published.map(|it| format!("{:.1}% after {}", 100.0 * it, method.most_lessons));
        methods[method.key].row(method.name, published.unwrap_or("–".into()))
    });
    let teacher = methods["teacher"].row("The scripted teacher itself", "–".into());
    let untaught = methods["untaught"].row("Never steering", "–".into());
    let headings = ["Method", "Lessons", "In collision, %", "Unsure, %", "Wrong, %", "Published"];
    report.table(&headings, rows.chain([teacher, untaught]));
}

fn curves(runs: &[Vec<Vec<TestDrive>>]) -> anyhow::Result<Figure> {
    let series = METHODS.iter().zip(runs).map(|(method, runs)| {
        let tests = runs.iter().map(Vec::len).max().unwrap_or(0);
        let points = (0..tests).map(|at| {
            // A run that ended early stays at its last test.
            let tests: Vec<_> = runs.iter().filter_map(|it| it.get(at).or(it.last())).collect();
            let lessons = Estimate::median(&tests, |test| test.lessons as f64).value;
            (lessons, Estimate::median(&tests, |test| 100.0 * test.collision_share))
        });
        Series::new(method.name, points)
    });
    let (x, y) = (Axis::linear("Lessons"), Axis::linear("Time steps in collision, %"));
    let caption = format!("The same test drive after each {TEST_EVERY} lessons.");
    Chart { x, y, series: series.collect() }.lines("collisions", &caption)
}

fn describe(report: &mut Report) {
    let text = format!(
        "The paper's five methods start from 300 decisions that the teacher drives. Each gets at \
         most the lessons that the paper gives for it, and ends sooner if none is needed for {} \
         time steps. The default learner starts with nothing, and gets questions, checks and \
         corrections, 350 at most.",
        indicatif::HumanCount(QUIET_STEPS)
    );
    report.section("Method", &text);
    report.text(&format!(
        "Where the teacher picks, it takes the wheel for {STRETCH} decisions at each mistake. A \
         correction teaches the state in which the wrong choice was made, after the robot has \
         acted on it. The single threshold is a confidence of 0.95. A scripted teacher sees every \
         mistake and never makes one, and this road is not the paper's, so compare the order of \
         the methods rather than their figures."
    ));
}

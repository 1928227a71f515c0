//! What one teacher's time buys as a fleet grows.

mod run;
mod teaching;

use indicatif::HumanCount;
use serde_json::json;
use tutela_core::task::Scope;
use tutela_worlds::ball_sorting::{BallSorting, Communication};
use tutela_worlds::driving::Roads;

use self::run::{ANSWER_MS, Method, RUN_MS, Run};
use self::teaching::Teaching;
use super::report::{Axis, Chart, Claim, Report, Series, Verdict};
use super::{Estimate, Setup};

const BALL_SORTING: &str = "ball-sorting";
const DRIVING: &str = "driving";
const METHODS: [(Method, &str); 3] = [
    (Method::Queue, "Tutela's queue"),
    (Method::FirstCome, "First come, first served"),
    (Method::OwnPolicy, "A policy for each robot"),
];

/// The runs of each world, fleet size and method.
struct Grid {
    sizes: Vec<usize>,
    cells: Vec<(&'static str, usize, Method)>,
    runs: Vec<Vec<Run>>,
}

impl Grid {
    /// The runs at each size.
    fn runs(&self, world: &str, method: Method) -> Vec<&[Run]> {
        let cells = self.cells.iter().zip(&self.runs);
        let cells = cells.filter(|(cell, _)| (cell.0, cell.2) == (world, method));
        cells.map(|(_, runs)| &runs[..]).collect()
    }

    /// One figure at each size.
    fn along(&self, world: &str, method: Method, figure: fn(&Run) -> f64) -> Vec<Estimate> {
        self.runs(world, method).iter().map(|runs| Estimate::median(runs, figure)).collect()
    }
}

fn lessons(run: &Run) -> f64 {
    run.lessons as f64
}

fn waiting_percent(run: &Run) -> f64 {
    100.0 * run.waiting_share
}

/// Runs the study with 2 robots, and each power of ten up to `most_robots`, which is 10 or more.
/// No way of teaching gets more than `most_minutes`.
pub fn run(setup: &Setup, most_robots: usize, most_minutes: usize) -> anyhow::Result<Report> {
    let tens = (1..=most_robots.ilog10()).map(|power| 10_usize.pow(power));
    let (sizes, mut cells) = ([2].into_iter().chain(tens).collect::<Vec<_>>(), Vec::new());
    for world in [BALL_SORTING, DRIVING] {
        for &robots in &sizes {
            cells.extend(METHODS.map(|(method, _)| (world, robots, method)));
        }
    }
    let runs = setup.each(&cells, async |&(world, robots, method), seed| {
        if world == DRIVING {
            return Run::of(Roads::default(), robots, method, setup.plan(seed)).await;
        }
        let world = BallSorting::new(Communication::Shared, Scope::Role);
        Run::of(world, robots, method, setup.plan(seed)).await
    })?;
    let teaching = Teaching::run(setup, &sizes[1..], most_minutes)?;
    let grid = Grid { sizes, cells, runs };

    let lead = format!(
        "A fleet starts with no lessons. For {} minutes, one scripted teacher answers it, and \
         takes {} seconds over each answer. A robot that is unsure waits. Tutela pools a role's \
         lessons and puts first the question that helps most robots. It is compared with taking \
         the oldest question first, and with teaching each robot by itself, as Chernova and \
         Veloso did.",
        RUN_MS / 60_000,
        ANSWER_MS / 1000
    );
    let mut report = Report::new("fleet", setup, "One teacher, a growing fleet", &lead);
    claims(&mut report, &grid);
    report.section(
        "Ball sorting",
        "Teams of two meet 16 different states in all, so a pooled policy can be finished.",
    );
    section(&mut report, &grid, BALL_SORTING)?;
    report.section(
        "Driving",
        "The state is continuous, so nearly every waiting robot has a question of its own, and a \
         lesson frees only those in similar states. Checks count among the lessons.",
    );
    section(&mut report, &grid, DRIVING)?;
    teaching.report(&mut report)?;
    let cells = grid.cells.iter().zip(&grid.runs).map(|((world, robots, method), runs)| {
        let waiting_share = Estimate::median(runs, |run| run.waiting_share);
        json!({"world": world, "robots": robots, "method": method, "runs": runs,
               "lessons": Estimate::median(runs, lessons), "waiting_share": waiting_share})
    });
    report.result("fleets", cells.collect());
    Ok(report)
}

fn claims(report: &mut Report, grid: &Grid) {
    let last = grid.sizes.len() - 1;
    let (robots, taught) = (grid.sizes[last], grid.along(BALL_SORTING, Method::Queue, lessons));
    let (most, medians) = (HumanCount(robots as u64), taught.iter().map(|it| it.value));
    let claim = Claim {
        verdict: Verdict::in_every(
            grid.runs(BALL_SORTING, Method::Queue).into_iter().flatten(),
            |run| run.lessons <= 16,
        ),
        says: "Ball sorting takes at most 16 lessons, whatever the fleet's size".into(),
        found: format!("{} for 2 robots, and {} for {most}.", taught[0].value, taught[last].value),
        figures: json!({"robots": grid.sizes, "lessons": medians.collect::<Vec<_>>()}),
    };
    report.claim("lessons_do_not_grow", claim);
    for (world, title) in [(BALL_SORTING, "Ball sorting"), (DRIVING, "Driving")] {
        for (name, other, than) in [
            ("pooling_helps", Method::OwnPolicy, "with a policy for each robot"),
            ("queue_helps", Method::FirstCome, "with first come, first served"),
        ] {
            let [ours, theirs] =
                [Method::Queue, other].map(|method| grid.runs(world, method)[last]);
            let change = Estimate::difference(ours, theirs, waiting_percent);
            let percent = |runs| Estimate::median(runs, waiting_percent).words(1);
            let share = |runs| Estimate::median(runs, |run: &Run| run.waiting_share);
            let claim = Claim {
                verdict: Verdict::below(change, 0.0),
                says: format!("{title}: {most} robots wait less than {than}"),
                found: format!(
                    "{}% of their time, against {}%: a difference of {} points.",
                    percent(ours),
                    percent(theirs),
                    change.words(1)
                ),
                figures: json!({"robots": robots, "waiting_share": share(ours),
                                "against": share(theirs), "change_percent": change}),
            };
            report.claim(&format!("{name}_{}", world.replace('-', "_")), claim);
        }
    }
}

fn section(report: &mut Report, grid: &Grid, world: &str) -> anyhow::Result<()> {
    let waiting = METHODS.map(|(method, _)| grid.along(world, method, waiting_percent));
    let taught = METHODS.map(|(method, _)| grid.along(world, method, lessons));
    let series = METHODS.iter().zip(&waiting).map(|((_, name), estimates)| {
        Series::new(name, grid.sizes.iter().map(|&it| it as f64).zip(estimates.iter().copied()))
    });
    let (x, y) = (Axis::log("Robots"), Axis::linear("Time spent waiting, %"));
    let chart = Chart { x, y, series: series.collect() };
    report.figure(chart.lines(&format!("waiting-{world}"), "Robot time lost to waiting.")?);
    let rows = grid.sizes.iter().enumerate().map(|(at, &robots)| {
        let waiting = waiting.iter().map(|estimates| estimates[at].words(1));
        let taught = taught.iter().map(|estimates| estimates[at].words(0));
        [HumanCount(robots as u64).to_string()].into_iter().chain(waiting).chain(taught).collect()
    });
    let headings = [
        "Robots",
        "Waiting, %: queue",
        "first come",
        "own policy",
        "Lessons: queue",
        "first come",
        "own policy",
    ];
    report.table(&headings, rows);
    Ok(())
}

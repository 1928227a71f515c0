//! Waiting and errors against a teacher's minutes, for each way of teaching a driving fleet.

mod claims;
mod person;
mod run;
mod teacher;

use indicatif::HumanCount;
use serde_json::json;

use self::person::{MARGIN_M, SLIPS};
use self::run::{ENDED_BELOW, Minute, Run};
use self::teacher::{MINUTES_BEFORE_GUESSING, RULE_MS, Way};
use super::run::ANSWER_MS;
use crate::sim::Plan;
use crate::study::report::{Axis, Chart, Report, Series};
use crate::study::{Estimate, Setup};

/// These are tried at every size.
const WAYS: [Way; 4] = [Way::OneAction, Way::Either, Way::CloseCalls, Way::Rules];
/// Up to this size a fleet runs with every seed. A larger one costs too much, and has only the first.
const REFERENCE_SIZE: usize = 1000;
/// The minutes that hold 200 answers, and 400.
const EARLY: usize = 10;
const LATE: usize = 20;

/// One way of teaching one size of fleet, with a run for each seed.
struct Cell {
    way: Way,
    robots: usize,
    runs: Vec<Run>,
}

pub(super) struct Teaching {
    sizes: Vec<usize>,
    /// The size at which ways are compared.
    reference: usize,
    cells: Vec<Cell>,
    teachers_collision_share: f64,
}

impl Teaching {
    /// Teaches fleets of these `sizes`, which rise, each for at most `most_minutes`.
    pub fn run(setup: &Setup, sizes: &[usize], most_minutes: usize) -> anyhow::Result<Self> {
        let largest = sizes[sizes.len() - 1];
        let reference = largest.min(REFERENCE_SIZE);
        let mut cells = vec![(Way::FirstCome, reference), (Way::EitherWithSlips, reference)];
        cells.extend(sizes.iter().flat_map(|&robots| WAYS.map(|way| (way, robots))));
        // The longest runs start first, so that the cores finish together.
        cells.reverse();
        let runs = setup.each(&cells, async |&(way, robots), seed| {
            if robots > REFERENCE_SIZE && seed != setup.seeds.start {
                return Ok(None);
            }
            let minutes = match way {
                Way::FirstCome => EARLY,
                Way::OneAction | Way::EitherWithSlips => LATE,
                _ => most_minutes,
            };
            let plan = Plan { worlds: robots, ..setup.plan(seed) };
            Run::of(way, minutes.min(most_minutes), plan).await.map(Some)
        })?;
        let cell = |((way, robots), runs): (_, Vec<Option<Run>>)| Cell {
            way,
            robots,
            runs: runs.into_iter().flatten().collect(),
        };
        Ok(Self {
            sizes: sizes.into(),
            reference,
            cells: cells.into_iter().zip(runs).rev().map(cell).collect(),
            teachers_collision_share: run::teachers_collision_share(largest, setup.seeds.start),
        })
    }

    fn runs(&self, way: Way, robots: usize) -> &[Run] {
        let cell = self.cells.iter().find(|cell| cell.way == way && cell.robots == robots);
        cell.map_or(&[], |cell| &cell.runs)
    }

    /// Adds the claims, a section and the results.
    pub fn report(&self, report: &mut Report) -> anyhow::Result<()> {
        claims::add(report, self);
        let text = format!(
            "Here the scripted driving teacher has a person's habits. It takes {} seconds over an \
             answer and {} over a rule, and sees each distance up to {MARGIN_M} m off. It names \
             one action, or either of those that are right within that margin, or also lets close \
             calls go ahead after {MINUTES_BEFORE_GUESSING} minutes, or writes its rules down \
             exactly. Only where it says so does it slip, in {}% of its answers. A run ends after \
             a minute in which robots wait under {}% of the time, and its last figures then stand. \
             Unsure and wrong decisions are counted on the teacher's own drive. Fleets of over {} \
             run with one seed.",
            ANSWER_MS / 1000,
            RULE_MS / 1000,
            100.0 * SLIPS,
            100.0 * ENDED_BELOW,
            HumanCount(REFERENCE_SIZE as u64),
        );
        report.section("Ways of teaching", &text);
        self.table(report);
        for &robots in &self.sizes {
            self.chart(report, robots, "waiting", "Time spent waiting", |one| one.waiting_share)?;
            self.chart(report, robots, "wrong", "Wrong decisions", |one| one.wrong_share)?;
        }
        let cells = self.cells.iter();
        let cells =
            cells.map(|cell| json!({"way": cell.way, "robots": cell.robots, "runs": cell.runs}));
        report.result("teaching", cells.collect());
        Ok(())
    }

    fn table(&self, report: &mut Report) {
        let mut cells = Vec::from_iter(&self.cells);
        cells.sort_by_key(|cell| (cell.way as u8, cell.robots));
        let rows = cells.into_iter().map(|Cell { way, robots, runs }| {
            let at_end = |figure| percent(runs, usize::MAX, figure).words(2);
            vec![
                way.title().into(),
                HumanCount(*robots as u64).to_string(),
                percent(runs, EARLY, |minute| minute.unsure_share).words(1),
                Estimate::median(runs, |run| run.minutes.len() as f64).words(0),
                at_end(|minute| minute.waiting_share),
                at_end(|minute| minute.wrong_share),
                at_end(|minute| minute.collision_share),
            ]
        });
        let early = format!("Unsure after {EARLY} minutes, %");
        let headings = [
            "Way",
            "Robots",
            &early,
            "Minutes in all",
            "In the last: waiting, %",
            "wrong, %",
            "in collision, %",
        ];
        report.table(&headings, rows);
    }

    fn chart(
        &self,
        report: &mut Report,
        robots: usize,
        name: &str,
        title: &str,
        figure: fn(Minute) -> f64,
    ) -> anyhow::Result<()> {
        let series = WAYS.map(|way| {
            let runs = self.runs(way, robots);
            let longest = runs.iter().map(|run| run.minutes.len()).max().unwrap_or(0);
            let point = |minute| (minute as f64, percent(runs, minute, figure));
            Series::new(way.title(), (1..=longest).map(point))
        });
        let chart = Chart {
            x: Axis::linear("The teacher's minutes"),
            y: Axis::linear(&format!("{title}, %")),
            series: series.into(),
        };
        let caption = format!("{title}, with {} robots.", HumanCount(robots as u64));
        report.figure(chart.lines(&format!("teaching-{name}-{robots}"), &caption)?);
        Ok(())
    }
}

/// The median of one share in one minute.
fn percent(runs: &[Run], minute: usize, share: fn(Minute) -> f64) -> Estimate {
    Estimate::median(runs, |run| 100.0 * share(run.at(minute)))
}

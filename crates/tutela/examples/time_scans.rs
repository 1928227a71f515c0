//! How the time to fit grows with the lessons, for the rovers' scans.

use std::time::Instant;

use tutela_core::log::{Change, Entry, LogState, Plan};
use tutela_core::task::{RoleId, Task};
use tutela_core::{ActionSet, EntryId, Lesson, PolicyKey, Revision, Situation};
use tutela_worlds::rovers::Yards;
use tutela_worlds::{Simulation, World};
use uuid::Uuid;

const POLICY: PolicyKey = PolicyKey { role: RoleId(0), owner: None };
const REPEATS: usize = 3;

/// Every decision of some rovers that the script drives.
fn lessons(yards: &Yards, count: usize) -> anyhow::Result<Vec<Lesson>> {
    let mut yard = yards.world(0, 1).map_err(anyhow::Error::from_boxed)?;
    let mut lessons = Vec::new();
    while lessons.len() < count {
        for rover in 0..yards.robots_per_world() {
            let Some(seen) = yard.observe(rover) else { continue };
            let barred = ActionSet::default();
            let situation = Situation { policy: POLICY, state: seen.observed, barred };
            let action = yards.answer(&situation).map_err(anyhow::Error::from_boxed)?;
            lessons.push(situation.lesson(yards.task(), action));
            yard.act(rover, action);
        }
        yard.tick().map_err(anyhow::Error::from_boxed)?;
    }
    Ok(lessons)
}

fn entry(revision: u64, change: Change) -> Entry {
    let mark = EntryId { revision: Revision(revision), stamp: 0 };
    Entry { mark, teacher: "script".into(), at: Default::default(), change }
}

/// The seconds of the quickest of a few whole fits.
fn seconds(task: &Task, lessons: &[Lesson]) -> anyhow::Result<f64> {
    let mut log = LogState::read([&entry(0, Change::Task(task.source.clone()))])?;
    for (id, lesson) in (1..).zip(lessons) {
        if let Plan::Write(change) = log.plan_teach(Uuid::from_u128(id), lesson)? {
            log.apply(&entry(log.head().revision.0 + 1, change))?;
        }
    }
    let fits = (0..REPEATS).filter_map(|_| log.fit(&POLICY)).map(|fit| {
        let started = Instant::now();
        let _fitted = fit.run().prepared();
        started.elapsed().as_secs_f64()
    });
    Ok(fits.fold(f64::INFINITY, f64::min))
}

fn main() -> anyhow::Result<()> {
    let few = std::env::args().nth(1).map_or(Ok(2000), |count| count.parse())?;
    let yards = Yards::default();
    let lessons = lessons(&yards, 10 * few)?;
    let (short, long) = (seconds(yards.task(), &lessons[..few])?, seconds(yards.task(), &lessons)?);
    println!("| Fitting scans of rovers | Seconds | Relative |\n|---|---|---|");
    println!("| {few} lessons | {short:.2} | 1 |");
    println!("| {} lessons | {long:.2} | {:.1} |", 10 * few, long / short);
    Ok(())
}

//! One page of the list of trials.

use std::collections::{HashMap, HashSet};

use tutela_core::Name;
use tutela_core::practice::{Ending, PracticeLog, QSnapshot, Stage, Trial};
use tutela_core::task::{Role, Task};
use tutela_runtime::store::trials::TableReader;
use uuid::Uuid;

use super::trial_file::{Range, Recorded, TrialFile};
use super::trials::Trials;
use crate::Error;
use crate::views::{Order, TrialList, TrialQuery, TrialStanding, TrialView};

const USUAL_LIMIT: usize = 1000;
const MAX_LIMIT: usize = 10_000;
/// The room for the tables of one page, by their weight.
const MOST_BYTES: usize = 2 << 20;

/// Takes the file for one part at a time, so recording goes on. Call it where it may block.
pub(super) fn list(
    trials: &Trials,
    task: &Task,
    practice_log: &PracticeLog,
    query: TrialQuery,
) -> Result<TrialList, Error> {
    let TrialQuery { robot, role, stage, after, before, limit, order, undone, all, q } = query;
    role.as_deref().map(|role| task.role_named(role)).transpose()?;
    let stage = stage.map(|word| word.parse()).transpose()?;
    let newest_first = order == Some(Order::Newest);
    let range = Range { robot, role, stage, after, before, newest_first };
    let limit = limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
    let is_undone = |trial: &Trial| practice_log.undone_at(trial.id).is_some();

    let mut page = Vec::new();
    trials.lock(|file| {
        file.each(&range, |recorded| {
            let is_hidden = (is_undone(&recorded.trial) && undone != Some(true))
                || recorded.trial.ending == Ending::Interrupted;
            page.extend((all == Some(true) || !is_hidden).then_some(recorded));
            page.len() <= limit
        })
    })?;
    let found = page.len();
    page.truncate(limit);
    let mut tables = HashMap::new();
    if q != Some(false) {
        page.truncate(trials.lock(|file| count_fitting(file, &page))?);
        let mut numbers = Vec::from_iter(page.iter().map(|recorded| recorded.number));
        numbers.sort_unstable();
        let mut reader = TableReader::default();
        for number in numbers {
            if let Some(rows) = trials.lock(|file| file.rows(&mut reader, number))? {
                tables.insert(number, rows);
            }
        }
    }

    let mut rollbacks = Rollbacks { trials, practice_log, present: HashMap::new() };
    let mut list = TrialList { more: found > page.len(), trials: Vec::new() };
    for recorded in page {
        let trial = &recorded.trial;
        let role = task.role_named(&trial.table.role).ok();
        let rolled_back = role.map_or(Ok(false), |role| rollbacks.leave_out(role, trial))?;
        let standing = TrialStanding { undone: is_undone(trial), rolled_back };
        let table =
            tables.remove(&recorded.number).map(|rows| QSnapshot { rows, ..trial.table.history() });
        let rows = table.filter(|table| !table.is_left_out()).map(|table| table.rows);
        list.trials.push(TrialView::new(recorded, role, standing, rows));
    }
    Ok(list)
}

/// How many of the first trials there is room for with their tables. There is always room for one.
fn count_fitting(file: &mut TrialFile, page: &[Recorded]) -> Result<usize, Error> {
    let mut bytes = 0;
    for (count, recorded) in page.iter().enumerate() {
        bytes += file.weight(recorded.number)?;
        if bytes > MOST_BYTES {
            return Ok(count.max(1));
        }
    }
    Ok(page.len())
}

/// Finds the trials that robots' present tables have left out, after a rollback or a crash.
struct Rollbacks<'a> {
    trials: &'a Trials,
    practice_log: &'a PracticeLog,
    /// For the robots so far. There is none for a robot whose table leaves nothing out.
    present: HashMap<Name, Option<PresentTable>>,
}

struct PresentTable {
    practice: HashSet<Uuid>,
    lacks: Vec<Uuid>,
}

impl Rollbacks<'_> {
    fn leave_out(
        &mut self,
        role: &Role,
        Trial { id, robot, stage, .. }: &Trial,
    ) -> Result<bool, Error> {
        if *stage == Stage::Perform {
            return Ok(false);
        }
        if !self.present.contains_key(robot) {
            let present = self.read(role, robot)?;
            self.present.insert(robot.clone(), present);
        }
        let Some(PresentTable { practice, lacks }) = &self.present[robot] else { return Ok(false) };
        Ok(if *stage == Stage::Practise { !practice.contains(id) } else { lacks.contains(id) })
    }

    fn read(&self, role: &Role, robot: &str) -> Result<Option<PresentTable>, Error> {
        let Self { trials, practice_log, .. } = self;
        if !practice_log.was_rolled_back(role, robot)
            && trials.lock(|file| file.is_unbranched(robot))?
        {
            return Ok(None);
        }
        let own = trials.lock(|file| file.table(robot))?;
        let Some(table) = practice_log.base(role, robot, own.as_ref()) else { return Ok(None) };
        let practice = trials.lineage(robot, table)?.ids().collect();
        Ok(Some(PresentTable { practice, lacks: table.lacks.clone() }))
    }
}

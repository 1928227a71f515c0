//! Keeps the fleet's results up to date with the recorded trials, whenever someone asks for them.

use std::sync::Arc;

use tokio::sync::Mutex;
use tutela_core::practice::PracticeLog;
use tutela_core::practice::results::{FleetResults, TrialResult};
use tutela_core::task::Task;

use super::trial_file::{Range, Recorded};
use super::trials::{Trials, q_role};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::views::{ResultsQuery, ResultsView};

/// How many trials are read at a time, while recording waits for the file.
const BATCH: usize = 1000;
/// How many batches one request reads. Only after a start, or a long time unasked, are there more.
const MOST_BATCHES: usize = 20;

pub struct ResultsReader {
    trials: Trials,
    gateway: GatewayHandle,
    counted: Mutex<Option<Counted>>,
}

/// The results under one task, and how far into the file they go.
struct Counted {
    task: Arc<Task>,
    results: FleetResults,
    upto: i64,
}

impl ResultsReader {
    pub fn new(trials: Trials, gateway: GatewayHandle) -> Self {
        Self { trials, gateway, counted: Mutex::default() }
    }

    pub async fn read(&self, query: &ResultsQuery) -> Result<ResultsView, Error> {
        let mut counted = self.counted.lock().await;
        let (task, practice_log, _) = self.gateway.practice_log().await?;
        let role = q_role(&task, query.role.as_deref())?;
        counted.take_if(|counted| !Arc::ptr_eq(&counted.task, &task));
        let counted = counted.get_or_insert_with(|| Counted::new(task.clone()));
        counted.follow_undos(&self.trials, &practice_log).await?;
        let complete = counted.catch_up(&self.trials).await?;
        Ok(ResultsView::new(role, counted.results.role(role.id), query, complete))
    }
}

impl Counted {
    fn new(task: Arc<Task>) -> Self {
        Self { results: FleetResults::new(&task), task, upto: 0 }
    }

    async fn follow_undos(&mut self, trials: &Trials, log: &PracticeLog) -> Result<(), Error> {
        self.results.redo(|id| log.undone_at(id).is_none());
        for id in Vec::from_iter(log.undone().filter(|id| !self.results.is_undone(*id))) {
            let recorded = trials.with_file(move |file| file.get(id)).await?;
            self.results.undo(id, recorded.and_then(|recorded| result_of(recorded, &self.task)));
        }
        Ok(())
    }

    /// Counts some of the trials that are new, and says whether those were all.
    async fn catch_up(&mut self, trials: &Trials) -> Result<bool, Error> {
        for _ in 0..MOST_BATCHES {
            let task = self.task.clone();
            let range = Range { after: Some(self.upto), ..Range::default() };
            let batch = trials.with_file(move |file| {
                let mut batch = Vec::new();
                file.each(&range, |recorded| {
                    batch.push((recorded.number, result_of(recorded, &task)));
                    batch.len() < BATCH
                })?;
                Ok(batch)
            });
            let batch = batch.await?;
            let is_last = batch.len() < BATCH;
            for (number, result) in batch {
                self.upto = number;
                result.into_iter().for_each(|result| self.results.add(result));
            }
            if is_last {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn result_of(Recorded { number, at, trial, .. }: Recorded, task: &Task) -> Option<TrialResult> {
    TrialResult::new(number, at, &trial, task)
}

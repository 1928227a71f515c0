//! Keeps the score of shadow mode up to date, away from the gateway's thread.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tutela_core::PolicyKey;
use tutela_core::log::LogState;
use tutela_core::shadow::{Comparison, Sighting};
use tutela_core::task::{RoleId, Task};

use super::ShadowFile;
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::gateway::messages::{ClearShadow, Comparisons, TakeComparisons};
use crate::lesson_reader::LessonReader;

/// How often it looks for new sightings or a new policy.
const POLL: Duration = Duration::from_millis(500);
/// A scoring is followed by a rest this many times as long, so a large policy has few of them.
const REST: u32 = 9;

#[derive(Clone)]
pub struct Scorer {
    gateway: GatewayHandle,
    lessons: Arc<LessonReader>,
    /// Held during a scoring, so that an older one never overwrites a newer.
    file: Arc<Mutex<ShadowFile>>,
}

impl Scorer {
    pub fn new(gateway: GatewayHandle, lessons: Arc<LessonReader>, file: ShadowFile) -> Self {
        Self { gateway, lessons, file: Arc::new(Mutex::new(file)) }
    }

    pub async fn keep_scoring(self) {
        let mut scored = None;
        let version = || {
            self.gateway.read(|gateway, _| (gateway.sightings().changes(), gateway.log().head()))
        };
        while let Ok(version) = version().await {
            let started = Instant::now();
            if scored.replace(version) != Some(version) && self.score().await.is_err() {
                return;
            }
            tokio::time::sleep(POLL.max(started.elapsed() * REST)).await;
        }
    }

    /// Compares every sighting with the policy as it is now, and brings the status up to date.
    /// The sightings are stored first, so that a score which was shown outlives a crash.
    pub async fn score(&self) -> Result<(Comparisons, Arc<Task>), Error> {
        let mut file = self.file.lock().await;
        let (slots, task) = self.sightings().await?;
        file.save(&slots, &task).await;
        let mut by_policy = BTreeMap::<PolicyKey, Vec<_>>::new();
        for sighting in slots.into_values() {
            by_policy.entry(sighting.situation.policy.clone()).or_default().push(sighting);
        }
        let mut by_role = BTreeMap::<RoleId, Comparison>::new();
        for (policy, sightings) in by_policy {
            let of_role = by_role.entry(policy.role).or_default();
            let compare = |log: &LogState| Comparison::of(sightings, log);
            let compared = self.lessons.with_fitted(policy, compare).await?;
            of_role.extend(self.gateway.read_log(|log| compared.with_confirmations(log)).await?);
        }
        let comparisons = Arc::new(by_role);
        self.gateway.ask(TakeComparisons(comparisons.clone())).await?;
        Ok((comparisons, task))
    }

    /// Forgets every sighting, and says whether that is stored.
    pub async fn clear(&self) -> Result<bool, Error> {
        let mut file = self.file.lock().await;
        self.gateway.ask(ClearShadow).await?;
        Ok(file.save(&BTreeMap::new(), &*self.gateway.task().await?).await)
    }

    /// Stores the latest sightings, and closes the file.
    pub async fn close(&self) {
        let mut file = self.file.lock().await;
        if let Ok((slots, task)) = self.sightings().await {
            file.save(&slots, &task).await;
        }
        file.close().await;
    }

    async fn sightings(&self) -> Result<(BTreeMap<usize, Arc<Sighting>>, Arc<Task>), Error> {
        self.gateway
            .read(|gateway, _| (gateway.sightings().slots(), gateway.log().task().clone()))
            .await
    }
}

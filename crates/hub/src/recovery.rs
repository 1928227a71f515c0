//! Entries that agents hold and the hub lacks: telling the owner, and carrying out the choice.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tutela_core::log::{Choice, Entry};
use tutela_core::recovery::{EntryCounts, Fetched, RecoveryError};
use tutela_core::{Name, Revision};
use utoipa::ToSchema;

use crate::error::aside;
use crate::writing::{LESSONS_PER_TURN, new_stamp};
use crate::{Error, Hub, OWNER};

/// How often a transfer is looked at.
const POLL: Duration = Duration::from_millis(20);
/// New gaps are logged at most this often, so that no agent can flood the log.
const WARN_EVERY: Duration = Duration::from_secs(1);

/// What the owner's choice did.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Recovered {
    /// The choice.
    pub choice: Choice,
    /// The revision from which it holds.
    pub revision: Revision,
    /// What was taken back or discarded.
    #[serde(flatten)]
    pub counts: EntryCounts,
}

impl From<RecoveryError> for Error {
    fn from(error: RecoveryError) -> Self {
        match error {
            RecoveryError::NoGap(_) => Self::NotFound(error.to_string()),
            RecoveryError::Gone | RecoveryError::NoHolder | RecoveryError::Superseded => {
                Self::NotNow(error.to_string())
            }
            _ => Self::Invalid(error.to_string()),
        }
    }
}

impl Hub {
    /// Takes back or discards the missing entries with this id, all or none.
    pub async fn recover(&self, gap: String, choice: Choice) -> Result<Recovered, Error> {
        // Before the write's turn, so that a slow agent holds up no teacher.
        let fetched = self.fetch_missing(gap, choice).await?;
        let counts = fetched.counts;
        let hub = self.clone();
        let revision = self.in_turn(async move { hub.settle(fetched).await }).await?;
        let verb = if choice == Choice::TakeBack { "taken back" } else { "discarded" };
        tracing::info!("the owner has {verb} {counts}");
        self.share_revocations().await?;
        Ok(Recovered { choice, revision, counts })
    }

    async fn fetch_missing(&self, gap: String, choice: Choice) -> Result<Fetched, Error> {
        let started = self.with(move |gateway| gateway.rules.choose(&gap, choice, gateway.now()));
        let transfer = started.await??;
        loop {
            match self.with(move |gateway| gateway.rules.take_fetched(transfer)).await? {
                Some(fetched) => return Ok(fetched?),
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    async fn settle(&self, fetched: Fetched) -> Result<Revision, Error> {
        let head = self.with(|gateway| gateway.rules.log().head().revision).await?;
        self.expect_write_of(head.0.saturating_add(fetched.counts.entries) as usize);
        let log = self.whole_log().await?;
        let at = jiff::Timestamp::now();
        let drafts = aside(move || fetched.plan(&log, &Name::from(OWNER), at)).await??;
        let entries =
            self.with(move |gateway| gateway.rules.marked(drafts, OWNER.into(), at, new_stamp));
        self.commit(Box::new(entries.await?), |_| {}).await
    }

    /// The gateway serves hosts between one stretch and the next.
    async fn whole_log(&self) -> Result<Vec<Entry>, Error> {
        let mut log = Vec::new();
        loop {
            let from = Revision(log.len() as u64);
            let stretch =
                self.with(move |gateway| gateway.rules.read_log(from, LESSONS_PER_TURN)).await?;
            if stretch.is_empty() {
                return Ok(log);
            }
            log.extend(stretch);
        }
    }

    pub(crate) async fn keep_warning_of_gaps(self) {
        let mut known = Vec::new();
        while let Ok(gaps) = self.with(|gateway| gateway.rules.gaps()).await {
            for gap in gaps.iter().filter(|gap| !known.contains(&gap.id)) {
                let effect = match gap.stops_robots {
                    true => "Robots that lack this wait",
                    false => "Its robots learn nothing here",
                };
                tracing::warn!(
                    "this hub lacks {}. {effect} until you choose, on the dashboard or with \
                     `tutela recover`",
                    gap.describe()
                );
            }
            known = gaps.into_iter().map(|gap| gap.id).collect();
            tokio::time::sleep(WARN_EVERY).await;
        }
    }
}

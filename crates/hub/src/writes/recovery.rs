//! Entries that agents hold and the hub lacks: telling the owner, and carrying out the choice.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tutela_core::log::Choice;
use tutela_core::recovery::{EntryCounts, Fetched, RecoveryError};
use tutela_core::{Moment, Revision};
use utoipa::ToSchema;

use crate::gateway::{GatewayHandle, Request, TeacherGateway};
use crate::write::{LESSONS_PER_PART, Planned, Turn, Write};
use crate::{Error, OWNER};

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

/// Starts to fetch a gap's entries, and gives a number for the transfer.
struct StartFetch(String, Choice);

impl Request for StartFetch {
    type Reply = Result<u64, RecoveryError>;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        actor.gateway.fetch_missing(&self.0, self.1, now)
    }
}

/// Takes the result of the transfer with this number, once it is over.
struct TakeFetched(u64);

impl Request for TakeFetched {
    type Reply = Option<Result<Fetched, RecoveryError>>;

    fn handle(self, actor: &mut TeacherGateway, _: Moment) -> Self::Reply {
        actor.gateway.take_fetched(self.0)
    }
}

/// Fetches the entries of a gap. It comes before the write, so a slow agent holds up no teacher.
pub async fn fetch(gateway: &GatewayHandle, gap: String, choice: Choice) -> Result<Fetched, Error> {
    let transfer = gateway.ask(StartFetch(gap, choice)).await??;
    loop {
        match gateway.ask(TakeFetched(transfer)).await? {
            Some(fetched) => return Ok(fetched?),
            None => tokio::time::sleep(POLL).await,
        }
    }
}

/// Takes back or discards what was fetched, all or none.
pub struct Settle(pub Fetched);

impl Write for Settle {
    type Reply = ();

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, ()), Error> {
        let head = turn.gateway.read_log(|log| log.head().revision).await?;
        turn.expect_lessons(head.0.saturating_add(self.0.counts.entries) as usize);
        let mut log = Vec::new();
        for from in (0..=head.0).step_by(LESSONS_PER_PART).map(Revision) {
            log.extend(
                turn.gateway
                    .read(move |gateway, _| gateway.read_log(from, LESSONS_PER_PART))
                    .await?,
            );
        }
        let at = jiff::Timestamp::now();
        let drafts = spawn_blocking(move || self.0.plan(&log, &OWNER.into(), at)).await??;
        Ok((Planned::Drafts(drafts), ()))
    }
}

pub async fn keep_warning_of_gaps(gateway: GatewayHandle) {
    let mut known = Vec::new();
    while let Ok(gaps) = gateway.read(|gateway, _| gateway.gaps()).await {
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

//! Searching for doubtful lessons, away from the gateway's thread.

use std::time::{Duration, Instant};

use tokio::task::spawn_blocking;

use crate::Error;
use crate::gateway::GatewayHandle;
use crate::gateway::messages::{NextReview, TakeReview};

/// How often it looks for a policy that has changed.
const POLL: Duration = Duration::from_millis(50);
/// A review is followed by a rest this many times as long, so a large policy has few of them.
const REST: u32 = 9;

pub async fn keep_reviewing(gateway: GatewayHandle) {
    while let Ok(rest) = review(&gateway).await {
        tokio::time::sleep(rest).await;
    }
}

/// Reviews a policy, if one has changed, and returns how long to rest.
async fn review(gateway: &GatewayHandle) -> Result<Duration, Error> {
    let Some(review) = gateway.ask(NextReview).await? else { return Ok(POLL) };
    let started = Instant::now();
    let reviewed = spawn_blocking(move || review.run()).await?;
    gateway.tell(TakeReview(reviewed));
    Ok(started.elapsed() * REST)
}

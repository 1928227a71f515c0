//! `tutela guide`.

use std::time::{Duration, Instant};

use serde_json::json;
use tutela_core::showing::HOLD_MS;

use super::hub_options::HubOptions;
use crate::terminal;

/// Well within the time after which a guide lapses.
const RENEWAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// The robot's name
    robot: String,
    /// What it is to do
    action: String,
    /// For how many milliseconds
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    for_ms: u64,
    /// Only move the robot, and teach it nothing
    #[arg(long)]
    no_teach: bool,
    #[command(flatten)]
    hub: HubOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let Args { robot, action, for_ms, no_teach, hub } = args;
    let hub = hub.client()?;
    let start = Instant::now();
    let mut drive = None;
    loop {
        let left_ms = u128::from(for_ms).saturating_sub(start.elapsed().as_millis()) as u64;
        let guide = json!({"action": action, "for_ms": left_ms.min(HOLD_MS), "teach": !no_teach});
        drive = hub.show(&robot, "guide", &guide).await?.or(drive);
        if left_ms == 0 {
            break;
        }
        tokio::time::sleep(RENEWAL).await;
    }
    terminal::print(match drive {
        Some(id) => format!("Guided {robot}. To undo it: tutela lessons undo --import {id}"),
        None => format!("Guided {robot}."),
    })?;
    Ok(())
}

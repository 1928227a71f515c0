//! `tutela status`.

use serde_json::Value;
use tutela_core::gateway::Done;
use tutela_core::shadow::ShadowScore;

use super::hub_options::HubOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Print the hub's whole status as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hub: HubOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let status = args.hub.client()?.status().await?;
    if args.json {
        return terminal::print(status);
    }
    for (name, role) in status["roles"].as_object().into_iter().flatten() {
        terminal::print(describe(name, role)?)?;
    }
    for (name, count) in status["outcomes"].as_object().into_iter().flatten() {
        let counts = format!("{} ({} in the last minute)", count["total"], count["last_minute"]);
        terminal::print(format!("outcome {name}: {counts}"))?;
    }
    Ok(())
}

fn describe(name: &str, role: &Value) -> anyhow::Result<String> {
    let done: Done = serde_json::from_value(role["done"].clone())?;
    let mut lines = vec![format!("{name}: {}", if done.is { "done" } else { "not done" })];
    lines.extend(done.why);
    lines.push(format!("autonomy  {}", percent(&role["autonomy"])));
    lines.push(format!("waiting   {} of robots' recent time", percent(&role["waiting_share"])));
    let checks = &role["checks"];
    if checks["answered"] != 0 {
        let interval = format!("{} to {}", percent(&checks["low"]), percent(&checks["high"]));
        let counts = format!("{} wrong in {} checks", checks["wrong"], checks["answered"]);
        lines.push(format!("errors    {interval} ({counts})"));
    }
    let ShadowScore { seen, sure, agreed } = serde_json::from_value(role["shadow"].clone())?;
    if seen > 0 {
        lines.push(format!("shadow    sure in {sure} of {seen} decisions, and agrees in {agreed}"));
    }
    Ok(lines.join("\n  "))
}

/// Never rounds to all or nothing.
fn percent(share: &Value) -> String {
    match share.as_f64() {
        None => "unknown".into(),
        Some(share) if share > 0.0 && share < 0.001 => "<0.1%".into(),
        Some(share) if share > 0.999 && share < 1.0 => ">99.9%".into(),
        Some(share) => format!("{:.1}%", 100.0 * share),
    }
}

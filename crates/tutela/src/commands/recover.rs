//! `tutela recover`. The missing entries are on agents, so it always speaks to a running hub.

use tutela_core::log::Choice;
use tutela_core::recovery::{Gap, Source};
use tutela_hub::Recovered;

use super::hub_options::HubOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Add these missing entries to the hub's log, beside what was taught since
    #[arg(long, value_name = "ID", conflicts_with = "discard")]
    take_back: Option<String>,
    /// Go on without these missing entries. Each agent first sets its log aside
    #[arg(long, value_name = "ID")]
    discard: Option<String>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hub: HubOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = args.hub.client()?;
    let recovered = match (&args.take_back, &args.discard) {
        (Some(id), _) => hub.recover(id, Choice::TakeBack).await?,
        (None, Some(id)) => hub.recover(id, Choice::Discard).await?,
        (None, None) => return list(&hub.missing().await?, args.json),
    };
    if args.json {
        return terminal::print(serde_json::to_string(&recovered)?);
    }
    let Recovered { choice, revision, counts } = recovered;
    let verb = if choice == Choice::TakeBack { "Took back" } else { "Discarded" };
    let what =
        if counts.entries == 0 { "the unfetched entries".into() } else { counts.to_string() };
    terminal::print(format!("{verb} {what}, as of revision {revision}."))
}

fn list(gaps: &[Gap], json: bool) -> anyhow::Result<()> {
    if json {
        return terminal::print(serde_json::json!({ "missing": gaps }));
    }
    let Some(first) = gaps.first() else {
        return terminal::print("No connected agent holds entries that the hub lacks.");
    };
    for gap in gaps {
        let robots = if gap.robots.is_empty() {
            String::new()
        } else {
            format!("; robots: {}", gap.robots.join(", "))
        };
        let effect = if gap.stops_robots { "; robots that lack this wait" } else { "" };
        terminal::print(format!("{}  {}{robots}{effect}", gap.id, gap.describe()))?;
    }
    let id = &first.id;
    match first.source {
        Source::Connected => {
            eprintln!("Choose with `tutela recover --take-back {id}` or `--discard {id}`.");
        }
        Source::Away | Source::Announced => eprintln!(
            "Wait for an agent that holds them, or go on with `tutela recover --discard {id}`."
        ),
    }
    Ok(())
}

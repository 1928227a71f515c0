//! `tutela recover`. The missing entries are on agents, so it always speaks to a running hub.

use tutela_core::recovery::{Choice, Gap};
use tutela_hub::Recovered;

use super::lessons::Remote;
use crate::data::DataOption;
use crate::options::RemoteOptions;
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
    data: DataOption,
    #[command(flatten)]
    remote: RemoteOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = Remote::new(&args.data.running_hub(&args.remote)?);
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
    terminal::print(format!("{verb} {counts}, as of revision {revision}."))
}

fn list(gaps: &[Gap], json: bool) -> anyhow::Result<()> {
    if json {
        return terminal::print(serde_json::json!({ "missing": gaps }));
    }
    let Some(largest) = gaps.first() else {
        return terminal::print("No connected agent holds entries that the hub lacks.");
    };
    for Gap { id, agent, agents, robots, counts, .. } in gaps {
        let others = if *agents > 1 { format!(" and {} more", agents - 1) } else { String::new() };
        let robots = if robots.is_empty() {
            String::new()
        } else {
            format!("; robots: {}", robots.join(", "))
        };
        terminal::print(format!("{id}  {counts}, held by the agent `{agent}`{others}{robots}"))?;
    }
    eprintln!("Choose with `tutela recover --take-back {0}` or `--discard {0}`.", largest.id);
    Ok(())
}

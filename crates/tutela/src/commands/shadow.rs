//! `tutela shadow`.

use awc::http::Method;
use tutela_hub::views::{DisagreementGroup, Disagreements};

use super::hub_client::HubClient;
use crate::data::DataOption;
use crate::options::RemoteOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The most states to list for each pair of actions
    #[arg(long, default_value_t = 5)]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Forget what the robots' own programs have chosen, and start the score afresh
    #[arg(long, conflicts_with_all = ["limit", "json"])]
    clear: bool,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    remote: RemoteOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = HubClient::new(&args.data.running_hub(&args.remote)?);
    if args.clear {
        hub.json(Method::DELETE, "shadow", &(), None).await?;
        return terminal::print("The score of shadow mode starts afresh.");
    }
    let reply = hub.json(Method::GET, "shadow", &[("limit", args.limit)], None).await?;
    if args.json {
        return terminal::print(reply);
    }
    let Disagreements { groups, total } = serde_json::from_value(reply)?;
    for group in &groups {
        terminal::print(describe(group)?)?;
    }
    eprintln!("{} of {total} kinds of disagreement", groups.len());
    Ok(())
}

fn describe(group: &DisagreementGroup) -> anyhow::Result<String> {
    let DisagreementGroup { role, did, action, settled, decisions, total, states } = group;
    let settled = if *settled { "; settled for Tutela" } else { "" };
    let mut lines = vec![format!(
        "{role}: the program did {did}, and Tutela would do {action} \
         (decisions: {decisions}; states: {total}{settled})"
    )];
    for found in states {
        let state = serde_json::to_string(&found.state)?;
        lines.push(format!("{state}  ({}; decisions: {})", found.seen_by, found.decisions));
    }
    Ok(lines.join("\n  "))
}

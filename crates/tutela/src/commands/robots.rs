//! `tutela robots`.

use awc::http::Method;
use serde::Serialize;
use serde_json::{Value, json};

use super::hub_client::HubClient;
use crate::data::DataOption;
use crate::options::RemoteOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// The most to list
    #[arg(long, default_value_t = 1000)]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    remote: RemoteOptions,
}

#[derive(clap::Args, Serialize)]
struct Filter {
    /// Words that must each be part of a robot's name or of its team's
    #[arg(long)]
    search: Option<String>,
    /// Only robots of this role
    #[arg(long)]
    role: Option<String>,
    /// Only robots that are doing this
    #[arg(long, value_parser = ["acting", "waiting", "paused", "offline"])]
    status: Option<String>,
}

#[derive(Serialize)]
struct PageQuery<'a> {
    #[serde(flatten)]
    filter: &'a Filter,
    order: &'static str,
    limit: usize,
    after: Option<&'a str>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = HubClient::new(&args.data.running_hub(&args.remote)?);
    let mut robots = Vec::<Value>::new();
    let total = loop {
        let query = PageQuery {
            filter: &args.filter,
            order: "natural",
            limit: args.limit - robots.len(),
            after: robots.last().and_then(|last| last["name"].as_str()),
        };
        let mut page = hub.json(Method::GET, "robots", &query, None).await?;
        let listed: Vec<Value> = serde_json::from_value(page["robots"].take())?;
        if listed.is_empty() {
            break page["total"].take();
        }
        robots.extend(listed);
    };
    if args.json {
        return terminal::print(json!({"robots": robots, "total": total}));
    }
    for robot in &robots {
        let fields = ["name", "role", "team", "status", "action"];
        terminal::print(fields.map(|field| robot[field].as_str().unwrap_or("-")).join("\t"))?;
    }
    eprintln!("{} of {total} robots", robots.len());
    Ok(())
}

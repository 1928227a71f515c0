//! `tutela demonstration`.

use serde_json::json;

use super::hub_client::HubClient;
use super::hub_options::HubOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Let robots learn from what their own programs do
    Start(Robots),
    /// End their demonstrations
    Stop(Robots),
    /// List the latest drives and demonstrations, with the ids that undo them
    List(HubOptions),
}

#[derive(clap::Args)]
struct Robots {
    /// The robots' names
    #[arg(value_name = "ROBOT", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    hub: HubOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::Start(robots) => switch(&robots, true).await,
        Action::Stop(robots) => switch(&robots, false).await,
        Action::List(hub) => list(&hub.client()?).await,
    }
}

async fn switch(robots: &Robots, is_on: bool) -> anyhow::Result<()> {
    let hub = robots.hub.client()?;
    for robot in &robots.names {
        terminal::print(match hub.show(robot, "demonstration", &json!({"on": is_on})).await? {
            Some(_) if is_on => format!("{robot} learns from its `did`."),
            Some(id) => format!("Ended for {robot}. To undo it: tutela lessons undo --import {id}"),
            None => format!("{robot} had no demonstration."),
        })?;
    }
    Ok(())
}

async fn list(hub: &HubClient) -> anyhow::Result<()> {
    for row in hub.showings().await?.showings {
        let kind = if row.on { "demonstration, on" } else { row.kind.word() };
        terminal::print(format!(
            "{}  {} ({kind})  lessons: {}  by {} at {}",
            row.import, row.robot, row.lessons, row.teacher, row.at
        ))?;
    }
    Ok(())
}

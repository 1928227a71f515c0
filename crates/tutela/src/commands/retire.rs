//! `tutela retire`.

use super::hub_options::HubOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The robots' names
    #[arg(value_name = "ROBOT", required = true)]
    robots: Vec<String>,
    #[command(flatten)]
    hub: HubOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = args.hub.client()?;
    for robot in &args.robots {
        if !hub.retire(robot).await? {
            eprintln!("note: the hub cannot store this yet, and forgets it if it stops first");
        }
        terminal::print(format!("Retired {robot}."))?;
    }
    Ok(())
}

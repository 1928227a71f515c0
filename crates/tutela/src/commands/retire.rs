//! `tutela retire`.

use super::hub_client::HubClient;
use crate::data::DataOption;
use crate::options::RemoteOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The robots' names
    #[arg(value_name = "ROBOT", required = true)]
    robots: Vec<String>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    remote: RemoteOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = HubClient::new(&args.data.running_hub(&args.remote)?);
    for robot in &args.robots {
        if !hub.retire(robot).await? {
            eprintln!("note: the hub cannot store this yet, and forgets it if it stops first");
        }
        terminal::print(format!("Retired {robot}."))?;
    }
    Ok(())
}

//! `tutela serve`.

use std::io::IsTerminal;
use std::path::PathBuf;

use crate::options::{HubOptions, Teacher};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The task file
    task: PathBuf,
    #[command(flatten)]
    hub: HubOptions,
}

pub async fn run(mut args: Args) -> anyhow::Result<()> {
    let task = files::task(&args.task)?;
    let stop = terminal::stop_on_signal()?;
    // A service has nobody to open a browser for.
    args.hub.no_open |= !std::io::stderr().is_terminal();
    let started = args.hub.start(&task, Teacher::Browser).await?;
    stop.cancelled().await;
    started.hub.stop().await;
    Ok(())
}

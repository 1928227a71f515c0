//! `tutela serve`.

use std::io::IsTerminal;
use std::path::PathBuf;

use tutela_hub::Bridge;

use crate::bus::BusOptions;
use crate::options::{HubOptions, Teacher};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The task file
    task: PathBuf,
    /// End when stdin does, so as not to outlive the program that started it
    #[arg(long)]
    end_with_stdin: bool,
    #[command(flatten)]
    hub: HubOptions,
    #[command(flatten)]
    bus: BusOptions,
}

pub async fn run(mut args: Args) -> anyhow::Result<()> {
    let task = files::task(&args.task)?;
    let bus = args.bus.bus()?;
    let stop = terminal::stop_on_signal()?;
    if args.end_with_stdin {
        let stop = stop.clone();
        std::thread::spawn(move || {
            std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
            stop.cancel();
        });
    }
    // A service has nobody to open a browser for.
    args.hub.no_open |= !std::io::stderr().is_terminal();
    let started = args.hub.start(&task, Teacher::Browser).await?;
    let bridge = match bus {
        Some(bus) => Some(Bridge::start(&started.hub, &started.data, bus, args.bus.hub()).await?),
        None => None,
    };
    stop.cancelled().await;
    drop(bridge);
    started.hub.stop().await;
    Ok(())
}

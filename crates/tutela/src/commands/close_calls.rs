//! `tutela close-calls`.

use super::hub_options::HubOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// What a robot does where it is unsure
    what: Unsure,
    /// Only this role [default: all]
    #[arg(long)]
    role: Option<String>,
    #[command(flatten)]
    hub: HubOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Unsure {
    /// It acts on its best guess
    Guess,
    /// It waits for an answer
    Wait,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = args.hub.client()?;
    hub.set_close_calls(args.role.as_deref(), args.what == Unsure::Guess).await?;
    terminal::print(match args.what {
        Unsure::Guess => "Unsure robots act on their best guess.",
        Unsure::Wait => "Unsure robots wait for an answer.",
    })?;
    Ok(())
}

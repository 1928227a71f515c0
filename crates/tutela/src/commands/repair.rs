//! `tutela repair`.

use tutela_hub::{Folder, Repaired};
use tutela_runtime::store::formats::{LOG, TOKENS};

use crate::data::DataOption;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataOption,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let folder = Folder::open(&args.data.path()?)?;
    let repaired = folder.repair()?;
    if repaired.is_empty() {
        return terminal::print(format!("No file in {} is damaged.", folder.path().display()));
    }
    for Repaired { name, damage, set_aside } in repaired {
        terminal::print(format!("{damage}."))?;
        match set_aside {
            Some(aside) => terminal::print(format!(
                "  What is intact has taken its place, and it is set aside in {}.",
                aside.display()
            ))?,
            None => terminal::print("  An empty one has taken its place.")?,
        }
        if name == LOG.name {
            terminal::print(
                "  Start the hub, and run `tutela recover` to take lost entries back from an agent.",
            )?;
        } else if name == TOKENS.name {
            terminal::print(
                "  Before you start the hub, run `tutela token list`. Revoke any token that \
                 should be gone, and add any that is missing.",
            )?;
        }
    }
    Ok(())
}

//! `tutela backup`.

use std::path::PathBuf;

use tutela_hub::Folder;

use crate::data::DataOption;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the copy
    #[arg(value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    data: DataOption,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let folder = Folder::open(&args.data.path()?)?;
    folder.backup(&args.to)?;
    let from = folder.path().display();
    let to = args.to.display();
    eprintln!("Copied {from} to {to}. To restore it, start the hub with --data {to}");
    Ok(())
}

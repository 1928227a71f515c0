//! `tutela retire`.

use anyhow::anyhow;
use tutela_hub::Folder;
use tutela_runtime::link::Access;

use super::lessons::Remote;
use crate::data::DataOption;
use crate::failure::bad_input;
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

impl Args {
    /// The way to the hub. A folder on the command line goes before a hub in the environment.
    fn access(&self) -> anyhow::Result<Access> {
        if self.data.data.is_none()
            && let Some(access) = self.remote.access()?
        {
            return Ok(access);
        }
        let data = self.data.path()?;
        let no_hub = || bad_input(anyhow!("no hub runs in {}; start it first", data.display()));
        let contact = Folder::open(&data)?.contact()?.ok_or_else(no_hub)?;
        Ok(Access::new(&[contact.url], &contact.token)?)
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = Remote::new(&args.access()?);
    for robot in &args.robots {
        if !hub.retire(robot).await? {
            eprintln!("note: the hub cannot store this yet, and forgets it if it stops first");
        }
        terminal::print(format!("Retired {robot}."))?;
    }
    Ok(())
}

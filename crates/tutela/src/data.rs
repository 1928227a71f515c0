//! Finding the data folder for commands that have no task to name it.

use std::path::PathBuf;

use anyhow::anyhow;
use tutela_hub::Folder;
use tutela_runtime::link::Access;

use crate::failure::{bad_input, require};
use crate::options::{DATA_ROOT, RemoteOptions};

#[derive(clap::Args)]
pub struct DataOption {
    /// The hub's data folder [default: the only one in .tutela]
    #[arg(long, value_name = "DIR", global = true)]
    pub data: Option<PathBuf>,
}

impl DataOption {
    /// The way to the hub. A folder on the command line goes before a hub in the environment.
    pub fn running_hub(&self, remote: &RemoteOptions) -> anyhow::Result<Access> {
        if self.data.is_none()
            && let Some(access) = remote.access()?
        {
            return Ok(access);
        }
        let data = self.path()?;
        let no_hub = || bad_input(anyhow!("no hub runs in {}; start it first", data.display()));
        let contact = Folder::open(&data)?.contact()?.ok_or_else(no_hub)?;
        Ok(Access::new(&[contact.url], &contact.token)?)
    }

    pub fn path(&self) -> anyhow::Result<PathBuf> {
        if let Some(path) = &self.data {
            return Ok(path.clone());
        }
        let entries = std::fs::read_dir(DATA_ROOT).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries.map(|it| it.path()).filter(|it| it.is_dir()).collect();
        found.sort();
        let names: Vec<_> = found.iter().map(|path| path.display().to_string()).collect();
        require!(
            !found.is_empty(),
            "there is no {DATA_ROOT} here; name the hub's folder with --data"
        );
        require!(found.len() == 1, "choose a folder with --data: {}", names.join(", "));
        Ok(found.remove(0))
    }
}

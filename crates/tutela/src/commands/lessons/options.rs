//! The options that every `tutela lessons` command takes.

use tutela_sheet::Format;

use crate::commands::hub_client::HubClient;
use crate::data::DataOption;
use crate::options::RemoteOptions;

#[derive(clap::Args)]
pub struct Options {
    /// csv or jsonl [default: csv to export; an import goes by the file's content]
    #[arg(long)]
    pub format: Option<Format>,
    /// Only this role's lessons; in an import, the role of those that name none
    #[arg(long)]
    pub role: Option<String>,
    /// Say what an import or an undo would do, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub data: DataOption,
    #[command(flatten)]
    pub remote: RemoteOptions,
}

impl Options {
    /// The hub elsewhere. A folder on the command line goes before a hub in the environment.
    pub fn remote(&self) -> anyhow::Result<Option<HubClient>> {
        if self.data.data.is_some() {
            return Ok(None);
        }
        Ok(self.remote.access()?.as_ref().map(HubClient::new))
    }

    /// The hub elsewhere, or else the one that runs in the folder.
    pub fn running_hub(&self) -> anyhow::Result<HubClient> {
        Ok(HubClient::new(&self.data.running_hub(&self.remote)?))
    }
}

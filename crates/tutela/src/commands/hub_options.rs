//! The options of a command that needs a running hub.

use super::hub_client::HubClient;
use crate::data::DataOption;
use crate::options::RemoteOptions;

#[derive(clap::Args)]
pub struct HubOptions {
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    remote: RemoteOptions,
}

impl HubOptions {
    pub fn client(&self) -> anyhow::Result<HubClient> {
        Ok(HubClient::new(&self.data.running_hub(&self.remote)?))
    }
}

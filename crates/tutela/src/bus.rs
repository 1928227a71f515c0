//! The options for NATS.

use std::path::PathBuf;

use tutela_core::Name;
use tutela_core::name::check_name;
use tutela_runtime::nats::{Bus, Tls};

use crate::files;

/// A NATS bus.
#[derive(clap::Args)]
#[command(next_help_heading = "NATS")]
pub struct BusOptions {
    /// A server, as nats://HOST:PORT or tls://HOST:PORT. Give several for a cluster
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    #[arg(env = "TUTELA_BUS", hide_env_values = true)]
    bus: Vec<String>,
    /// A file that holds USER:PASSWORD or a token, in place of those in the URL
    #[arg(long, value_name = "FILE", requires = "bus")]
    bus_credentials: Option<PathBuf>,
    /// The authority (PEM) behind the servers' certificates, in place of the system's
    #[arg(long, value_name = "FILE", requires = "bus")]
    bus_ca: Option<PathBuf>,
    /// A certificate (PEM), for servers that ask their clients for one
    #[arg(long, value_name = "FILE", requires_all = ["bus", "bus_key"])]
    bus_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, value_name = "FILE", requires = "bus_cert")]
    bus_key: Option<PathBuf>,
    /// The hub's name on the bus, for when it has several hubs
    #[arg(long, value_name = "NAME", requires = "bus", value_parser = name)]
    hub_name: Option<Name>,
}

fn name(text: &str) -> Result<Name, String> {
    check_name(text).map(|()| text.into())
}

impl BusOptions {
    /// The bus, if one was named.
    pub fn bus(&self) -> anyhow::Result<Option<Bus>> {
        if self.bus.is_empty() {
            return Ok(None);
        }
        let file = self.bus_credentials.as_ref();
        let credentials = file.map(|path| files::read(path, files::text)).transpose()?;
        let identity = self.bus_cert.clone().zip(self.bus_key.clone());
        let tls = Tls { authority: self.bus_ca.clone(), identity };
        Ok(Some(Bus::new(&self.bus, credentials.as_deref(), tls)?))
    }

    /// The hub's name, if one was given.
    pub fn hub(&self) -> Option<Name> {
        self.hub_name.clone()
    }
}

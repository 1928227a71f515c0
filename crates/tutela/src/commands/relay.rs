//! `tutela relay`.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::anyhow;
use tutela_hub::{Listen, Relay};
use tutela_runtime::nats::BusClient;

use crate::bus::BusOptions;
use crate::failure::bad_input;
use crate::{options, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Where agents connect; port 0 picks one. TLS off loopback
    #[arg(long, value_name = "ADDR", value_parser = options::address)]
    #[arg(default_value = "127.0.0.1:7879")]
    listen: SocketAddr,
    /// A certificate chain (PEM), in place of one from the hub
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    bus: BusOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let missing = || bad_input(anyhow!("a bus is needed: give --bus, or set TUTELA_BUS"));
    let bus = args.bus.bus()?.ok_or_else(missing)?;
    let stop = terminal::stop_on_signal()?;
    let client = BusClient::join(bus, "tutela relay", args.bus.hub()).await?;
    let listen = Listen { address: args.listen, tls: args.tls_cert.zip(args.tls_key) };
    let relay = Relay::start(client.clone(), &listen).await?;
    eprintln!("Relaying at {}", relay.url());
    stop.run_until_cancelled(client.found()).await.transpose()?;
    stop.cancelled().await;
    relay.stop().await;
    client.leave().await;
    Ok(())
}

//! Options that several commands share.

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use tempfile::TempDir;
use tutela_core::task::Task;
use tutela_hub::{Config, Hub, Listen};
use tutela_runtime::link::Access;

use crate::failure::bad_input;
use crate::files;

const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 7878);

/// Where data folders go by default.
pub const DATA_ROOT: &str = ".tutela";

/// The default data folder of a task. Its name is any text, but must stay one folder.
pub fn default_folder(task: &Task) -> PathBuf {
    let name = task.name.replace('/', "_");
    Path::new(DATA_ROOT).join(if name.starts_with('.') { format!("_{name}") } else { name })
}

/// A hub in this process.
#[derive(clap::Args)]
#[command(next_help_heading = "Hub")]
pub struct HubOptions {
    /// The folder for lessons and tokens [default: .tutela/<task name>]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to listen; port 0 picks one. TLS off loopback [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// A certificate chain (PEM), in place of the hub's own
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
    /// Do not print the owner's link even on a terminal
    #[arg(long)]
    no_link: bool,
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or("expected an address and a port, such as 127.0.0.1:7878")
}

/// A hub, with the temporary folder that it may be using.
pub struct Started {
    pub hub: Hub,
    pub data: PathBuf,
    _folder: Option<TempDir>,
}

impl HubOptions {
    /// Whether any option was given that only a hub in this process would heed.
    pub fn is_given(&self) -> bool {
        self.data.is_some() || self.listen.is_some() || self.tls_cert.is_some()
    }

    /// Starts the hub and says where it is. A scripted run keeps nothing and listens to nobody,
    /// unless it is told to.
    pub async fn start(&self, task: &Task, teacher: Teacher) -> anyhow::Result<Started> {
        let is_scripted = teacher == Teacher::Script;
        let folder = (is_scripted && self.data.is_none()).then(TempDir::new).transpose()?;
        let data = self.data.as_deref().or(folder.as_ref().map(TempDir::path));
        let address = self.listen.or((!is_scripted).then_some(DEFAULT_ADDRESS));
        let tls = self.tls_cert.clone().zip(self.tls_key.clone());
        let data = data.map_or_else(|| default_folder(task), Into::into);
        let hub = Hub::start(Config {
            data: data.clone(),
            task: task.clone(),
            listen: address.map(|address| Listen { address, tls }),
            world_clock: is_scripted,
            durable: folder.is_none(),
        })
        .await?;
        self.invite(&hub, task, &data, is_scripted);
        Ok(Started { hub, data, _folder: folder })
    }

    /// Says where to teach, and opens a browser there. Output that is no terminal may be kept in a
    /// log, and a command line is public, so neither gets the owner's token.
    fn invite(&self, hub: &Hub, task: &Task, data: &Path, is_scripted: bool) {
        let Some((url, link)) = hub.url().zip(hub.login_link()) else { return };
        if std::io::stderr().is_terminal() && !self.no_link {
            eprintln!("Teach `{}` at {link}", task.name);
        } else {
            eprintln!("Teach `{}` at {url}", task.name);
            eprintln!("Log in with the token in {}", data.join("hub.json").display());
        }
        if !self.no_open
            && !is_scripted
            && let Some(link) = hub.one_time_link()
            && open::that_detached(link).is_err()
        {
            eprintln!("No browser could be started here; open that address in one.");
        }
    }
}

/// A hub elsewhere.
#[derive(clap::Args)]
#[command(next_help_heading = "A hub elsewhere")]
pub struct RemoteOptions {
    /// Its address. Several, such as relays', are tried in turn, and the first is preferred
    #[arg(long, value_name = "URL", env = "TUTELA_HUB", value_delimiter = ',')]
    hub: Vec<String>,
    /// A file that holds the token, in place of TUTELA_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl RemoteOptions {
    /// The way to the hub, if one was named.
    pub fn access(&self) -> anyhow::Result<Option<Access>> {
        if self.hub.is_empty() {
            return Ok(None);
        }
        let token = match &self.token_file {
            Some(path) => files::read(path, files::text)?,
            None => std::env::var("TUTELA_TOKEN").map_err(|_| {
                bad_input(anyhow!("a token is needed: set TUTELA_TOKEN, or give --token-file"))
            })?,
        };
        Ok(Some(Access::new(&self.hub, &token)?))
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Teacher {
    /// A person, in the dashboard
    #[default]
    Browser,
    /// The world's scripted teacher, or the log's own actions
    Script,
}

/// A run of simulated robots.
#[derive(clap::Args)]
pub struct RunOptions {
    /// Who answers the robots' questions
    #[arg(long, value_enum, default_value_t)]
    pub teacher: Teacher,
    /// How many robots
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub robots: Option<u32>,
    /// Drives worlds, checks and exploration
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
    /// End after this many decisions of each robot
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub steps: Option<u32>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

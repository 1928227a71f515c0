//! `tutela agent`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use tutela_runtime::agent::Agent;

use crate::failure::bad_input;
use crate::options::RemoteOptions;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the agent's own copy of the lessons
    #[arg(long, value_name = "DIR", default_value = ".tutela-agent")]
    data: PathBuf,
    /// Serve a Unix socket, in place of stdin and stdout
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    #[command(flatten)]
    remote: RemoteOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let missing = || bad_input(anyhow!("a hub is needed: give --hub, or set TUTELA_HUB"));
    let access = args.remote.access()?.ok_or_else(missing)?;
    let stop = terminal::stop_on_signal()?;
    let Some(started) = stop.run_until_cancelled(Agent::start(access, &args.data)).await else {
        return Ok(());
    };
    let agent = started?;
    let served = stop.run_until_cancelled(serve(&agent, args.socket.as_deref())).await;
    agent.flush().await;
    served.unwrap_or(Ok(()))
}

async fn serve(agent: &Agent, socket: Option<&Path>) -> anyhow::Result<()> {
    let Some(path) = socket else { return Ok(agent.serve_stdio().await?) };
    agent.serve_socket(path).await.with_context(|| format!("cannot listen on {}", path.display()))
}

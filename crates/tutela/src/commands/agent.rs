//! `tutela agent`.

use std::path::PathBuf;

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
    let serve = async {
        let agent = Agent::start(access, &args.data).await?;
        let served = match &args.socket {
            Some(path) => {
                let served = agent.serve_socket(path).await;
                served.with_context(|| format!("cannot listen on {}", path.display()))
            }
            None => Ok(agent.serve_stdio().await?),
        };
        agent.flush().await;
        served
    };
    stop.run_until_cancelled(serve).await.unwrap_or(Ok(()))
}

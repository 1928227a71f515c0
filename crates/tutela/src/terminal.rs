//! Logs, progress, summaries and signals.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;
use tutela::Stop;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

pub fn start_logging(format: LogFormat) {
    let filter = EnvFilter::try_from_env("TUTELA_LOG")
        .unwrap_or_else(|_| "warn,tutela=info,async_nats=off".into());
    // It would log the request that opens an agent's link, token and all.
    let filter =
        filter.add_directive("tungstenite::handshake::client=off".parse().expect("it is valid"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    // With a full disk behind stderr, complaining on stderr would panic.
    let logs = logs.log_internal_errors(false);
    match format {
        LogFormat::Text => {
            logs.with_ansi(std::io::stderr().is_terminal()).with_target(false).init()
        }
        LogFormat::Json => logs.json().init(),
    }
}

/// A bar on stderr that counts `things`, up to `total` if that is known.
pub fn progress(things: &str, total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => format!("{{bar:40}} {{human_pos}} of {{human_len}} {things} {{msg}}"),
        None => format!("{{spinner}} {{human_pos}} {things} {{msg}}"),
    };
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Writes a line to stdout. A reader that has had enough, such as `head`, is no error.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_summary(summary: &(impl Display + Serialize), as_json: bool) -> anyhow::Result<()> {
    if as_json { print(serde_json::to_string(summary)?) } else { print(summary) }
}

/// Fires on SIGINT or SIGTERM. A second signal ends the process at once.
pub fn stop_on_signal() -> anyhow::Result<Stop> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let stop = Stop::new();
    let fired = stop.clone();
    // On a thread of its own, since a world may keep this one busy.
    actix::Arbiter::new().spawn(async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            if fired.is_cancelled() {
                std::process::exit(1);
            }
            fired.cancel();
        }
    });
    Ok(stop)
}

//! Has 1,000 lifts taught: by their script, or with the argument `browser` by you.

mod lifts;

use std::io::IsTerminal;
use std::sync::Arc;

use lifts::{Lifts, TASK};
use tutela::hub::{Config, Hub, Listen};
use tutela::sim::{self, Plan, Summary, Teaching};

#[actix::main]
async fn main() -> anyhow::Result<()> {
    let is_scripted = std::env::args().nth(1).as_deref() != Some("browser");
    println!("{}", teach(is_scripted).await?);
    Ok(())
}

async fn teach(is_scripted: bool) -> anyhow::Result<Summary> {
    let (lifts, data) = (Lifts(TASK.parse()?), tempfile::tempdir()?);
    let listen = Listen { address: "127.0.0.1:0".parse()?, tls: None };
    let hub = Hub::start(Config {
        data: data.path().into(),
        task: lifts.0.clone(),
        listen: (!is_scripted).then_some(listen),
        world_clock: is_scripted,
        durable: false,
    })
    .await?;
    if let Some(link) = hub.login_link().filter(|_| std::io::stderr().is_terminal()) {
        eprintln!("Teach the lifts at {link}");
    } else if let Some(url) = hub.url() {
        eprintln!("Teach the lifts at {url}, with the token in {}/hub.json", data.path().display());
    }
    let teaching = if is_scripted { Teaching::Script } else { Teaching::Here };
    let plan = Plan { worlds: 1000, steps: Some(50), ..Plan::default() };
    let summary = sim::run(Arc::new(lifts), teaching(hub.clone()), plan).await;
    hub.stop().await;
    summary
}

#[actix::test]
async fn three_lessons_teach_a_thousand_lifts() {
    let summary = teach(true).await.unwrap();
    assert_eq!((summary.lessons, summary.decisions, summary.wrong), (3, 50_000, Some(0)));
    assert!(summary.counts["world"]["served"] > 5000);
}

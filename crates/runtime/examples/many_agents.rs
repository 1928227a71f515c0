//! A load for the hub's benchmark: many agents in one process, each with its own connection.
//!
//! `many_agents URL COUNT REVISION`, with `TUTELA_TOKEN`, prints a line once all are connected, and
//! another once all have the log up to that revision. It ends with its standard input.

use std::error::Error;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tutela_core::task::RoleId;
use tutela_core::{Mode, Observation, Revision, State, Value};
use tutela_runtime::Host;
use tutela_runtime::link::{Access, Link};

#[actix::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().collect();
    let access = Access::new(&args[1..2], &std::env::var("TUTELA_TOKEN")?)?;
    let (count, revision): (u64, _) = (args[2].parse()?, Revision(args[3].parse()?));
    let mut floors = Vec::new();
    for number in 0..count {
        let (link, news) = Link::new(None);
        link.dial(access.clone())?;
        let handle = Host::launch(news, None, Mode::Real).await?;
        let robot = handle.lock().await.join(format!("r{number}").into(), RoleId(0), None, number);
        let unknown = State::from_elem(Value::NULL, handle.state().role(robot).observed);
        floors.push(handle.clone());
        actix::spawn(async move {
            let mut seconds = tokio::time::interval(Duration::from_secs(1));
            loop {
                seconds.tick().await;
                let guard = handle.lock().await;
                guard.observe(robot, Observation::from(unknown.clone()), 1);
                guard.collect(&mut Vec::new()).await;
            }
        });
    }
    println!("connected");
    for handle in &floors {
        handle.caught_up(revision).await;
    }
    println!("{}", floors.iter().filter(|handle| handle.state().is_connected()).count());
    tokio::io::stdin().read_to_end(&mut Vec::new()).await?;
    Ok(())
}

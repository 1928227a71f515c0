//! A hub, and hosts that reach it over one kind of bus.

use std::rc::Rc;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;
use tutela_core::{Lesson, Mode};
use tutela_hub::{Bridge, Config, Folder, Hub, Listen, Relay};
use tutela_runtime::link::{Access, Link};
use tutela_runtime::nats::BusClient;
use tutela_runtime::{Host, HostHandle};

use crate::cluster::Cluster;

/// Only ever reached by a test that is failing.
const DEADLINE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq)]
pub enum Carrier {
    Memory,
    WebSocket,
    Nats,
    /// A WebSocket to a relay of the host's own, and NATS from there.
    Relay,
}

pub struct Rig {
    pub hub: Hub,
    carrier: Carrier,
    bus: Option<(Cluster, Bridge)>,
    dir: TempDir,
}

fn loopback() -> Listen {
    Listen { address: ([127, 0, 0, 1], 0).into(), tls: None }
}

pub async fn until(mut holds: impl AsyncFnMut() -> bool) {
    let mut mode = tokio::time::interval(Duration::from_millis(20));
    let wait = async {
        while !holds().await {
            mode.tick().await;
        }
    };
    tokio::time::timeout(DEADLINE, wait).await.unwrap();
}

impl Rig {
    pub async fn new(carrier: Carrier, task: &str) -> Self {
        let (dir, task) = (TempDir::new().unwrap(), task.parse().unwrap());
        let (data, listen) = (dir.path().join("hub"), Some(loopback()));
        let config =
            Config { data: data.clone(), task, listen, world_clock: false, durable: false };
        let (hub, mut bus) = (Hub::start(config).await.unwrap(), None);
        if matches!(carrier, Carrier::Nats | Carrier::Relay) {
            let cluster = Cluster::start(&dir.path().join("bus")).expect("nats-server starts");
            let bridge = Bridge::start(&hub, &data, cluster.bus("hub", 0), None).await.unwrap();
            bus = Some((cluster, bridge));
        }
        Self { hub, carrier, bus, dir }
    }

    async fn client(&self, node: usize) -> BusClient {
        let bus = self.bus.as_ref().unwrap().0.bus("relay", node);
        let client = BusClient::join(bus, "test", None).await.unwrap();
        tokio::time::timeout(DEADLINE, client.found()).await.unwrap().unwrap();
        client
    }

    /// A host that has the log so far. `node` is the server that it uses, if there are any.
    pub async fn host(&self, node: usize) -> Rc<HostHandle> {
        let dial = |url: &str| {
            let contact = Folder::open(&self.dir.path().join("hub")).unwrap().contact().unwrap();
            let (link, news) = Link::new(None);
            link.dial(Access::new(&[url.into()], &contact.unwrap().token).unwrap()).unwrap();
            news
        };
        let news = match self.carrier {
            Carrier::Memory => Link::in_memory(self.hub.connect()),
            Carrier::WebSocket => dial(self.hub.url().unwrap()),
            Carrier::Nats => Link::on_bus(self.client(node).await),
            Carrier::Relay => {
                dial(Relay::start(self.client(node).await, &loopback()).await.unwrap().url())
            }
        };
        let launch = Host::launch(news, None, Mode::Real);
        tokio::time::timeout(DEADLINE, launch).await.unwrap().unwrap()
    }
}

/// A lesson for the leader.
pub fn lesson(place: u32, action: &str) -> Lesson {
    let lesson =
        json!({"role": "leader", "state": {"place": place, "moving": true}, "action": action});
    serde_json::from_value(lesson).unwrap()
}

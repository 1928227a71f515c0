//! A relay's or a simulation's place on the bus.

use actix::{Arbiter, ArbiterHandle};
use tokio::sync::{mpsc, oneshot, watch};
use tutela_core::Name;
use tutela_core::wire::Run;

use super::desk::{BusMux, Order};
use super::messages::{Beacon, TokenHash};
use super::search::several;
use super::{Bus, BusError, Connection};
use crate::bus::{self, HostEnd};

/// How the search for a hub stands.
#[derive(Clone, Debug)]
pub enum Finding {
    /// No hub that could be followed is there.
    Nobody,
    /// The hub, with its latest beacon.
    Hub(Run, Beacon),
    /// The only hub there is of another version, and speaks this protocol.
    OtherVersion(u32),
    /// There are several, with these names.
    Several(Vec<Name>),
}

/// A process that carries hosts' lines to a hub over NATS. It has a thread of its own, so busy
/// hosts never make it look dead.
#[derive(Clone)]
pub struct Member {
    connection: Connection,
    orders: mpsc::Sender<Order>,
    finding: watch::Receiver<Finding>,
    thread: ArbiterHandle,
}

impl Member {
    /// Starts to look for the hub named `hub`, or else for the only one. Call it inside an actix
    /// `System`.
    pub async fn join(bus: Bus, name: &'static str, hub: Option<Name>) -> Result<Self, BusError> {
        let (orders, ordered) = mpsc::channel(64);
        let (found, finding) = watch::channel(Finding::Nobody);
        let (opened, connection) = oneshot::channel();
        let thread = Arbiter::new().handle();
        thread.spawn(async move {
            match BusMux::open(&bus, name, hub, found).await {
                Ok(desk) => {
                    opened.send(Ok(desk.connection.clone())).ok();
                    desk.run(ordered).await;
                }
                Err(error) => drop(opened.send(Err(error))),
            }
        });
        let connection = connection.await.map_err(|_| stopped())??;
        Ok(Self { connection, orders, finding, thread })
    }

    /// Waits for the hub, however long. If there are several, the user must choose.
    pub async fn found(&self) -> Result<(), BusError> {
        let mut finding = self.finding();
        let found = finding
            .wait_for(|finding| matches!(finding, Finding::Hub(..) | Finding::Several(_)))
            .await;
        match &*found.map_err(|_| stopped())? {
            Finding::Several(names) => Err(BusError(several(names))),
            _ => Ok(()),
        }
    }

    /// How the search stands. It changes with each beacon of the hub.
    pub fn finding(&self) -> watch::Receiver<Finding> {
        self.finding.clone()
    }

    /// Its connection to the bus.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// A line to the hub, which outlasts the hub's restarts: for an agent with this token, named if
    /// it is a robot's, or else for a host in this process. There is none once the member has left.
    pub async fn line(&self, token: Option<(TokenHash, Option<Name>)>) -> Option<HostEnd> {
        let (host_end, hub_end) = bus::line();
        self.orders.send(Order::Open(token, hub_end)).await.ok()?;
        Some(host_end)
    }

    /// Sends what its lines still hold, hangs them up, and ends its thread.
    pub async fn leave(&self) {
        let (done, left) = oneshot::channel();
        self.orders.send(Order::Leave(done)).await.ok();
        left.await.ok();
        self.thread.stop();
    }
}

fn stopped() -> BusError {
    BusError("the connection to the bus has ended".into())
}

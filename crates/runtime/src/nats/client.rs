//! A relay's or a simulation's place on the bus.

use std::net::IpAddr;

use actix::{Arbiter, ArbiterHandle};
use tokio::sync::{mpsc, oneshot, watch};
use tutela_core::Name;

use super::messages::TokenHash;
use super::mux::{BusMux, Order};
use super::search::{Finding, several};
use super::{Bus, BusError, Connection};
use crate::bus::{self, HostEnd};

/// A process that carries hosts' connections to a hub over NATS. It has a thread of its own, so
/// busy hosts never make it look dead.
#[derive(Clone)]
pub struct BusClient {
    connection: Connection,
    orders: mpsc::Sender<Order>,
    finding: watch::Receiver<Finding>,
    thread: ArbiterHandle,
}

impl BusClient {
    /// Starts to look for the hub named `hub`, or else for the only one. Call it inside an actix
    /// `System`.
    pub async fn join(bus: Bus, name: &'static str, hub: Option<Name>) -> Result<Self, BusError> {
        let (orders, ordered) = mpsc::channel(64);
        let (found, finding) = watch::channel(Finding::Nobody);
        let (opened, connection) = oneshot::channel();
        let thread = Arbiter::new().handle();
        thread.spawn(async move {
            match BusMux::open(&bus, name, hub, found).await {
                Ok(mux) => {
                    opened.send(Ok(mux.connection.clone())).ok();
                    mux.run(ordered).await;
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

    /// A connection to the hub, which outlasts the hub's restarts: for an agent with this token,
    /// named if it is a robot's, or else for a host in this process. There is none once the client
    /// has left.
    pub async fn connect(&self, token: Option<(TokenHash, Option<Name>)>) -> Option<HostEnd> {
        let (host_end, hub_end) = bus::connection();
        self.orders.send(Order::Open(token, hub_end)).await.ok()?;
        Some(host_end)
    }

    /// Tells the hub of an agent that was turned away for its token, if there is room to.
    pub fn report_refusal(&self, address: IpAddr) {
        self.orders.try_send(Order::Refused(address)).ok();
    }

    /// Sends what its connections still hold, hangs them up, and ends its thread.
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

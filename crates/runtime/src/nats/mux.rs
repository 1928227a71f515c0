//! A client's thread: it carries hosts' messages to the hub, and their team updates to the teams.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, SelectAll};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::MissedTickBehavior;
use tutela_core::log::{FetchStep, Fetcher};
use tutela_core::routing::hubs::AWAY_AFTER_MS;
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, HEARTBEAT_MS, Missing, PROTOCOL, Run, TeamUpdates, Up};
use tutela_core::{EntryId, Moment, Name};

use super::messages::{self, BEACON, Beacon, ToClient, ToHub, TokenHash};
use super::search::Search;
use super::{Bus, BusError, Connection, Finding, Inbox, Teams};
use crate::Clock;
use crate::bus::{self, HubEnd};

const TICK: Duration = Duration::from_millis(HEARTBEAT_MS * 4 / 5);
/// The most messages of one host that go to the hub in a tick: several times what a host sends.
/// All hosts share the hub's subject, so one that floods would crowd out the rest.
const MOST_IN_TICK: u32 = 256;

pub(super) enum Order {
    Open(Option<(TokenHash, Option<Name>)>, HubEnd),
    Refused(IpAddr),
    Leave(oneshot::Sender<()>),
}

struct HostConnection {
    token: Option<TokenHash>,
    down: mpsc::Sender<Down>,
    /// Until when the hub counts as being there.
    trusted_until: Moment,
    /// Whether the hub's present run has answered on it.
    is_answered: bool,
    sent_in_tick: u32,
}

pub(super) struct BusMux {
    pub connection: Connection,
    search: Search,
    /// The hub last followed, which may be away.
    hub: Option<(Run, Name)>,
    has_hub: bool,
    teams: Teams,
    fetcher: Fetcher,
    clock: Clock,
    hosts: HashMap<ConnectionId, HostConnection>,
    /// Each host's messages, and then `None`.
    ups: SelectAll<BoxStream<'static, (ConnectionId, Option<Up>)>>,
    beacons: Inbox<Beacon>,
    downs: Inbox<ToClient>,
}

impl BusMux {
    pub async fn open(
        bus: &Bus,
        name: &str,
        wanted: Option<Name>,
        found: watch::Sender<Finding>,
    ) -> Result<Self, BusError> {
        let connection = Connection::open(bus, name).await?;
        Ok(Self {
            search: Search::new(wanted, found),
            hub: None,
            has_hub: false,
            teams: Teams::new(connection.clone(), Name::default()),
            fetcher: Fetcher::default(),
            clock: Clock::start(),
            hosts: HashMap::new(),
            ups: SelectAll::new(),
            beacons: connection.inbox(BEACON).await?,
            downs: connection.inbox(&messages::to_client(connection.run())).await?,
            connection,
        })
    }

    pub async fn run(mut self, mut orders: mpsc::Receiver<Order>) {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let _done = loop {
            tokio::select! {
                order = orders.recv() => match order {
                    Some(Order::Open(token, end)) => self.open_host(token, end).await,
                    Some(Order::Refused(address)) => self.tell(&ToHub::Refused(address)).await,
                    Some(Order::Leave(done)) => break Some(done),
                    None => break None,
                },
                Some((run, beacon)) = self.beacons.next() => {
                    self.search.hear(run, beacon);
                    self.follow();
                }
                Some((run, message)) = self.downs.next() => self.take_down(run, message).await,
                Some((host, message)) = self.ups.next() => self.take_up(host, message).await,
                message = self.teams.next() => {
                    let heard = self.teams.hear(message).await;
                    self.deliver(heard);
                }
                _ = ticks.tick() => self.tick().await,
            }
        };
        self.leave().await;
    }

    async fn leave(&mut self) {
        // Unconstrained, since a task that has used up its turn finds every channel empty.
        while let Some(Some((host, message))) =
            tokio::task::unconstrained(self.ups.next()).now_or_never()
        {
            self.take_up(host, message).await;
        }
        for host in std::mem::take(&mut self.hosts).into_keys() {
            self.tell(&ToHub::Close(host)).await;
        }
        self.connection.flush().await;
    }

    fn follow(&mut self) {
        let found = self.search.hub(self.connection.is_up());
        self.has_hub = found.is_some();
        let Some((run, name)) = found.filter(|found| self.hub.as_ref() != Some(found)) else {
            return;
        };
        if self.hub.replace((run, name.clone())).is_none_or(|(_, former)| former != name) {
            self.teams.move_to(name);
        }
        self.fetcher = Fetcher::default();
        // A host must know where one run's messages end. One with no room for that is hung up on.
        let deaf = self.hosts.extract_if(|_, host| {
            std::mem::take(&mut host.is_answered)
                && host.down.try_send(Down::Away(Missing::Hub)).is_err()
        });
        deaf.for_each(|(host, _)| self.teams.close(host));
    }

    async fn tell(&mut self, message: &ToHub) {
        if let Some((hub, _)) = self.hub {
            self.connection.publish(&messages::to_hub(hub), message).await;
        }
    }

    async fn open_host(&mut self, token: Option<(TokenHash, Option<Name>)>, end: HubEnd) {
        let HubEnd { tx: down, mut rx } = end;
        let (token, robot) = token.unzip();
        let id = self.teams.open(robot.flatten().map_or(Peer::Owner, Peer::Robot));
        let ups = stream::poll_fn(move |task| rx.poll_recv(task)).map(Some);
        self.ups.push(ups.chain(stream::iter([None])).map(move |up| (id, up)).boxed());
        let trusted_until = self.now() + AWAY_AFTER_MS;
        let host =
            HostConnection { token, down, trusted_until, is_answered: false, sent_in_tick: 0 };
        self.hosts.insert(id, host);
        self.tell(&ToHub::Open(id, token)).await;
    }

    fn close(&mut self, host: ConnectionId) {
        self.hosts.remove(&host);
        self.teams.close(host);
        self.fetcher.close(host);
    }

    async fn take_up(&mut self, id: ConnectionId, message: Option<Up>) {
        let Some(host) = self.hosts.get_mut(&id) else { return };
        match message {
            Some(Up::TeamUpdates(updates)) => {
                let heard = self.teams.say(id, updates).await;
                self.deliver(heard);
            }
            Some(up) if host.sent_in_tick >= MOST_IN_TICK || bus::is_greedy(&up, &host.down) => {}
            // What is kept may be stale while the hub is away. The host asks again on its return.
            Some(Up::Fetch(_)) if !self.has_hub || self.clock.now() > host.trusted_until => {}
            Some(Up::Fetch(after)) => {
                host.sent_in_tick += 1;
                self.fetch(id, after).await;
            }
            Some(message) => {
                host.sent_in_tick += 1;
                self.tell(&ToHub::Up(id, message)).await;
            }
            None => {
                self.close(id);
                self.tell(&ToHub::Close(id)).await;
            }
        }
    }

    async fn fetch(&mut self, host: ConnectionId, after: Option<EntryId>) {
        let steps = self.fetcher.fetch(host, after, self.now());
        self.carry_out(steps).await;
    }

    async fn carry_out(&mut self, steps: impl IntoIterator<Item = FetchStep>) {
        for step in steps {
            match step {
                FetchStep::Ask(id, after) => self.tell(&ToHub::Up(id, Up::Fetch(after))).await,
                FetchStep::Answer(id, batch) => {
                    self.hosts.get(&id).inspect(|host| bus::offer(&host.down, Down::Log(batch)));
                }
            }
        }
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }

    async fn take_down(&mut self, sender: Run, message: ToClient) {
        match message {
            _ if self.hub.as_ref().is_none_or(|(hub, _)| *hub != sender) => {}
            ToClient::Closed(host) => self.close(host),
            ToClient::Down(mut hosts, message) => {
                hosts.retain(|id| self.hosts.contains_key(id));
                self.teams.heed(&message);
                let trusted_until = self.now() + AWAY_AFTER_MS;
                for id in &hosts {
                    let Some(host) = self.hosts.get_mut(id) else { continue };
                    host.trusted_until = trusted_until;
                    host.is_answered = true;
                    bus::offer(&host.down, message.clone());
                }
                if let Down::Log(batch) = message {
                    let steps = self.fetcher.hear(&hosts, &batch, self.now());
                    self.carry_out(steps).await;
                }
            }
        }
    }

    fn deliver(&self, heard: Vec<(ConnectionId, TeamUpdates)>) {
        for (id, updates) in heard {
            self.hosts.get(&id).inspect(|host| bus::offer(&host.down, Down::TeamUpdates(updates)));
        }
    }

    /// Tells each host that does not hear the hub that it is away, and asks the hub to accept it.
    async fn tick(&mut self) {
        self.follow();
        self.teams.sweep();
        let now = self.now();
        let missing = match self.search.other_version().filter(|_| !self.has_hub) {
            _ if !self.connection.is_up() => Missing::Bus,
            Some((hub, protocol)) => {
                let notice = ToHub::OtherVersion(PROTOCOL);
                self.connection.publish(&messages::to_hub(hub), &notice).await;
                Missing::Version(protocol)
            }
            None => Missing::Hub,
        };
        let mut messages = vec![ToHub::Alive];
        for (&id, host) in &mut self.hosts {
            host.sent_in_tick = 0;
            let is_away = !self.has_hub || now > host.trusted_until;
            if is_away {
                bus::offer(&host.down, Down::Away(missing));
            }
            if self.has_hub && (is_away || !host.is_answered) {
                messages.push(ToHub::Open(id, host.token));
            }
        }
        for message in &messages {
            self.tell(message).await;
        }
        let retry = self.fetcher.tick(self.now());
        self.carry_out(retry).await;
    }
}

//! Starting and stopping a hub, and the handle to a running one.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use actix::{Actor, Addr, Arbiter, ArbiterHandle};
use actix_web::dev::ServerHandle;
use actix_web::web::Data;
use tokio::sync::{Mutex, watch};
use tutela_core::gateway::{Found, Gateway, Question};
use tutela_core::log::{Change, Entry, Plan};
use tutela_core::task::Task;
use tutela_core::wire::Query;
use tutela_core::{EntryId, Mode, Moment, Revision};
use tutela_runtime::bus::{self, HostEnd};
use tutela_runtime::store::formats::FLEET;

use crate::error::aside;
use crate::fleet_file::FleetFile;
use crate::http::version::VersionCheck;
use crate::http::{Credential, Keys, Listener, LoginCode};
use crate::monitor::{Attach, Monitor};
use crate::reading::Reading;
use crate::store::{Close, LogFile, Store};
use crate::teacher_gateway::{TeacherGateway, With};
use crate::trial_file::TrialFile;
use crate::views::Status;
use crate::writing::new_stamp;
use crate::{Contact, Error, Folder, OWNER, Tokens};

/// How a hub is to run.
#[derive(Clone, Debug)]
pub struct Config {
    /// Its data folder, made if need be.
    pub data: PathBuf,
    /// Its task, which must fit the lessons in the folder.
    pub task: Task,
    /// Where it serves its API and page, if it does.
    pub listen: Option<Listen>,
    /// Whether the queue goes by the ages that hosts report, and hosts in this process never time
    /// out: for lockstep runs, which must be repeatable.
    pub world_clock: bool,
    /// Whether a write waits for the disk. Only a folder that is thrown away can do without.
    pub durable: bool,
}

/// Where a hub listens.
#[derive(Clone, Debug)]
pub struct Listen {
    /// Any address but loopback is served with TLS.
    pub address: SocketAddr,
    /// The PEM files of a certificate and its key, in place of the hub's own.
    pub tls: Option<(PathBuf, PathBuf)>,
}

/// A running hub. It has threads of its own, so busy hosts never delay it.
#[derive(Clone)]
pub struct Hub(
    pub(crate) Arc<Parts>,
    /// The token that must still be valid when a write through this handle commits.
    pub(crate) Option<Credential>,
);

pub(crate) struct Parts {
    pub gateway: Addr<TeacherGateway>,
    pub gateway_thread: ArbiterHandle,
    pub store: Addr<Store>,
    pub store_thread: ArbiterHandle,
    pub monitor: Addr<Monitor>,
    pub fleet_file: FleetFile,
    pub clock: tutela_runtime::Clock,
    /// `None` once the hub has stopped.
    pub trials: std::sync::Mutex<Option<TrialFile>>,
    pub tokens: Tokens,
    /// Held from a plan to its last entry, so that no other write comes between.
    pub pen: Mutex<()>,
    /// Whether the write that has the pen is of many lessons.
    pub is_long_write: watch::Sender<bool>,
    pub reading: Reading,
    pub contact: Option<Contact>,
    pub login_code: LoginCode,
    pub versions: VersionCheck,
    /// Set once the hub listens.
    pub keys: OnceLock<Data<Keys>>,
    server: OnceLock<ServerHandle>,
}

/// The link that logs a browser in. Browsers send no part after `#` to any server.
pub fn login_link(url: &str, token: &str) -> String {
    format!("{}/#token={token}", url.trim_end_matches('/'))
}

impl Hub {
    /// Starts a hub. Call it inside an actix `System`.
    pub async fn start(config: Config) -> Result<Self, Error> {
        let (folder, door, store, rules, fleet_file, tracks, trials) = aside(move || {
            let folder = Folder::create(&config.data)?;
            let lock = folder.lock()?;
            let (mut log, mut trials) = folder.open_for_hub(config.durable)?;
            let door = config.listen.as_ref().map(|it| Listener::open(it, &folder)).transpose()?;
            folder.forget_contact()?;
            let mut rules = load(&mut log, &config)?;
            let (fleet_file, registry) = FleetFile::open(folder.file(&FLEET))?;
            rules.restore_registry(registry, Moment::default());
            trials.rewind(rules.log().head().revision)?;
            Ok::<_, Error>((
                folder,
                door,
                Store::new(log, lock),
                rules,
                fleet_file,
                trials.tracks()?,
                trials,
            ))
        })
        .await??;

        let tokens = Tokens::open(&folder)?;
        // Before anyone is let in, in case the hub stopped just after it took a revocation back.
        tokens.reconcile(rules.revoked())?;

        let (gateway_thread, store_thread) = (Arbiter::new().handle(), Arbiter::new().handle());
        let monitor = Monitor::start_in_arbiter(&gateway_thread, |_| Monitor::new(tracks));
        let parts = Arc::new(Parts {
            monitor: monitor.clone(),
            fleet_file: fleet_file.clone(),
            clock: tutela_runtime::Clock::start(),
            trials: Some(trials).into(),
            gateway: TeacherGateway::start_in_arbiter(&gateway_thread, |_| {
                TeacherGateway::new(rules, monitor, fleet_file)
            }),
            store: Store::start_in_arbiter(&store_thread, |_| store),
            gateway_thread,
            store_thread,
            tokens,
            pen: Mutex::default(),
            is_long_write: watch::Sender::default(),
            reading: Reading::default(),
            login_code: LoginCode::default(),
            versions: VersionCheck::new("hub"),
            contact: door.as_ref().map(|door| door.contact.clone()),
            keys: OnceLock::new(),
            server: OnceLock::new(),
        });
        let hub = Self(parts, None);
        hub.0.monitor.do_send(Attach(hub.clone()));
        hub.0.gateway_thread.spawn(hub.clone().keep_saving_pauses());
        hub.0.gateway_thread.spawn(hub.clone().keep_sharing_revocations());
        hub.0.gateway_thread.spawn(hub.clone().keep_warning_of_gaps());
        if let Err(error) = door.map_or(Ok(()), |door| hub.serve(door, &folder)) {
            hub.stop().await;
            return Err(error);
        }
        Ok(hub)
    }

    fn serve(&self, door: Listener, folder: &Folder) -> Result<(), Error> {
        let contact = door.contact.clone();
        self.0.server.set(door.serve(self)?).ok();
        tracing::debug!(url = contact.url, data = %folder.path().display(), "the hub listens");
        folder.set_contact(&contact)
    }

    /// Where it listens, if it does.
    pub fn url(&self) -> Option<&str> {
        self.0.contact.as_ref().map(|contact| contact.url.as_str())
    }

    /// The link that logs the owner in, if it listens. It holds the owner's token, so show it
    /// only on a terminal.
    pub fn login_link(&self) -> Option<String> {
        self.0.contact.as_ref().map(|contact| login_link(&contact.url, &contact.token))
    }

    /// A link that logs the owner in once, within two minutes, for a browser's command line.
    pub fn one_time_link(&self) -> Option<String> {
        Some(format!("{}/#code={}", self.url()?, self.0.login_code.issue(self.0.clock.now())))
    }

    /// A line for a host in this process.
    pub fn connect(&self) -> HostEnd {
        let (host_end, hub_end) = bus::connection();
        self.0.gateway.do_send(With(Box::new(|gateway| gateway.open_local(hub_end))));
        host_end
    }

    /// The first `limit` questions, as of all that hosts in this process sent before the call.
    pub async fn questions(&self, limit: usize) -> Result<Vec<Question>, Error> {
        self.with(move |gateway| gateway.rules.questions(limit, gateway.now())).await
    }

    /// How the fleet and the teaching are going.
    pub async fn status(&self) -> Result<Status, Error> {
        self.with(|gateway| gateway.status()).await
    }

    /// Finishes the write under way, hangs up on everyone, and frees the folder and the port.
    pub async fn stop(&self) {
        if let Some(server) = self.0.server.get() {
            server.stop(false).await;
        }
        self.save_pauses().await.ok();
        let _pen = self.0.pen.lock().await;
        let hub = self.clone();
        aside(move || hub.0.trials.lock().map(|mut file| drop(file.take())).is_ok()).await.ok();
        self.0.fleet_file.close().await;
        self.0.store.send(Close).await.ok();
        self.0.store_thread.stop();
        self.0.gateway_thread.stop();
    }

    pub(crate) async fn with<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut TeacherGateway) -> R + Send + 'static,
    ) -> Result<R, Error> {
        Ok(self.0.gateway.send(With(Box::new(work))).await?)
    }

    /// Asks the hosts about robots, and gives the task that the result is in.
    pub(crate) async fn find(&self, query: Query) -> Result<(Found, Arc<Task>), Error> {
        let asked = self.with(|gateway| (gateway.query(query), gateway.rules.log().task().clone()));
        let (found, task) = asked.await?;
        Ok((found.await.map_err(|_| Error::Stopped)?, task))
    }
}

/// Reads the log, and brings its task up to date.
fn load(
    log: &mut LogFile,
    Config { data, task, world_clock, .. }: &Config,
) -> Result<Gateway, Error> {
    let mode = if *world_clock { Mode::Lockstep } else { Mode::Real };
    let (start, at) = (Moment::default(), jiff::Timestamp::now());
    let mut rules: Option<Gateway> = None;
    log.read(|entries| {
        Ok(match &mut rules {
            Some(rules) => rules.append(entries, start),
            None => rules.insert(Gateway::new(&entries[0], mode)?).append(&entries[1..], start),
        }?)
    })?;
    let Some(mut rules) = rules else {
        let mark = EntryId { revision: Revision(0), stamp: new_stamp() };
        let first =
            [Entry { mark, teacher: OWNER.into(), at, change: Change::Task(task.source.clone()) }];
        log.append(&first)?;
        return Ok(Gateway::new(&first[0], mode)?);
    };
    let plan = rules.log().plan_task(task).map_err(|it| Error::TaskChange(data.clone(), it))?;
    if let Plan::Write(change) = plan {
        let entries: Vec<_> = rules.entries(vec![change], OWNER.into(), at, new_stamp).collect();
        log.append(&entries)?;
        rules.append(&entries, start)?;
    }
    Ok(rules)
}

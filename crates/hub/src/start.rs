//! Starting a hub: opening its folder, and then its actors, its background tasks and its port.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use actix::{Actor, Arbiter};
use tokio::sync::mpsc;
use tutela_core::gateway::Gateway;
use tutela_core::log::{Change, Entry, Plan};
use tutela_core::practice::Tracks;
use tutela_core::task::Task;
use tutela_core::{EntryId, Mode, Moment, Revision};
use tutela_runtime::store::formats::{FLEET, LOG, PICTURES, SHADOW, TRIALS};

use crate::fleet_file::FleetFile;
use crate::gateway::{GatewayHandle, TeacherGateway};
use crate::http::Listener;
use crate::hub::Parts;
use crate::lesson_reader::LessonReader;
use crate::log_file::LogFile;
use crate::pictures::Pictures;
use crate::practice::monitor::{MAILBOX, Monitor};
use crate::practice::results::ResultsReader;
use crate::practice::{Pools, Recorder, Relearner, TrialFile, Trials};
use crate::revocations::Revocations;
use crate::shadow::{Scorer, ShadowFile};
use crate::showing::{Drives, ExampleTaker};
use crate::write::{WriterHandle, new_stamp};
use crate::writes::{pause, recovery};
use crate::{Error, Folder, Hub, Listen, OWNER, Tokens, reviewer};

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

/// All that a hub takes from its folder.
struct Opened {
    lock: File,
    log: LogFile,
    pictures: Pictures,
    gateway: Gateway,
    fleet_file: FleetFile,
    shadow_file: ShadowFile,
    tracks: Tracks,
    trial_file: TrialFile,
    tokens: Arc<Tokens>,
    listener: Option<Listener>,
}

impl Hub {
    /// Starts a hub. Call it inside an actix `System`.
    pub async fn start(config: Config) -> Result<Self, Error> {
        let Opened {
            lock,
            log,
            pictures,
            gateway,
            fleet_file,
            shadow_file,
            tracks,
            trial_file,
            tokens,
            listener,
        } = tokio::task::spawn_blocking(move || open(&config)).await??;
        let thread = Arbiter::new().handle();
        let writer_thread = Arbiter::new().handle();
        let (to_monitor, inbox) = mpsc::channel(MAILBOX);
        let actor = TeacherGateway::new(gateway, to_monitor, fleet_file.clone());
        let gateway = GatewayHandle(TeacherGateway::start_in_arbiter(&thread, |_| actor));
        let writer =
            WriterHandle::start(&writer_thread, gateway.clone(), log, pictures.clone(), lock);
        let trials = Trials::new(trial_file, gateway.clone());
        let relearner = Relearner::new(trials.clone(), gateway.clone());
        let pools = Pools::new(trials.clone(), gateway.clone(), relearner.clone());
        let recorder = Recorder {
            trials: trials.clone(),
            relearner: relearner.clone(),
            gateway: gateway.clone(),
            writer: writer.clone(),
            auth: listener.as_ref().map(|listener| listener.auth.clone()),
        };
        let revocations = Revocations { tokens, gateway: gateway.clone(), writer: writer.clone() };
        let drives = Drives::new(gateway.clone(), trials.clone());
        let taker = ExampleTaker {
            drives: drives.clone(),
            revocations: revocations.clone(),
            auth: recorder.auth.clone(),
        };
        let lessons = Arc::new(LessonReader::new(gateway.clone(), writer.clone()));
        let shadow = Scorer::new(gateway.clone(), lessons.clone(), shadow_file);
        thread.spawn(shadow.clone().keep_scoring());
        thread.spawn(reviewer::keep_reviewing(gateway.clone()));
        thread.spawn(pause::keep_saving(writer.clone()));
        thread.spawn(revocations.clone().keep_sharing());
        thread.spawn(recovery::keep_warning_of_gaps(gateway.clone()));
        let parts = Parts {
            lessons,
            shadow,
            monitor: Monitor::start(&thread, tracks, recorder, pools.clone(), taker, inbox),
            threads: [writer_thread, thread.clone()],
            login: listener.as_ref().map(|listener| listener.login.clone()),
            server: OnceLock::new(),
            results: ResultsReader::new(trials.clone(), gateway.clone()),
            writer,
            pictures,
            trials,
            relearner,
            pools,
            drives,
            revocations,
            fleet_file,
        };
        let hub = Self { gateway, parts: Arc::new(parts), credential: None };
        if let Err(error) = listener.map_or(Ok(()), |listener| listener.serve(&hub, &thread)) {
            hub.stop().await;
            return Err(error);
        }
        Ok(hub)
    }
}

fn open(config: &Config) -> Result<Opened, Error> {
    let folder = Folder::create(&config.data)?;
    let lock = folder.lock()?;
    folder.check_and_upgrade()?;
    let mut log = LogFile(folder.file(&LOG).open_checked(config.durable)?);
    let listener = config.listen.as_ref().map(|at| Listener::open(at, &folder)).transpose()?;
    folder.forget_contact()?;
    let mut gateway = load(&mut log, config)?;
    let pictures = Pictures::new(folder.file(&PICTURES), config.durable);
    gateway.update_attachments(&[], pictures.attachments()?);
    let (fleet_file, registry) = FleetFile::open(folder.file(&FLEET))?;
    gateway.restore_registry(registry, Moment::default());
    let (shadow_file, sightings) = ShadowFile::open(folder.file(&SHADOW), gateway.log().task())?;
    gateway.restore_sightings(sightings);
    let mut trial_file = TrialFile::new(folder.file(&TRIALS), config.durable);
    trial_file.rewind(gateway.log().head().revision)?;
    let tracks = trial_file.tracks()?;
    let tokens = Arc::new(Tokens::open(&folder)?);
    // Before anyone is let in, in case the hub stopped just after it took a revocation back.
    tokens.reconcile(gateway.revoked())?;
    Ok(Opened {
        lock,
        log,
        pictures,
        gateway,
        fleet_file,
        shadow_file,
        tracks,
        trial_file,
        tokens,
        listener,
    })
}

/// Reads the log, and brings its task up to date.
fn load(log: &mut LogFile, config: &Config) -> Result<Gateway, Error> {
    let Config { data, task, world_clock, .. } = config;
    let mode = if *world_clock { Mode::Lockstep } else { Mode::Real };
    let start = Moment::default();
    let at = jiff::Timestamp::now();
    let mut read: Option<Gateway> = None;
    log.read(|entries| {
        Ok(match &mut read {
            Some(gateway) => gateway.append(entries, start),
            None => read.insert(Gateway::new(&entries[0], mode)?).append(&entries[1..], start),
        }?)
    })?;
    let Some(mut gateway) = read else {
        let id = EntryId { revision: Revision(0), stamp: new_stamp() };
        let change = Change::Task(task.source.clone());
        let first = [Entry { mark: id, teacher: OWNER.into(), at, change }];
        log.append(&first, None)?;
        return Ok(Gateway::new(&first[0], mode)?);
    };
    let plan = gateway.log().plan_task(task);
    if let Plan::Write(change) = plan.map_err(|cause| Error::TaskChange(data.clone(), cause))? {
        let entries = gateway.log_end().entries(vec![change], OWNER.into(), at, new_stamp);
        log.append(&entries, None)?;
        gateway.append(&entries, start)?;
    }
    Ok(gateway)
}

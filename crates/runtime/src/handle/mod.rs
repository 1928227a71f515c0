//! What a host shares with its robots and their driver, all on one thread.

mod turn;

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use actix::Addr;
use tokio::sync::{Mutex, Notify, mpsc};
pub use turn::HostGuard;
use tutela_core::host::{HostState, RobotId};
use tutela_core::wire::{HEARTBEAT_MS, Up};
use tutela_core::{Mode, Moment, Revision, Step};

use crate::Clock;
use crate::practice_store::PracticeStore;
use crate::robot::Robot;
use crate::team_file::TeamFile;

/// One decision of one robot.
pub struct Decided {
    /// Who.
    pub robot: RobotId,
    /// What, or `None` if the robot panicked.
    pub step: Option<Step>,
}

/// Draws a robot's scene, as JSON text.
type Painter = Box<dyn Fn(RobotId) -> Option<String>>;

/// A host's host and clock, and the way to its robots.
pub struct HostHandle {
    host_state: RefCell<HostState>,
    pub(crate) mode: Mode,
    clock: Clock,
    now: Cell<Moment>,
    robots: RefCell<Vec<Option<Addr<Robot>>>>,
    /// The robots share a thread with their driver, so they answer here rather than by mail.
    decided: RefCell<Vec<Decided>>,
    deciding: Cell<usize>,
    all_decided: Notify,
    turns: Mutex<()>,
    /// Counts the lessons, pauses and fits that have come.
    epoch: Cell<u64>,
    changed: Notify,
    /// When the host will next speak, and how to make that sooner.
    pub(crate) alarm: Cell<Moment>,
    pub(crate) stirred: Notify,
    pub(crate) uplink: RefCell<Option<mpsc::Sender<Up>>>,
    /// Whether the link has yet succeeded or failed.
    pub(crate) uplink_tried: Cell<bool>,
    pub(crate) painter: RefCell<Option<Painter>>,
    /// Where an agent stores its Q tables.
    pub(crate) practice_store: RefCell<Option<PracticeStore>>,
    /// Where an agent stores who is in its teams.
    pub(crate) team_file: OnceCell<TeamFile>,
}

impl HostHandle {
    pub(crate) fn new(host_state: HostState, mode: Mode) -> Self {
        Self {
            host_state: RefCell::new(host_state),
            mode,
            clock: Clock::start(),
            now: Cell::default(),
            robots: RefCell::default(),
            decided: RefCell::default(),
            deciding: Cell::new(0),
            all_decided: Notify::new(),
            turns: Mutex::new(()),
            epoch: Cell::new(0),
            changed: Notify::new(),
            alarm: Cell::default(),
            stirred: Notify::new(),
            uplink: RefCell::default(),
            uplink_tried: Cell::new(false),
            painter: RefCell::default(),
            practice_store: RefCell::default(),
            team_file: OnceCell::new(),
        }
    }

    /// The host's robots and log. Do not hold this across an `await`.
    pub fn state(&self) -> Ref<'_, HostState> {
        self.host_state.borrow()
    }

    pub(crate) fn state_mut(&self) -> RefMut<'_, HostState> {
        self.host_state.borrow_mut()
    }

    /// The time at which the current turn began.
    pub fn now(&self) -> Moment {
        self.now.get()
    }

    /// Sets a lockstep host's clock.
    pub fn set_clock(&self, now: Moment) {
        self.now.set(now);
    }

    /// Moves a lockstep host's clock on.
    pub fn advance(&self, ms: u64) {
        self.now.set(self.now() + ms);
    }

    /// Has the dashboard's pictures of robots drawn by `painter`.
    pub fn paint_with(&self, painter: impl Fn(RobotId) -> Option<String> + 'static) {
        self.painter.replace(Some(Box::new(painter)));
    }

    /// Waits for the floor. While a turn lasts, task and policies stay as they are.
    pub async fn turn(self: &Rc<Self>) -> HostGuard<'_> {
        let guard = self.turns.lock().await;
        if !self.mode.is_lockstep() {
            self.now.set(self.clock.now());
        }
        HostGuard::new(self, guard)
    }

    /// A number that grows whenever waiting robots may have cause to think again.
    pub fn epoch(&self) -> u64 {
        self.epoch.get()
    }

    /// Waits until `holds`, which is tried whenever the epoch grows.
    pub async fn until(&self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.changed.notified().await;
        }
    }

    /// Waits until the host has the log up to `revision`, and has fitted it.
    pub async fn caught_up(&self, revision: Revision) {
        self.until(|handle| {
            let host_state = handle.state();
            host_state.log().head().revision >= revision && host_state.log().unfitted().is_none()
        })
        .await;
    }

    /// Waits until the host has a line to the hub.
    pub async fn connected(&self) {
        self.until(|handle| handle.state().is_connected()).await;
    }

    /// Sends a report now, and waits for room to do so. A lockstep host sends no others.
    pub async fn report(&self) {
        let report = self.state_mut().report(self.now());
        self.send(Up::Report(Box::new(report))).await;
    }

    /// Waits until the monitor has given the host its tables and recorded its trials, or is out of
    /// reach. A lockstep host does neither by itself.
    pub async fn sync_practice(&self) {
        let mut is_heartbeat = false;
        while self.state().lacks_tables() || self.state().has_unsent() {
            let (messages, epoch) = (self.state_mut().tell_monitor(is_heartbeat), self.epoch());
            for message in messages {
                self.send(Up::Monitor(message)).await;
            }
            let changed = self.until(|handle| handle.epoch() != epoch);
            let patience = Duration::from_millis(HEARTBEAT_MS);
            is_heartbeat = tokio::time::timeout(patience, changed).await.is_err();
        }
    }

    /// Cuts short the trials under way, and gives the monitor a moment to record them all.
    pub async fn hand_in_trials(self: &Rc<Self>) {
        const PATIENCE: Duration = Duration::from_secs(2);
        let turn = self.turn().await;
        let robots: Vec<_> = self.state().practising().collect();
        turn.interrupt(&robots).await;
        drop(turn);
        tokio::time::timeout(PATIENCE, self.sync_practice()).await.ok();
    }

    /// Ends all robots, and tells the hub that they are gone.
    pub async fn dismiss(&self) {
        let run = self.state().run();
        self.send(Up::Bye(run)).await;
        self.uplink.take();
        self.robots.take();
    }

    /// Tells the hub that the host has no robots and is about to end, if the line has room.
    pub(crate) fn offer_bye(&self) {
        if let Some(uplink) = &*self.uplink.borrow() {
            uplink.try_send(Up::Bye(self.state().run())).ok();
        }
    }

    async fn send(&self, message: Up) {
        let uplink = self.uplink.borrow().clone();
        if let Some(uplink) = uplink {
            uplink.send(message).await.ok();
        }
    }

    pub(crate) fn note_change(&self) {
        self.epoch.set(self.epoch.get() + 1);
        self.changed.notify_waiters();
    }

    pub(crate) fn post(&self, decided: Decided) {
        self.decided.borrow_mut().push(decided);
    }

    pub(crate) fn finish_one(&self) {
        self.deciding.set(self.deciding.get() - 1);
        if self.deciding.get() == 0 {
            self.all_decided.notify_one();
        }
    }
}

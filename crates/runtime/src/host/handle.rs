//! The way to a running host: its state, its clock and its connection to the hub.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::{Mutex, Notify, mpsc};
use tutela_core::host::{HostState, Reach, RobotId};
use tutela_core::outcomes::Outcomes;
use tutela_core::wire::{HEARTBEAT_MS, Up};
use tutela_core::{Mode, Moment, Revision};

use super::guard::{HostGuard, RobotActors};
use super::shared::Shared;
use crate::Clock;
use crate::store::AgentStores;

/// Draws a robot's scene, as JSON text.
type DrawScene = Box<dyn Fn(RobotId) -> Option<String>>;

/// The way to a running host.
pub struct HostHandle {
    pub(super) shared: Rc<Shared>,
    pub(super) mode: Mode,
    clock: Clock,
    robots: RobotActors,
    lock: Mutex<()>,
    /// Counts the lessons, pauses and fits that have come.
    epoch: Cell<u64>,
    changed: Notify,
    uplink: RefCell<Option<mpsc::Sender<Up>>>,
    /// Whether the link has yet succeeded or failed.
    pub(crate) uplink_tried: Cell<bool>,
    pub(super) draw_scene: RefCell<Option<DrawScene>>,
}

impl HostHandle {
    pub(super) fn new(state: HostState, mode: Mode) -> Self {
        let shared = Shared {
            state: RefCell::new(state),
            now: Cell::default(),
            batch: Default::default(),
            report_timer: Default::default(),
            stores: RefCell::default(),
        };
        Self {
            shared: Rc::new(shared),
            mode,
            clock: Clock::start(),
            robots: RefCell::default(),
            lock: Mutex::new(()),
            epoch: Cell::new(0),
            changed: Notify::new(),
            uplink: RefCell::default(),
            uplink_tried: Cell::new(false),
            draw_scene: RefCell::default(),
        }
    }

    /// Has practice and teams stored from here on.
    pub(crate) fn store_in(&self, stores: AgentStores) {
        self.shared.stores.replace(Some(stores));
    }

    /// Stores what is left, and waits for the disk.
    pub(crate) async fn close_stores(&self) {
        drop(self.lock().await);
        if let Some(stores) = self.shared.stores.take() {
            stores.close().await;
        }
    }

    /// The host's robots and log. Do not hold this across an `await`.
    pub fn state(&self) -> Ref<'_, HostState> {
        self.shared.state.borrow()
    }

    pub(crate) fn state_mut(&self) -> RefMut<'_, HostState> {
        self.shared.state.borrow_mut()
    }

    /// The time at which the host was last locked.
    pub fn now(&self) -> Moment {
        self.shared.now.get()
    }

    /// Sets a lockstep host's clock.
    pub fn set_clock(&self, now: Moment) {
        self.shared.now.set(now);
    }

    /// Moves a lockstep host's clock on.
    pub fn advance(&self, ms: u64) {
        self.shared.now.set(self.now() + ms);
    }

    /// Has the dashboard's pictures of robots drawn by `draw`.
    pub fn draw_scenes_with(&self, draw: impl Fn(RobotId) -> Option<String> + 'static) {
        self.draw_scene.replace(Some(Box::new(draw)));
    }

    /// Has the hub told of these totals of the host's worlds, in place of the last.
    pub fn set_outcomes(&self, outcomes: Outcomes) {
        *self.state_mut().outcomes() = outcomes;
    }

    /// Waits for the right to drive the robots. While the guard lives, task and policies stay as
    /// they are.
    pub async fn lock(&self) -> HostGuard<'_> {
        let _lock = self.lock.lock().await;
        if !self.mode.is_lockstep() {
            self.shared.now.set(self.clock.now());
        }
        HostGuard { shared: &self.shared, robots: &self.robots, _lock }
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

    /// Waits until the host is connected to the hub.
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
            let messages = self.state_mut().tell_monitor(is_heartbeat);
            let epoch = self.epoch();
            for message in messages {
                self.send(Up::Monitor(message)).await;
            }
            let changed = self.until(|handle| handle.epoch() != epoch);
            let patience = Duration::from_millis(HEARTBEAT_MS);
            is_heartbeat = tokio::time::timeout(patience, changed).await.is_err();
        }
    }

    /// Waits until the host has the fleet's tables as they are now, or the monitor is out of reach.
    pub async fn sync_pools(&self) {
        self.state_mut().want_pools();
        self.sync_practice().await;
    }

    /// Cuts short the trials under way, and gives the monitor a moment to record them all.
    pub async fn hand_in_trials(&self) {
        const PATIENCE: Duration = Duration::from_secs(2);
        let guard = self.lock().await;
        let robots: Vec<_> = self.state().practising().collect();
        guard.interrupt(&robots).await;
        drop(guard);
        tokio::time::timeout(PATIENCE, self.sync_practice()).await.ok();
    }

    /// Ends all robots, and tells the hub that they are gone.
    pub async fn dismiss(&self) {
        let run = self.state().run();
        self.send(Up::Bye(run)).await;
        self.uplink.take();
        self.robots.take();
    }

    /// Takes a new connection, or the loss of one.
    pub(super) fn connect(&self, reach: Reach, uplink: Option<mpsc::Sender<Up>>) {
        self.state_mut().set_reach(reach, self.now());
        self.uplink.replace(uplink);
        self.uplink_tried.set(true);
        self.note_change();
    }

    /// Sends a message if there is room. What is dropped is said again at a later heartbeat.
    pub(crate) fn offer(&self, message: Up) {
        if self.uplink.borrow().as_ref().is_some_and(|uplink| uplink.try_send(message).is_err()) {
            self.state_mut().repeat_pictures();
        }
    }

    async fn send(&self, message: Up) {
        let uplink = self.uplink.borrow().clone();
        if let Some(uplink) = uplink {
            uplink.send(message).await.ok();
        }
    }

    pub(super) fn note_change(&self) {
        self.epoch.set(self.epoch.get() + 1);
        self.changed.notify_waiters();
    }
}

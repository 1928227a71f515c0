//! What a host shares with its robots and their driver, all on one thread.

use std::cell::{Cell, RefCell};

use tokio::sync::Notify;
use tutela_core::host::{HostState, RobotId};
use tutela_core::{Moment, Step};

use crate::store::AgentStores;

/// One decision of one robot.
pub struct Decided {
    /// Who.
    pub robot: RobotId,
    /// What, or `None` if the robot panicked.
    pub step: Option<Step>,
}

pub(super) struct Shared {
    pub state: RefCell<HostState>,
    /// The time at which the host was last locked.
    pub now: Cell<Moment>,
    pub batch: Batch,
    pub report_timer: ReportTimer,
    /// An agent's databases. A world has none.
    pub stores: RefCell<Option<AgentStores>>,
}

/// The robots that are at work, and what they have decided. They share a thread with their
/// driver, so they answer here rather than by message.
#[derive(Default)]
pub(super) struct Batch {
    decided: RefCell<Vec<Decided>>,
    busy: Cell<usize>,
    finished: Notify,
}

impl Batch {
    pub fn start_one(&self) {
        self.busy.set(self.busy.get() + 1);
    }

    pub fn post(&self, decided: Decided) {
        self.decided.borrow_mut().push(decided);
    }

    pub fn finish_one(&self) {
        self.busy.set(self.busy.get() - 1);
        if self.busy.get() == 0 {
            self.finished.notify_one();
        }
    }

    pub async fn collect(&self, decided: &mut Vec<Decided>) {
        while self.busy.get() > 0 {
            self.finished.notified().await;
        }
        decided.clear();
        std::mem::swap(decided, &mut self.decided.borrow_mut());
    }
}

/// When the host will next speak to the hub.
#[derive(Default)]
pub(super) struct ReportTimer {
    pub due: Cell<Moment>,
    pub brought_forward: Notify,
}

impl ReportTimer {
    pub fn bring_forward(&self, due: Moment) {
        if due < self.due.get() {
            self.due.set(due);
            self.brought_forward.notify_one();
        }
    }
}

//! Keeps the hosts of a scripted run in step.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Barrier;

pub(super) struct Hosts {
    barrier: Barrier,
    is_any: AtomicBool,
}

impl Hosts {
    pub fn new(count: usize) -> Self {
        Self { barrier: Barrier::new(count), is_any: AtomicBool::new(false) }
    }

    /// Waits until every host has come here.
    pub async fn meet(&self) {
        self.barrier.wait().await;
    }

    /// The same, and says whether any of them has come with `true`.
    pub async fn any(&self, own: bool) -> bool {
        self.is_any.fetch_or(own, Ordering::SeqCst);
        self.meet().await;
        let is_any = self.is_any.load(Ordering::SeqCst);
        if self.barrier.wait().await.is_leader() {
            self.is_any.store(false, Ordering::SeqCst);
        }
        self.meet().await;
        is_any
    }
}

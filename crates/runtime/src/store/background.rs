//! Writing rows on a thread of their own, so that no decision and no pause waits for the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::{LazyDatabase, StoreError, StoreFile};

/// How soon a write that has failed is tried again.
const RETRY: Duration = Duration::from_secs(1);

/// A change to one row. It takes the place of any earlier change with the same key.
pub trait RowChange: Send + 'static {
    /// What names a row.
    type Key: Ord + Clone + Send;

    /// The row's name.
    fn key(&self) -> Self::Key;

    /// Whether it takes the row away.
    fn is_deletion(&self) -> bool;

    /// Makes the change.
    fn write(&self, database: &Connection) -> rusqlite::Result<usize>;
}

enum Order<C> {
    Write(Vec<C>),
    SetAside(&'static str),
    Flush(oneshot::Sender<bool>),
    Close(oneshot::Sender<bool>),
}

/// The way to a file's thread. The file is made when there is first something to store.
pub struct BackgroundWriter<C>(mpsc::Sender<Order<C>>);

impl<C> Clone for BackgroundWriter<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C: RowChange> BackgroundWriter<C> {
    /// Starts to write to a file that has been checked, and holds the rows in `stored`.
    pub fn start(file: StoreFile, stored: &[C]) -> Self {
        let (orders, received) = mpsc::channel();
        let worker = Worker {
            database: LazyDatabase::new(file),
            stored: stored.iter().map(C::key).collect(),
            pending: BTreeMap::new(),
            has_failed: false,
        };
        std::thread::spawn(move || worker.run(&received));
        Self(orders)
    }

    /// Has the changes stored as soon as the disk allows.
    pub fn write(&self, changes: Vec<C>) {
        if !changes.is_empty() {
            self.0.send(Order::Write(changes)).ok();
        }
    }

    /// Has the file, with the changes so far, moved into a folder that is named for `reason`.
    pub fn set_aside(&self, reason: &'static str) {
        self.0.send(Order::SetAside(reason)).ok();
    }

    /// Waits for the changes so far, and says whether they are stored.
    pub async fn flush(&self) -> bool {
        self.ask(Order::Flush).await
    }

    /// Flushes, and closes the file for good.
    pub async fn close(&self) {
        self.ask(Order::Close).await;
    }

    async fn ask(&self, order: fn(oneshot::Sender<bool>) -> Order<C>) -> bool {
        let (sender, reply) = oneshot::channel();
        self.0.send(order(sender)).ok();
        reply.await.unwrap_or(false)
    }
}

struct Worker<C: RowChange> {
    database: LazyDatabase,
    /// With this, rows that come and go while the disk is full leave nothing pending.
    stored: BTreeSet<C::Key>,
    pending: BTreeMap<C::Key, C>,
    has_failed: bool,
}

impl<C: RowChange> Worker<C> {
    fn run(mut self, orders: &mpsc::Receiver<Order<C>>) {
        let mut is_open = true;
        while is_open {
            let patience = if self.has_failed { RETRY } else { Duration::MAX };
            let first = orders.recv_timeout(patience);
            is_open = !matches!(first, Err(RecvTimeoutError::Disconnected));
            let mut waiters = Vec::new();
            for order in first.into_iter().chain(orders.try_iter()) {
                is_open &= !matches!(order, Order::Close(_));
                match order {
                    Order::Write(changes) => {
                        changes.into_iter().for_each(|change| self.add(change))
                    }
                    Order::SetAside(reason) => self.set_aside(reason),
                    Order::Flush(waiter) | Order::Close(waiter) => waiters.push(waiter),
                }
            }
            let result = self.commit();
            if let Some(error) = result.as_ref().err().filter(|_| !self.has_failed) {
                tracing::error!("{error}; trying again");
            }
            self.has_failed = result.is_err();
            if !is_open {
                self.database.close();
            }
            for waiter in waiters {
                waiter.send(!self.has_failed).ok();
            }
        }
    }

    fn add(&mut self, change: C) {
        let key = change.key();
        if change.is_deletion() && !self.stored.contains(&key) {
            self.pending.remove(&key);
        } else {
            self.pending.insert(key, change);
        }
    }

    fn set_aside(&mut self, reason: &str) {
        if let Err(error) = self.commit() {
            tracing::error!("{error}");
        }
        self.pending.clear();
        self.stored.clear();
        self.database.close();
        let file = self.database.file();
        match file.was_made().then(|| file.set_aside(reason)) {
            Some(Ok(aside)) => {
                tracing::warn!("{} is set aside in {}", file.path().display(), aside.display());
            }
            Some(Err(error)) => tracing::error!("{error}"),
            None => {}
        }
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        if self.pending.is_empty() {
            return Ok(());
        }
        self.database.open()?.write(|database| {
            self.pending.values().try_for_each(|change| change.write(database).map(drop))
        })?;
        for (key, change) in std::mem::take(&mut self.pending) {
            if change.is_deletion() {
                self.stored.remove(&key);
            } else {
                self.stored.insert(key);
            }
        }
        Ok(())
    }
}

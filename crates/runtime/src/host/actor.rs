//! The `Host` actor: it follows the log, refits policies, and speaks to the hub for its robots.

use std::rc::Rc;
use std::time::Duration;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, WrapFuture};
use tokio::sync::mpsc;
use tutela_core::Mode;
use tutela_core::host::{HostState, Reach};
use tutela_core::log::{Learned, LogState, Pauses};
use tutela_core::wire::{Down, Query, Run, Up};

use super::HostHandle;
use super::feed::Feed;
use crate::link::{LinkError, LinkEvent};

/// The robots of one thread.
pub struct Host {
    handle: Rc<HostHandle>,
    is_fitting: bool,
}

impl Actor for Host {
    type Context = Context<Self>;
}

impl Host {
    /// Starts a host on this thread, once it has a log: the stored one, or else the link's first.
    pub async fn launch(
        mut events: mpsc::Receiver<LinkEvent>,
        stored: Option<(LogState, Pauses)>,
        mode: Mode,
    ) -> Result<Rc<HostHandle>, LinkError> {
        let (mut log_state, pauses) = match stored {
            Some(stored) => stored,
            None => first_log(&mut events).await?,
        };
        log_state.fit_all();
        let run = Run(uuid::Uuid::new_v4().as_u64_pair().1);
        let handle = Rc::new(HostHandle::new(HostState::new(run, mode, log_state, pauses), mode));
        let host = Self { handle: handle.clone(), is_fitting: false }.start();
        if !mode.is_lockstep() {
            actix::spawn(speak(handle.clone()));
        }
        let pumped = handle.clone();
        let mut feed = Feed::new(events);
        actix::spawn(async move {
            while let Some(event) = feed.next().await {
                let guard = pumped.lock().await;
                if let LinkEvent::Down(Down::Retired(name)) = &event {
                    guard.retire(name).await;
                }
                host.send(event).await.ok();
            }
        });
        Ok(handle)
    }

    fn learn(&mut self, learned: &Learned, context: &mut Context<Self>) {
        if let Err(error) = self.handle.state_mut().learn(learned, self.handle.now()) {
            tracing::error!("{error}");
        }
        self.handle.note_change();
        self.refit(context);
    }

    /// Fits one policy at a time, off this thread, until none lags.
    fn refit(&mut self, context: &mut Context<Self>) {
        let next = || self.handle.state().next_fit();
        let Some(fit) = (!self.is_fitting).then(next).flatten() else { return };
        self.is_fitting = true;
        let handle = self.handle.clone();
        // In lockstep nobody minds a slow decision, and most of a model is never used.
        let is_live = !handle.mode.is_lockstep();
        let run = move || if is_live { fit.run().prepared() } else { fit.run() };
        let install = async move {
            let fitted = tokio::task::spawn_blocking(run).await?;
            let _guard = handle.lock().await;
            handle.state_mut().install(fitted);
            handle.note_change();
            Ok::<_, tokio::task::JoinError>(())
        };
        context.spawn(install.into_actor(self).map(|installed, host, context| {
            host.is_fitting = false;
            match installed {
                Ok(()) => host.refit(context),
                Err(error) => tracing::error!("a policy could not be fitted: {error}"),
            }
        }));
    }

    fn reply(&self, number: u64, query: &Query) {
        let handle = &self.handle;
        let mut reply = handle.state_mut().reply(query, handle.now());
        if let (Query::Robot(name), Some(draw)) = (query, &*handle.draw_scene.borrow()) {
            reply.scene = handle.state().robot(name).and_then(draw);
        }
        handle.offer(Up::Reply(number, reply));
        if matches!(query, Query::Guide(..) | Query::Drive(..)) {
            handle.note_change();
        }
    }
}

impl Handler<LinkEvent> for Host {
    type Result = ();

    fn handle(&mut self, event: LinkEvent, context: &mut Context<Self>) {
        let now = self.handle.now();
        match event {
            LinkEvent::Connected(reach, uplink) => self.handle.connect(reach, Some(uplink)),
            LinkEvent::Lost(_) => self.handle.connect(Reach::Nobody, None),
            LinkEvent::Learned(learned) => self.learn(&learned, context),
            LinkEvent::Down(Down::TeamUpdates(updates)) => {
                self.handle.state_mut().hear(updates, now)
            }
            LinkEvent::Down(Down::Teams(lists)) => {
                self.handle.state_mut().take_team_lists(lists, now)
            }
            LinkEvent::Fetching => {}
            LinkEvent::Down(Down::Taken(name)) => self.handle.state_mut().yield_name(&name, now),
            LinkEvent::Down(Down::Query(number, query)) => self.reply(number, &query),
            LinkEvent::Down(
                Down::Log(_) | Down::Away(_) | Down::Retired(_) | Down::Recovery(_),
            ) => {}
            LinkEvent::Down(Down::Monitor(message)) => {
                self.handle.state_mut().hear_monitor(message, now);
                self.handle.note_change();
            }
        }
    }
}

/// Waits for a whole log. A hub that cannot be reached gets a few tries, as it may be starting.
/// They are counted anew after each connection that has brought some of the log.
async fn first_log(
    events: &mut mpsc::Receiver<LinkEvent>,
) -> Result<(LogState, Pauses), LinkError> {
    const TRIES: u32 = 6;
    let mut failures = 0;
    let mut has_advanced = false;
    loop {
        match events.recv().await.ok_or(LinkError::Closed)? {
            LinkEvent::Learned(Learned { anew: true, entries, pauses }) => {
                return Ok((LogState::read(entries.iter().map(|entry| &**entry))?, pauses));
            }
            LinkEvent::Fetching => has_advanced = true,
            LinkEvent::Lost(LinkError::Closed | LinkError::Quiet) if has_advanced => {
                has_advanced = false;
                failures = 0;
            }
            LinkEvent::Lost(error) if failures == TRIES || !error.may_pass() => return Err(error),
            LinkEvent::Lost(_) => failures += 1,
            _ => {}
        }
    }
}

/// Tells the hub whatever is due, for as long as the thread lives.
async fn speak(handle: Rc<HostHandle>) {
    let timer = &handle.shared.report_timer;
    loop {
        let guard = handle.lock().await;
        let messages = handle.state_mut().tell(handle.now());
        messages.into_iter().for_each(|message| handle.offer(message));
        timer.due.set(handle.state().due());
        let wait = Duration::from_millis(timer.due.get().since(handle.now()));
        drop(guard);
        tokio::time::timeout(wait, timer.brought_forward.notified()).await.ok();
    }
}

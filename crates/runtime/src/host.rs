//! The `Host` actor: it follows the log, refits policies, and speaks to the hub for its robots.

use std::rc::Rc;
use std::time::Duration;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, WrapFuture};
use tokio::sync::mpsc;
use tutela_core::Mode;
use tutela_core::host::{HostState, Reach};
use tutela_core::log::{Learned, LogState, Pauses};
use tutela_core::wire::{Down, Query, Run, Up};

use crate::HostHandle;
use crate::link::{LinkError, News};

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
        mut news: mpsc::Receiver<News>,
        stored: Option<(LogState, Pauses)>,
        mode: Mode,
    ) -> Result<Rc<HostHandle>, LinkError> {
        let (mut log_state, pauses) = match stored {
            Some(stored) => stored,
            None => first_log(&mut news).await?,
        };
        log_state.fit_all();
        let run = Run(uuid::Uuid::new_v4().as_u64_pair().1);
        let handle = Rc::new(HostHandle::new(HostState::new(run, mode, log_state, pauses), mode));
        let host = Self { handle: handle.clone(), is_fitting: false }.start();
        if !mode.is_lockstep() {
            actix::spawn(speak(handle.clone()));
        }
        let pumped = handle.clone();
        actix::spawn(async move {
            while let Some(news) = news.recv().await {
                let turn = pumped.turn().await;
                if let News::Down(Down::Retired(name)) = &news {
                    turn.retire(name).await;
                }
                host.send(news).await.ok();
            }
        });
        Ok(handle)
    }

    fn connect(&self, uplink: Option<mpsc::Sender<Up>>) {
        self.handle.state_mut().set_reach(
            if uplink.is_some() { Reach::Hub } else { Reach::Nobody },
            self.handle.now(),
        );
        self.handle.uplink.replace(uplink);
        self.handle.uplink_tried.set(true);
        self.handle.note_change();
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
            let _turn = handle.turn().await;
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
        if let (Query::Robot(name), Some(paint)) = (query, &*handle.painter.borrow()) {
            reply.scene = handle.state().robot(name).and_then(paint);
        }
        offer(handle, Up::Reply(number, reply));
        if matches!(query, Query::Guide(..)) {
            handle.note_change();
        }
    }
}

impl Message for News {
    type Result = ();
}

impl Handler<News> for Host {
    type Result = ();

    fn handle(&mut self, news: News, context: &mut Context<Self>) {
        let now = self.handle.now();
        match news {
            News::Connected(uplink) => self.connect(Some(uplink)),
            News::HubAway(uplink) => {
                self.connect(Some(uplink));
                self.handle.state_mut().set_reach(Reach::Teammates, now);
            }
            News::Ahead(uplink) => {
                self.connect(Some(uplink));
                self.handle.state_mut().set_reach(Reach::HubBehind, now);
            }
            News::Lost(_) => self.connect(None),
            News::Learned(learned) => self.learn(&learned, context),
            News::Down(Down::TeamUpdates(updates)) => self.handle.state_mut().hear(updates, now),
            News::Down(Down::Teams(lists)) => self.handle.state_mut().take_team_lists(lists, now),
            News::Down(Down::Taken(name)) => self.handle.state_mut().yield_name(&name, now),
            News::Down(Down::Query(number, query)) => self.reply(number, &query),
            News::Down(Down::Log(_) | Down::Away(_) | Down::Retired(_) | Down::Recovery(_)) => {}
            News::Down(Down::Monitor(message)) => {
                self.handle.state_mut().hear_monitor(message, now);
                self.handle.note_change();
            }
        }
    }
}

/// Waits for a whole log. A hub that cannot be reached gets a few tries, as it may be starting.
async fn first_log(news: &mut mpsc::Receiver<News>) -> Result<(LogState, Pauses), LinkError> {
    const TRIES: u32 = 6;
    let mut failures = 0;
    loop {
        match news.recv().await.ok_or(LinkError::Closed)? {
            News::Learned(Learned { anew: true, entries, pauses }) => {
                return Ok((LogState::read(entries.iter().map(|entry| &**entry))?, pauses));
            }
            News::Lost(error) if failures == TRIES || !error.may_pass() => return Err(error),
            News::Lost(_) => failures += 1,
            _ => {}
        }
    }
}

/// Tells the hub whatever is due, for as long as the thread lives.
async fn speak(handle: Rc<HostHandle>) {
    loop {
        let turn = handle.turn().await;
        let messages = handle.state_mut().tell(handle.now());
        messages.into_iter().for_each(|message| offer(&handle, message));
        handle.alarm.set(handle.state().due());
        let wait = Duration::from_millis(handle.alarm.get().since(handle.now()));
        drop(turn);
        tokio::time::timeout(wait, handle.stirred.notified()).await.ok();
    }
}

/// Sends a message if there is room. What is dropped is said again at a later heartbeat.
fn offer(handle: &HostHandle, message: Up) {
    if handle.uplink.borrow().as_ref().is_some_and(|uplink| uplink.try_send(message).is_err()) {
        handle.state_mut().repeat_pictures();
    }
}

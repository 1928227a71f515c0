//! The one way into the log: a write is planned by the gateway, committed to disk, and appended.
//!
//! Each kind of write is a type that implements [`QuickWrite`] or [`Write`]. The [`Writer`] actor
//! does them one at a time, on a thread of its own, so that no work and no disk delays a pause.

use std::cell::RefCell;
use std::fs::File;
use std::rc::Rc;
use std::sync::Arc;

use actix::{Actor, Addr, ArbiterHandle, AsyncContext, Context, Handler, Message, WrapFuture};
use tokio::sync::{oneshot, watch};
use tutela_core::gateway::{Answers, LogEnd};
use tutela_core::log::{self, Change, Entry, LogError};
use tutela_core::recovery::Draft;
use tutela_core::{Moment, Name, Revision};
use uuid::Uuid;

use crate::auth::Credential;
use crate::gateway::messages::CommitFailed;
use crate::gateway::{GatewayHandle, Request, TeacherGateway};
use crate::log_file::LogFile;
use crate::pictures::Pictures;
use crate::{Error, OWNER};

/// The gateway takes a long write this many lessons at a time, and serves hosts in between.
pub const LESSONS_PER_PART: usize = 128;
/// A pause's reply does not wait for a write of more lessons than this.
const LONG_WRITE: usize = 1000;

/// One kind of write. No other write comes between its plan and its last entry.
pub trait Write: Send + 'static {
    /// What the caller learns, besides the revision.
    type Reply: Send + 'static;

    /// Says what to store. It runs on the writer's thread, and may take long.
    async fn plan(self, turn: &mut Turn) -> Result<(Planned, Self::Reply), Error>;
}

/// A write that the gateway plans in one quick step, on its own thread. Most are of this kind.
pub trait QuickWrite: Send + 'static {
    type Reply: Send + 'static;

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, Self::Reply), Error>;
}

impl<Q: QuickWrite> Write for Q {
    type Reply = Q::Reply;

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, Q::Reply), Error> {
        let (planned, end) = turn.gateway.ask(Plan(self)).await?;
        turn.end = Some(end);
        planned
    }
}

/// What a write stores.
pub enum Planned {
    /// Nothing: it was done at this revision.
    Done(Revision),
    /// Any unsaved pauses, and then these changes, which may answer open questions.
    Changes(Vec<Change>, Answers),
    /// The same, for changes that keep their own teachers and times.
    Drafts(Vec<Draft>),
}

impl From<log::Plan> for Planned {
    fn from(plan: log::Plan) -> Self {
        match plan {
            log::Plan::Done(revision) => Self::Done(revision),
            log::Plan::Write(change) => Self::Changes(vec![change], Answers::new()),
        }
    }
}

impl Planned {
    /// Changes that answer no question. Even with none, unsaved pauses are stored.
    pub fn changes(changes: impl IntoIterator<Item = Change>) -> Self {
        Self::Changes(Vec::from_iter(changes), Answers::new())
    }
}

/// Who writes.
#[derive(Clone)]
pub struct Author {
    pub teacher: Name,
    /// The token that must still be valid at the commit.
    pub credential: Option<Credential>,
}

impl Author {
    /// The hub itself.
    pub fn owner() -> Self {
        Self { teacher: OWNER.into(), credential: None }
    }
}

/// What a write has at hand while it is the only one.
pub struct Turn {
    pub gateway: GatewayHandle,
    pub pictures: Pictures,
    /// Is told what share of the stored entries the gateway has followed.
    pub on_progress: Option<Box<dyn Fn(f64)>>,
    is_long: watch::Sender<bool>,
    end: Option<LogEnd>,
}

impl Turn {
    /// Says how many lessons the write is about.
    pub fn expect_lessons(&self, lessons: usize) {
        self.is_long.send_replace(lessons > LONG_WRITE);
    }
}

/// The address of the [`Writer`].
#[derive(Clone)]
pub struct WriterHandle {
    writer: Addr<Writer>,
    is_long: watch::Receiver<bool>,
}

impl WriterHandle {
    /// Starts the writer on `thread`. It holds the folder's `lock` until it is closed.
    pub fn start(
        thread: &ArbiterHandle,
        gateway: GatewayHandle,
        log: LogFile,
        pictures: Pictures,
        lock: File,
    ) -> Self {
        let (sender, is_long) = watch::channel(false);
        let writer = Writer::start_in_arbiter(thread, |_| Writer {
            gateway,
            pictures,
            is_long: sender,
            file: Rc::new(Some((log, lock)).into()),
        });
        Self { writer, is_long }
    }

    /// Does `write` after those before it, and gives the revision from which it holds. Once this is
    /// polled, the write goes on even if the caller goes away.
    pub async fn write<W: Write>(
        &self,
        author: Author,
        write: W,
    ) -> Result<(Revision, W::Reply), Error> {
        let (reply, result) = oneshot::channel();
        // Not `send`, because actix skips a message whose sender has stopped waiting.
        self.writer.do_send(Job { author, write, reply });
        result.await.map_err(|_| Error::Stopped)?
    }

    /// Waits until a write of many lessons is under way. False means that the writer has stopped.
    pub async fn long_write(&self) -> bool {
        self.is_long.clone().wait_for(|&is_long| is_long).await.is_ok()
    }

    /// Closes the log after the writes so far, and frees the folder for another hub.
    pub async fn close(&self) {
        self.writer.send(Close).await.ok();
    }
}

/// The log's one writer. Its mailbox is the queue of writes.
#[derive(Clone)]
struct Writer {
    gateway: GatewayHandle,
    pictures: Pictures,
    is_long: watch::Sender<bool>,
    /// The log, and the folder's lock. `None` once closed.
    file: Rc<RefCell<Option<(LogFile, File)>>>,
}

impl Writer {
    async fn write<W: Write>(
        &self,
        author: Author,
        write: W,
    ) -> Result<(Revision, W::Reply), Error> {
        let Self { gateway, pictures, is_long, .. } = self.clone();
        let mut turn = Turn { gateway, pictures, on_progress: None, is_long, end: None };
        let (planned, reply) = write.plan(&mut turn).await?;
        let end = match turn.end.take() {
            Some(end) => end,
            None => self.gateway.read(|gateway, _| gateway.log_end()).await?,
        };
        let head = end.revision;
        let at = jiff::Timestamp::now();
        let (entries, answers) = match planned {
            Planned::Done(revision) => return Ok((revision, reply)),
            Planned::Changes(changes, answers) => {
                (end.entries(changes, author.teacher, at, new_stamp), answers)
            }
            Planned::Drafts(drafts) => {
                (end.entries_of_drafts(drafts, at, new_stamp), Answers::new())
            }
        };
        let Some(revision) = entries.last().map(|last| last.mark.revision) else {
            return Ok((head, reply));
        };
        self.commit(&entries, author.credential.as_ref())?;
        self.append(entries, Arc::new(answers), &turn).await?;
        Ok((revision, reply))
    }

    fn commit(&self, entries: &[Entry], credential: Option<&Credential>) -> Result<(), Error> {
        let mut file = self.file.borrow_mut();
        let (log, _) = file.as_mut().ok_or(Error::Stopped)?;
        log.append(entries, credential).inspect_err(|error| {
            if !matches!(error, Error::Revoked) {
                self.gateway.tell(CommitFailed(error.to_string()));
            }
        })
    }

    async fn append(
        &self,
        entries: Vec<Entry>,
        answers: Arc<Answers>,
        turn: &Turn,
    ) -> Result<(), Error> {
        let total = entries.len() as f64;
        let mut rest = entries.into_iter();
        while rest.len() > 0 {
            let entries = next_part(&mut rest);
            let part = Append { entries, answers: answers.clone(), is_last: rest.len() == 0 };
            self.gateway.ask(part).await??;
            turn.on_progress.iter().for_each(|show| show(1.0 - rest.len() as f64 / total));
        }
        Ok(())
    }
}

/// Takes as many entries as the gateway follows at a time.
fn next_part(rest: &mut impl Iterator<Item = Entry>) -> Vec<Entry> {
    let mut part = Vec::new();
    let mut lessons = 0;
    while lessons < LESSONS_PER_PART
        && let Some(entry) = rest.next()
    {
        lessons += entry.change.size();
        part.push(entry);
    }
    part
}

pub fn new_stamp() -> i64 {
    let (high, low) = Uuid::new_v4().as_u64_pair();
    (high ^ low).cast_signed()
}

impl Actor for Writer {
    type Context = Context<Self>;
}

#[derive(Message)]
#[rtype(result = "()")]
struct Job<W: Write> {
    author: Author,
    write: W,
    reply: oneshot::Sender<Result<(Revision, W::Reply), Error>>,
}

impl<W: Write> Handler<Job<W>> for Writer {
    type Result = ();

    fn handle(&mut self, Job { author, write, reply }: Job<W>, context: &mut Context<Self>) {
        let writer = self.clone();
        let work = async move {
            let written = writer.write(author, write).await;
            writer.is_long.send_replace(false);
            reply.send(written).ok();
        };
        context.wait(work.into_actor(self));
    }
}

#[derive(Message)]
#[rtype(result = "()")]
struct Close;

impl Handler<Close> for Writer {
    type Result = ();

    fn handle(&mut self, _: Close, _: &mut Context<Self>) {
        self.pictures.close();
        self.file.take();
    }
}

/// Has the gateway plan a write. The log's end comes with the plan, so no pause falls between them.
struct Plan<W>(W);

impl<W: QuickWrite> Request for Plan<W> {
    type Reply = (Result<(Planned, W::Reply), Error>, LogEnd);

    fn handle(self, actor: &mut TeacherGateway, _: Moment) -> Self::Reply {
        (QuickWrite::plan(self.0, actor), actor.gateway.log_end())
    }
}

/// Has the gateway follow a part of what was stored. Hosts hear all of it with the last part.
struct Append {
    entries: Vec<Entry>,
    answers: Arc<Answers>,
    is_last: bool,
}

impl Request for Append {
    type Reply = Result<(), LogError>;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        actor.store_error = None;
        let result = actor.gateway.follow(&self.entries, &self.answers, now);
        if self.is_last {
            actor.gateway.publish();
        }
        result
    }
}

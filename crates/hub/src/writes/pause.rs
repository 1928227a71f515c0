//! Pausing and resuming. A pause holds before it is written, so it waits for nothing.

use std::time::Duration;

use tutela_core::task::Misfit;
use tutela_core::{Moment, Name, Revision};

use crate::Error;
use crate::gateway::{GatewayHandle, Request, TeacherGateway};
use crate::write::{Author, Planned, QuickWrite, WriterHandle};

/// How often a pause that could not be stored is tried again.
const RETRY: Duration = Duration::from_secs(1);

/// Pauses or resumes one robot, or else the fleet.
#[derive(Clone)]
pub struct SetPaused {
    pub robot: Option<Name>,
    pub paused: bool,
    /// Whose pause it is, even if another write stores it.
    pub teacher: Name,
}

impl SetPaused {
    /// Gives no revision for a pause that holds, and is not stored yet.
    pub async fn run(
        self,
        author: Author,
        gateway: &GatewayHandle,
        writer: &WriterHandle,
    ) -> Result<Option<Revision>, Error> {
        let paused = self.paused;
        gateway.ask(self.clone()).await??;
        let written = tokio::select! {
            // First, since polling the write is what queues it.
            biased;
            written = writer.write(author, self) => written,
            true = writer.long_write(), if paused => return Ok(None),
        };
        match written {
            Err(Error::Unwritable(_)) if paused => Ok(None),
            written => Ok(Some(written?.0)),
        }
    }
}

/// The step that comes before the queue of writes.
impl Request for SetPaused {
    type Reply = Result<(), Misfit>;

    fn handle(self, actor: &mut TeacherGateway, _: Moment) -> Self::Reply {
        if self.paused {
            actor.gateway.pause(self.robot.as_deref(), &self.teacher)?;
            actor.last_asked_to_pause.insert(self.robot);
        } else {
            actor.last_asked_to_pause.remove(&self.robot);
        }
        Ok(())
    }
}

impl QuickWrite for SetPaused {
    type Reply = ();

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        if self.paused {
            // Again, in case a resume that was being stored has lifted it.
            actor.gateway.pause(self.robot.as_deref(), &self.teacher)?;
            return Ok((Planned::changes([]), ()));
        }
        let resume = actor.gateway.log().plan_pause(self.robot.as_deref(), false)?;
        // A resume that waited for its turn must not lift a pause that came after it.
        let is_latest = !actor.last_asked_to_pause.contains(&self.robot);
        Ok((Planned::changes(is_latest.then_some(resume)), ()))
    }
}

/// Stores the pauses that hold and that the log lacks.
pub struct SavePauses;

impl QuickWrite for SavePauses {
    type Reply = ();

    fn plan(self, _: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        Ok((Planned::changes([]), ()))
    }
}

pub async fn keep_saving(writer: WriterHandle) {
    while !matches!(writer.write(Author::owner(), SavePauses).await, Err(Error::Stopped)) {
        tokio::time::sleep(RETRY).await;
    }
}

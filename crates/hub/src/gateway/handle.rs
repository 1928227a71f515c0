//! The address of the gateway, and the things that are often asked of it.

use std::sync::Arc;

use actix::Addr;
use tutela_core::gateway::{Found, Gateway};
use tutela_core::log::LogState;
use tutela_core::practice::PracticeLog;
use tutela_core::task::Task;
use tutela_core::wire::Query;
use tutela_core::{Lesson, Moment, Revision};

use super::actor::Envelope;
use super::messages::FindRobots;
use super::{Request, TeacherGateway};
use crate::Error;

#[derive(Clone)]
pub struct GatewayHandle(pub Addr<TeacherGateway>);

struct Read<F>(F);

impl<T: Send + 'static, F: FnOnce(&Gateway, Moment) -> T + Send + 'static> Request for Read<F> {
    type Reply = T;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> T {
        self.0(&actor.gateway, now)
    }
}

impl GatewayHandle {
    pub async fn ask<R: Request>(&self, request: R) -> Result<R::Reply, Error> {
        Ok(self.0.send(Envelope(request)).await?)
    }

    pub fn tell(&self, request: impl Request) {
        self.0.do_send(Envelope(request));
    }

    /// Looks at the gateway, on its thread. `read` must be quick, and can change nothing.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Gateway, Moment) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(Read(read)).await
    }

    pub async fn read_log<T: Send + 'static>(
        &self,
        read: impl FnOnce(&LogState) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.read(|gateway, _| read(gateway.log())).await
    }

    pub async fn task(&self) -> Result<Arc<Task>, Error> {
        self.read_log(|log| log.task().clone()).await
    }

    /// The lessons, each with its `context` and `picture`.
    pub async fn describe(&self, mut lessons: Vec<Lesson>) -> Result<Vec<Lesson>, Error> {
        self.read(move |gateway, _| {
            lessons.iter_mut().for_each(|lesson| gateway.attachments().describe(lesson));
            lessons
        })
        .await
    }

    /// The task, what the log says of its `q` roles, and the log's revision.
    pub async fn practice_log(&self) -> Result<(Arc<Task>, PracticeLog, Revision), Error> {
        self.read_log(|log| (log.task().clone(), log.practice_log().clone(), log.head().revision))
            .await
    }

    /// Asks the hosts about robots, and gives the task that the result is in.
    pub async fn find(&self, query: Query) -> Result<(Found, Arc<Task>), Error> {
        let (found, task) = self.ask(FindRobots(query)).await?;
        Ok((found.await.map_err(|_| Error::Stopped)?, task))
    }
}

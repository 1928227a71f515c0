//! Switching a robot's demonstration on and off.

use std::time::Duration;

use tutela_core::log::Change;
use tutela_core::showing::{Showing, ShowingKind};
use tutela_core::task::Misfit;
use tutela_core::wire::{Query, ShowingProgress};
use tutela_core::{Name, Revision};
use uuid::Uuid;

use crate::Error;
use crate::gateway::{GatewayHandle, TeacherGateway};
use crate::write::{Author, Planned, QuickWrite, WriterHandle};

/// How long a host gets to hear of the switch.
const HEARING: Duration = Duration::from_secs(1);
/// How long it gets to hand in a demonstration's last examples.
const HANDING_IN: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(10);

pub struct SetDemonstration {
    pub robot: Name,
    pub is_on: bool,
}

impl SetDemonstration {
    /// Gives the revision from which it holds, and the robot's demonstration, unless none was on.
    pub async fn run(
        self,
        author: Author,
        gateway: &GatewayHandle,
        writer: &WriterHandle,
    ) -> Result<(Revision, Option<Uuid>), Error> {
        let robot = self.robot.clone();
        tutela_core::name::check_name(&robot).map_err(Misfit)?;
        if !self.is_on {
            let query = Query::EndDemonstration(robot);
            ask_until(gateway, query, HANDING_IN, |progress| progress.unsent == 0).await;
            return writer.write(author, self).await;
        }
        let (revision, id) = writer.write(author, self).await?;
        let has_heard = |progress: ShowingProgress| progress.demonstration == id;
        ask_until(gateway, Query::Robot(robot), HEARING, has_heard).await;
        Ok((revision, id))
    }
}

/// Asks a robot's host until `is_done`, unless it cannot be reached or takes too long.
async fn ask_until(
    gateway: &GatewayHandle,
    query: Query,
    patience: Duration,
    is_done: impl Fn(ShowingProgress) -> bool,
) {
    let asking = async {
        while let Ok((found, _)) = gateway.find(query.clone()).await
            && found.progress.is_some_and(|progress| !is_done(*progress.showing))
        {
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::time::timeout(patience, asking).await.ok();
}

impl QuickWrite for SetDemonstration {
    type Reply = Option<Uuid>;

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, Option<Uuid>), Error> {
        let Self { robot, is_on } = self;
        let under_way = actor.gateway.log().showings().demonstration(&robot);
        let showing = match under_way.map(|record| &record.showing) {
            Some(showing) if is_on => return Ok((Planned::changes([]), Some(showing.id))),
            Some(showing) => showing.closed(),
            None if is_on => {
                let kind = ShowingKind::Demonstration;
                Showing { id: Uuid::new_v4(), robot, kind, is_open: true }
            }
            None => return Ok((Planned::changes([]), None)),
        };
        let id = showing.id;
        Ok((Planned::changes([Change::Show(showing)]), Some(id)))
    }
}

//! Guiding a robot: a teacher's word goes straight to its host, with a permit to hand in the trial.

use std::sync::Arc;
use std::time::Duration;

use tutela_core::Name;
use tutela_core::gateway::Found;
use tutela_core::practice::Stage;
use tutela_core::task::{Role, Task};
use tutela_core::wire::{Guide, Progress, Query};
use tutela_runtime::Clock;

use super::trials::{Trials, q_role};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::write::Author;

/// How long a robot that has just sent its first observation may take to be known here.
pub const ARRIVAL: Duration = Duration::from_secs(1);

/// Gives `robot` a guide, and returns once its host has heard.
pub async fn send(
    guide: Guide,
    robot: Name,
    author: Author,
    gateway: &GatewayHandle,
    trials: &Trials,
) -> Result<Progress, Error> {
    tutela_core::name::check_name(&robot).map_err(Error::NotFound)?;
    if let Some(permit) = guide.permit {
        let robot = robot.clone();
        let token = author.credential.map(|credential| credential.hash);
        trials
            .with_file(move |file| file.add_permit(permit, &robot, &author.teacher, token))
            .await?;
    }
    // A host ignores a guide that does not fit, so it goes out at once, and is judged by the role
    // in the reply. That spares the teacher's key a round trip.
    let query = Query::Guide(robot.clone(), guide.clone());
    let (mut found, task) = find_arriving(gateway, query.clone()).await?;
    let role = role_of(&found, &task, &robot)?;
    q_role(&task, Some(&role.name))?.action_named(&guide.action)?;
    if gateway.practice_log().await?.1.stage(role).0 != Stage::Imitate {
        let cause = format!("role `{}` is not in the stage `imitate`; set that first", role.name);
        return Err(Error::NotNow(cause));
    }
    // A team's first frame may still be on its way to the host.
    let began = Clock::start();
    while guide.for_ms > 0 && found.progress.as_ref().is_some_and(|known| known.lacks_frames) {
        if guide.permit.is_none() || began.elapsed() >= ARRIVAL {
            return Err(no_frames(&found, &robot));
        }
        tokio::time::sleep(ARRIVAL / 50).await;
        found = gateway.find(query.clone()).await?.0;
    }
    found.progress.ok_or_else(|| Error::NotNow(format!("robot `{robot}` cannot be reached")))
}

fn no_frames(found: &Found, robot: &str) -> Error {
    let team = found.robots.first().and_then(|view| view.team.as_deref()).unwrap_or_default();
    let tracking = found.progress.as_ref().and_then(|known| known.tracking.as_ref());
    let since = tracking.map(|last| format!(" in the last {} s", last.age_ms.div_ceil(1000)));
    Error::NotNow(format!(
        "No frames for {team}{}, so a trial of `{robot}` would earn no reward; have the tracker \
         post frames for that team, or guide with `\"teach\": false`",
        since.unwrap_or_default()
    ))
}

/// Asks about one robot, and gives one that has only just appeared the time to be known.
pub async fn find_arriving(
    gateway: &GatewayHandle,
    query: Query,
) -> Result<(Found, Arc<Task>), Error> {
    let began = Clock::start();
    loop {
        match gateway.find(query.clone()).await? {
            (found, _) if found.progress.is_none() && began.elapsed() < ARRIVAL => {
                tokio::time::sleep(ARRIVAL / 50).await;
            }
            found => return Ok(found),
        }
    }
}

/// The role of the robot that was found.
pub fn role_of<'a>(found: &Found, task: &'a Task, robot: &str) -> Result<&'a Role, Error> {
    let unknown = || Error::NotFound(format!("there is no robot `{robot}`"));
    Ok(task.role(found.robots.first().ok_or_else(unknown)?.role))
}

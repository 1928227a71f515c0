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
    let (found, task) = find_arriving(gateway, Query::Guide(robot.clone(), guide.clone())).await?;
    let role = role_of(&found, &task, &robot)?;
    q_role(&task, Some(&role.name))?.action_named(&guide.action)?;
    if gateway.practice_log().await?.1.stage(role).0 != Stage::Imitate {
        let cause = format!("role `{}` is not in the stage `imitate`; set that first", role.name);
        return Err(Error::NotNow(cause));
    }
    found.progress.ok_or_else(|| Error::NotNow(format!("robot `{robot}` cannot be reached")))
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

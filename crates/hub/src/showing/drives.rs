//! Driving a robot. Each guide goes out with a time on its host's clock, so that one which is held
//! up on the way runs no later for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tutela_core::task::Role;
use tutela_core::wire::{Drive, Guide, HostTime, Progress, Query};
use tutela_core::{Moment, Name};
use tutela_runtime::Clock;
use uuid::Uuid;

use super::permits::{Permit, Permits};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::practice::Trials;
use crate::practice::guides::{self, find_arriving, role_of};
use crate::write::Author;

/// For how long a reading of a host's clock is used. Clocks drift far less than 1 ms in it.
const READING_MS: u64 = 2000;

/// What a teacher asks of one robot.
pub struct GuideOrder {
    pub robot: Name,
    pub action: String,
    pub for_ms: u64,
    pub then_wait_ms: u64,
    pub is_renewal: bool,
    pub teaches: bool,
    pub author: Author,
}

/// What the last reply of a robot's host showed.
#[derive(Clone, Copy)]
struct Reading {
    host_time: HostTime,
    /// When it arrived, which is after the host read its clock.
    arrived: Moment,
    learns_from_rewards: bool,
}

impl Reading {
    /// A time that the host's clock had reached by the hub's `moment`.
    fn by(self, moment: Moment) -> HostTime {
        let ms = self.host_time.ms.saturating_add(moment.0 - self.arrived.0);
        HostTime { ms, ..self.host_time }
    }
}

#[derive(Default)]
struct Known {
    permits: Permits,
    readings: HashMap<Name, Reading>,
}

#[derive(Clone)]
pub struct Drives {
    gateway: GatewayHandle,
    trials: Trials,
    clock: Clock,
    known: Arc<Mutex<Known>>,
}

impl Drives {
    pub fn new(gateway: GatewayHandle, trials: Trials) -> Self {
        Self { gateway, trials, clock: Clock::start(), known: Arc::default() }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the drive with this id may teach.
    pub(super) fn permit(&self, id: Uuid) -> Option<Permit> {
        self.known().permits.get(id, self.clock.now()).cloned()
    }

    /// Gives a robot of any role a guide, and returns once its host has heard.
    pub async fn guide(&self, order: GuideOrder) -> Result<Progress, Error> {
        let given = self.clock.now();
        tutela_core::name::check_name(&order.robot).map_err(Error::NotFound)?;
        let task = self.gateway.task().await?;
        if order.teaches && task.roles.iter().all(Role::learns_from_rewards) {
            return self.guide_trial(order).await;
        }
        let fresh = self.known().readings.get(&order.robot).copied();
        let reading = match fresh.filter(|reading| given.since(reading.arrived) < READING_MS) {
            Some(reading) => reading,
            None => self.ask(Query::Robot(order.robot.clone()), &order).await?.0,
        };
        if order.teaches && reading.learns_from_rewards {
            return self.guide_trial(order).await;
        }
        let showing = self.showing(&order, given).await?;
        let query = |reading: Reading| {
            let GuideOrder { for_ms, then_wait_ms, is_renewal, .. } = order;
            let action = order.action.clone();
            let drive = Drive {
                action,
                given: reading.by(given),
                for_ms,
                then_wait_ms,
                is_renewal,
                showing,
            };
            Query::Drive(order.robot.clone(), drive)
        };
        let (newer, progress) = self.ask(query(reading), &order).await?;
        // The reading may have been held up itself, or be of an agent that has since restarted.
        if progress.guide.is_none() && order.for_ms > 0 && !order.is_renewal {
            return Ok(self.ask(query(newer), &order).await?.1);
        }
        Ok(progress)
    }

    async fn guide_trial(&self, order: GuideOrder) -> Result<Progress, Error> {
        let GuideOrder { robot, action, for_ms, is_renewal, author, .. } = order;
        let guide = Guide { action, for_ms, permit: (!is_renewal).then(Uuid::new_v4) };
        guides::send(guide, robot, author, &self.gateway, &self.trials).await
    }

    /// The showing that a new guide teaches in.
    async fn showing(&self, order: &GuideOrder, now: Moment) -> Result<Option<Uuid>, Error> {
        let GuideOrder { robot, action, author, .. } = order;
        let current = self.known().permits.prolong(robot, &author.teacher, now);
        let is_undone = match current {
            Some(id) => self.gateway.read_log(move |log| log.showings().is_closed(id)).await?,
            None => false,
        };
        let permits = &mut self.known().permits;
        if is_undone || order.for_ms == 0 {
            permits.end(robot);
        }
        let begins = order.teaches && !order.is_renewal && order.for_ms > 0;
        Ok(begins.then(|| permits.grant(robot, action, author, Uuid::new_v4(), now)))
    }

    /// Asks the robot's host, and refuses an order that does not fit the role in its reply.
    async fn ask(&self, query: Query, order: &GuideOrder) -> Result<(Reading, Progress), Error> {
        let (found, task) = find_arriving(&self.gateway, query).await?;
        let arrived = self.clock.now();
        let robot = &order.robot;
        let role = role_of(&found, &task, robot)?;
        role.action_named(&order.action)?;
        let unreached = || Error::NotNow(format!("robot `{robot}` cannot be reached"));
        let progress = found.progress.ok_or_else(unreached)?;
        let host_time = progress.showing.now.ok_or_else(unreached)?;
        let reading =
            Reading { host_time, arrived, learns_from_rewards: role.learns_from_rewards() };
        let readings = &mut self.known().readings;
        readings.retain(|_, reading| arrived.since(reading.arrived) < READING_MS);
        readings.insert(robot.clone(), reading);
        Ok((reading, progress))
    }
}

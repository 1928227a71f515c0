//! A scripted run. Every question is answered within its tick, one at a time and in the queue's
//! order, so the same seed gives the same run.

use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tutela_core::log::Refusal;
use tutela_core::policy::Reason;
use tutela_core::task::Scope;
use tutela_core::{Lesson, Revision};
use tutela_hub::Hub;
use tutela_worlds::Simulation;
use uuid::Uuid;

use super::Plan;
use super::site::Site;
use super::stride::{self, Stride};
use crate::SCRIPT;

/// The teaching is done once no robot has asked for this many ticks, and for this many decisions
/// of each policy. A state that comes up once in a hundred is then missed once in a billion runs.
const QUIET_TICKS: u64 = 100;
const QUIET_DECISIONS: u64 = 2100;
/// How long worlds get to finish their work. Robots that were taught wrongly may never do so.
const WIND_DOWN_TICKS: u64 = 10_000;
/// How often a host reports with nothing to ask, for anyone who watches the dashboard.
const REPORT_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
enum Order {
    /// Learn the log up to here, and let the waiting robots decide again.
    Settle(Revision),
    /// Play on, to the end of the stride or the next question.
    Play,
    /// The same, in a new stride.
    Next,
    /// The same, and bring the robots no new work after it.
    WindDown,
}

/// How a host, or all of them, stand after an order.
#[derive(Clone, Copy, Default)]
struct Standing {
    decisions: u64,
    needs_teacher: bool,
    is_amid_stride: bool,
    is_moving: bool,
    has_steps_left: bool,
    is_busy: bool,
}

/// A host's end of its line to the conductor.
pub(super) struct Orders(mpsc::Receiver<Order>, mpsc::Sender<Standing>);

/// Carries out orders until there are no more.
pub(super) async fn follow<S: Simulation>(
    site: &mut Site<S>,
    plan: &Plan,
    Orders(mut orders, standings): Orders,
) -> anyhow::Result<()> {
    let floor = site.floor.clone();
    let mut stride = Stride::new(stride::ticks(&*site.simulation, plan));
    let (mut reported, mut needed_teacher) = (Instant::now(), false);
    while let Some(order) = orders.recv().await {
        match order {
            Order::Settle(revision) => {
                floor.caught_up(revision).await;
                stride.settle(site).await?;
            }
            Order::Next | Order::WindDown => stride.next(),
            Order::Play => {}
        }
        let plays = !matches!(order, Order::Settle(_));
        while plays && !stride.is_whole(site) && !floor.crew().has_questions() {
            stride.step(site).await?;
            if plan.stop.is_cancelled() {
                return Ok(());
            }
            if reported.elapsed() > REPORT_EVERY && !floor.crew().needs_teacher() {
                floor.report().await;
                reported = Instant::now();
            }
        }
        let needs_teacher = floor.crew().needs_teacher();
        if std::mem::replace(&mut needed_teacher, needs_teacher) || needs_teacher {
            floor.report().await;
        }
        let standing = Standing {
            decisions: site.totals.decisions,
            needs_teacher,
            is_amid_stride: !stride.is_whole(site),
            is_moving: site.is_moving(),
            has_steps_left: !site.is_done(),
            is_busy: !matches!(order, Order::WindDown) || site.wind_down(),
        };
        standings.send(standing).await.ok();
    }
    Ok(())
}

/// Keeps the hosts in step, and plays the teacher.
#[derive(Default)]
pub(super) struct Conductor {
    sites: Vec<(mpsc::Sender<Order>, mpsc::Receiver<Standing>)>,
    standing: Standing,
}

impl Conductor {
    pub fn add_site(&mut self) -> Orders {
        let (orders, standings) = (mpsc::channel(1), mpsc::channel(1));
        self.sites.push((orders.0, standings.1));
        Orders(orders.1, standings.0)
    }

    /// Runs the fleet to its end. A host that fails gives its own error, so this just stops.
    pub async fn conduct<S: Simulation>(
        mut self,
        simulation: &S,
        hub: &Hub,
        plan: &Plan,
    ) -> anyhow::Result<()> {
        let (policies, ticks) = (policies(simulation, plan), stride::ticks(simulation, plan));
        let (mut quiet_ticks, mut quiet_from, mut wound) = (0, 0, 0);
        let mut order = Order::Play;
        while self.order(order).await && !plan.stop.is_cancelled() {
            if self.standing.needs_teacher && self.teach(simulation, hub, plan).await? {
                (quiet_ticks, quiet_from) = (0, self.standing.decisions);
            }
            let Standing { decisions, is_moving, has_steps_left, is_busy, .. } = self.standing;
            if self.standing.is_amid_stride {
                order = Order::Play;
                continue;
            }
            if !has_steps_left || !is_busy || wound >= WIND_DOWN_TICKS {
                break;
            }
            quiet_ticks += ticks;
            let is_taught =
                quiet_ticks >= QUIET_TICKS && decisions - quiet_from >= QUIET_DECISIONS * policies;
            order = Order::Next;
            if !is_moving {
                plan.progress.set_message("paused");
                tokio::time::sleep(REPORT_EVERY).await;
                plan.progress.set_message("");
            } else if wound > 0 || is_taught && plan.steps.is_none() {
                (order, wound) = (Order::WindDown, wound + ticks);
            }
        }
        Ok(())
    }

    /// Has every host carry out `order`, and says whether they all did.
    async fn order(&mut self, order: Order) -> bool {
        for (orders, _) in &self.sites {
            orders.send(order).await.ok();
        }
        let mut all = Standing::default();
        for (_, standings) in &mut self.sites {
            let Some(one) = standings.recv().await else { return false };
            all.decisions += one.decisions;
            all.needs_teacher |= one.needs_teacher;
            all.is_amid_stride |= one.is_amid_stride;
            all.is_moving |= one.is_moving;
            all.has_steps_left |= one.has_steps_left;
            all.is_busy |= one.is_busy;
        }
        self.standing = all;
        true
    }

    /// Answers until the queue is empty, and says whether a robot was waiting on any of it.
    async fn teach<S: Simulation>(
        &mut self,
        simulation: &S,
        hub: &Hub,
        plan: &Plan,
    ) -> anyhow::Result<bool> {
        let mut was_asked = false;
        while let Some(question) = hub.questions(1).await?.pop() {
            was_asked |= question.reason != Reason::Check;
            let action =
                simulation.answer(&question.situation).map_err(anyhow::Error::from_boxed)?;
            let mut lesson = question.situation.lesson(simulation.task(), action);
            lesson.question = Some(question.id.to_string());
            let revision = overrule(hub, lesson).await?;
            if !self.order(Order::Settle(revision)).await || plan.stop.is_cancelled() {
                break;
            }
        }
        Ok(was_asked)
    }
}

/// Teaches `lesson`, in place of any that it contradicts.
pub(super) async fn overrule(hub: &Hub, lesson: Lesson) -> Result<Revision, tutela_hub::Error> {
    match hub.teach(SCRIPT, Uuid::new_v4(), lesson.clone()).await {
        Err(tutela_hub::Error::Refused(Refusal::Conflict(replaces))) => {
            hub.teach(SCRIPT, Uuid::new_v4(), Lesson { replaces, ..lesson }).await
        }
        taught => taught,
    }
}

/// How many policies the fleet has, at most.
fn policies<S: Simulation>(simulation: &S, plan: &Plan) -> u64 {
    let roles = &simulation.task().roles;
    let has_own = roles.iter().any(|role| role.policy == Scope::Own);
    (if has_own { plan.worlds * simulation.robots_per_world() } else { roles.len() }) as u64
}

//! A scripted run. Every question is answered within its tick, one at a time and in the queue's
//! order, so the same seed gives the same run.

use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tutela_core::Revision;
use tutela_core::task::Scope;
use tutela_hub::Hub;
use tutela_worlds::Simulation;

use super::shard::Shard;
use super::tick_batch::{self, TickBatch};
use super::{Plan, script};

/// The teaching is done once no robot has asked for this many ticks, and for this many decisions
/// of each policy. A state that comes up once in a hundred is then missed once in a billion runs.
const QUIET_TICKS: u64 = 100;
pub(crate) const QUIET_DECISIONS: u64 = 2100;
/// How long worlds get to finish their work. Robots that were taught wrongly may never do so.
pub(crate) const WIND_DOWN_TICKS: u64 = 10_000;
/// How often a host reports with nothing to ask, for anyone who watches the dashboard.
const REPORT_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
enum Command {
    /// Only report, so that the hub knows the size of the fleet before it is offered any check.
    Report,
    /// Learn the log up to here, and let the waiting robots decide again.
    Settle(Revision),
    /// Play on, to the end of the batch or the next question.
    Play,
    /// The same, in a new batch.
    Next,
    /// The same, and bring the robots no new work after it.
    WindDown,
}

/// How a host, or all of them, stand after a command.
#[derive(Clone, Copy, Default)]
struct ShardStatus {
    decisions: u64,
    needs_teacher: bool,
    is_amid_batch: bool,
    is_moving: bool,
    has_steps_left: bool,
    is_busy: bool,
}

/// A host's end of its channel to the coordinator.
pub(super) struct CommandChannel(mpsc::Receiver<Command>, mpsc::Sender<ShardStatus>);

/// Carries out commands until there are no more.
pub(super) async fn follow<S: Simulation>(
    shard: &mut Shard<S>,
    plan: &Plan,
    CommandChannel(mut commands, statuses): CommandChannel,
) -> anyhow::Result<()> {
    let handle = shard.handle.clone();
    let mut batch = TickBatch::new(tick_batch::ticks(&*shard.simulation, plan));
    let (mut reported, mut needed_teacher) = (Instant::now(), false);
    while let Some(command) = commands.recv().await {
        match command {
            Command::Settle(revision) => {
                handle.caught_up(revision).await;
                batch.settle(shard).await?;
            }
            Command::Next | Command::WindDown => batch.next(),
            Command::Play | Command::Report => {}
        }
        let plays = !matches!(command, Command::Settle(_) | Command::Report);
        while plays && !batch.is_whole(shard) && !handle.state().has_questions() {
            batch.step(shard).await?;
            if plan.stop.is_cancelled() {
                return Ok(());
            }
            if reported.elapsed() > REPORT_EVERY && !handle.state().needs_teacher() {
                handle.report().await;
                reported = Instant::now();
            }
        }
        let needs_teacher = handle.state().needs_teacher();
        let has_news = std::mem::replace(&mut needed_teacher, needs_teacher) || needs_teacher;
        if has_news || matches!(command, Command::Report) {
            handle.report().await;
        }
        let status = ShardStatus {
            decisions: shard.totals.decisions,
            needs_teacher,
            is_amid_batch: !batch.is_whole(shard),
            is_moving: shard.is_moving(),
            has_steps_left: !shard.is_done(),
            is_busy: !matches!(command, Command::WindDown) || shard.wind_down(),
        };
        statuses.send(status).await.ok();
    }
    Ok(())
}

/// Keeps the hosts in step, and plays the teacher.
#[derive(Default)]
pub(super) struct Coordinator {
    shards: Vec<(mpsc::Sender<Command>, mpsc::Receiver<ShardStatus>)>,
    status: ShardStatus,
}

impl Coordinator {
    pub fn add_shard(&mut self) -> CommandChannel {
        let (commands, statuses) = (mpsc::channel(1), mpsc::channel(1));
        self.shards.push((commands.0, statuses.1));
        CommandChannel(commands.1, statuses.0)
    }

    /// Runs the fleet to its end. A host that fails gives its own error, so this just stops.
    pub async fn coordinate<S: Simulation>(
        mut self,
        simulation: &S,
        hub: &Hub,
        plan: &Plan,
    ) -> anyhow::Result<()> {
        let (policies, ticks) = (policies(simulation, plan), tick_batch::ticks(simulation, plan));
        let (mut quiet_ticks, mut quiet_from, mut wound) = (0, 0, 0);
        if !self.command(Command::Report).await {
            return Ok(());
        }
        let mut command = Command::Play;
        while self.command(command).await && !plan.stop.is_cancelled() {
            if self.status.needs_teacher && self.teach(simulation, hub, plan).await? {
                (quiet_ticks, quiet_from) = (0, self.status.decisions);
            }
            let ShardStatus { decisions, is_moving, has_steps_left, is_busy, .. } = self.status;
            if self.status.is_amid_batch {
                command = Command::Play;
                continue;
            }
            if !has_steps_left || !is_busy || wound >= WIND_DOWN_TICKS {
                break;
            }
            quiet_ticks += ticks;
            let is_taught =
                quiet_ticks >= QUIET_TICKS && decisions - quiet_from >= QUIET_DECISIONS * policies;
            command = Command::Next;
            if !is_moving {
                plan.progress.set_message("paused");
                tokio::time::sleep(REPORT_EVERY).await;
                plan.progress.set_message("");
            } else if wound > 0 || is_taught && plan.steps.is_none() {
                (command, wound) = (Command::WindDown, wound + ticks);
            }
        }
        Ok(())
    }

    /// Has every host carry out `command`, and says whether they all did.
    async fn command(&mut self, command: Command) -> bool {
        for (commands, _) in &self.shards {
            commands.send(command).await.ok();
        }
        let mut all = ShardStatus::default();
        for (_, statuses) in &mut self.shards {
            let Some(one) = statuses.recv().await else { return false };
            all.decisions += one.decisions;
            all.needs_teacher |= one.needs_teacher;
            all.is_amid_batch |= one.is_amid_batch;
            all.is_moving |= one.is_moving;
            all.has_steps_left |= one.has_steps_left;
            all.is_busy |= one.is_busy;
        }
        self.status = all;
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
            was_asked |= question.waiting > 0;
            let revision = script::teach(hub, script::answer(simulation, &question)?).await?;
            if !self.command(Command::Settle(revision)).await || plan.stop.is_cancelled() {
                break;
            }
        }
        Ok(was_asked)
    }
}

/// How many policies the fleet has, at most.
fn policies<S: Simulation>(simulation: &S, plan: &Plan) -> u64 {
    let roles = &simulation.task().roles;
    let has_own = roles.iter().any(|role| role.policy == Scope::Own);
    (if has_own { plan.worlds * simulation.robots_per_world() } else { roles.len() }) as u64
}

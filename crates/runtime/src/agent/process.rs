//! The agent itself: it starts a host, and carries out each line on it.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use tutela_core::host::RobotId;
use tutela_core::limits::{MAX_NAME_BYTES, MAX_ROBOTS_OF_TOKEN};
use tutela_core::name::speaks_for;
use tutela_core::task::{Misfit, Role, Task};
use tutela_core::wire::{HEARTBEAT_MS, Up};
use tutela_core::{Mode, Name};

use super::line::{Line, Request};
use super::reply::{Code, Refusal, Reply};
use crate::link::{Access, Identity, Link, LinkError};
use crate::store::{AgentStores, LogCopy, open_teams};
use crate::{Host, HostGuard, HostHandle};

/// The most robots that one agent carries.
pub const MAX_ROBOTS: usize = 100_000;
/// How long a restarted agent waits to hear of a pause or an undo that it has missed.
const FIRST_CONTACT: Duration = Duration::from_secs(1);

/// The process on a robot.
#[derive(Clone)]
pub struct Agent {
    handle: Rc<HostHandle>,
    identity: Identity,
}

/// What tells a teacher which agent this is: its machine, and as much of its folder as fits.
fn name_of(data: &Path) -> Name {
    let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let folder = data.canonicalize().unwrap_or_else(|_| data.into()).display().to_string();
    let excess = (machine.len() + 1 + folder.len()).saturating_sub(MAX_NAME_BYTES);
    let name = format!("{machine}:{}", &folder[folder.ceil_char_boundary(excess)..]);
    name.replace(char::is_control, "?").into()
}

impl Agent {
    /// Loads the data folder and connects. With nothing stored, it needs the hub to start.
    pub async fn start(access: Access, data: &Path) -> Result<Self, LinkError> {
        let (copy, stored) = LogCopy::open(data)?;
        let (link, events) = Link::new(Some(copy));
        let (team_store, teams) = open_teams(data)?;
        let identity = link
            .named(name_of(data))
            .dial(access)
            .map_err(|error| LinkError::Access(error.to_string()))?;
        let handle = Host::launch(events, stored, Mode::Real).await?;
        let stores = AgentStores::load(data, team_store, &mut handle.state_mut())?;
        handle.store_in(stores);
        handle.state_mut().restore_teams(teams, handle.now());
        let has_tried =
            handle.until(|handle| handle.uplink_tried.get() && !handle.state().lacks_tables());
        tokio::time::timeout(FIRST_CONTACT, has_tried).await.ok();
        Ok(Self { handle, identity })
    }

    /// Gives a last `leave` the time to reach the hub, before the process ends. Robots that did not
    /// say it fall silent, since their program may have crashed.
    pub async fn flush(&self) {
        self.handle.hand_in_trials().await;
        // Otherwise the hub would take an agent with no robots for one that is cut off.
        let says_bye = self.handle.state().count() == 0 && self.handle.state().is_connected();
        if says_bye {
            let run = self.handle.state().run();
            self.handle.offer(Up::Bye(run));
        }
        self.handle.close_stores().await;
        if says_bye || self.handle.state().has_tombstones() {
            tokio::time::sleep(Duration::from_millis(HEARTBEAT_MS)).await;
        }
    }

    /// Writes the reply to one line, without its line break.
    pub async fn answer(&self, line: &[u8], out: &mut Vec<u8>) {
        let guard = self.handle.lock().await;
        let task = self.handle.state().log().task().clone();
        let line = Line::parse(line);
        let reply = match &line {
            Ok(line) => self.carry_out(&guard, &task, line).await,
            Err(refusal) => Err(refusal.clone()),
        };
        reply.unwrap_or_else(Reply::refused).write(out);
    }

    /// Everything is checked before anything changes, so a bad line leaves no trace.
    async fn carry_out<'a>(
        &self,
        guard: &HostGuard<'_>,
        task: &'a Task,
        line: &'a Line,
    ) -> Result<Reply<'a>, Refusal> {
        let name = line.robot.as_str();
        if let Some(own) = self.identity.borrow().as_ref().filter(|own| !speaks_for(own, name)) {
            let cause = format!("this token speaks for `{own}` and `{own}/…`, not for `{name}`");
            return Err(Code::Forbidden.because(cause));
        }
        let known = self.handle.state().robot(name);
        if let Some(outcomes) = &line.outcomes {
            self.handle.state_mut().outcomes().check(outcomes)?;
        }
        if line.leave && line.outcomes.is_some() {
            return Err(
                Misfit("`outcomes` come with `state` or `alive`, and not `leave`".into()).into()
            );
        }
        if line.leave {
            guard.interrupt(known.as_slice()).await;
            known.inspect(|&robot| guard.leave(robot));
            return Ok(Reply::noted(&self.handle.state(), name));
        }
        let role = self.role(task, line, known)?;
        let request = line.request(role)?;
        let robot = self.robot(guard, line, role, known).await?;
        if self.handle.state().is_taken(robot, self.handle.now()) {
            // It keeps its claim, and gets the name once the other agent has gone.
            guard.listen(robot, request.observed());
            let cause = format!("another agent has a robot named `{name}`; stop it, or rename one");
            return Err(Code::NameTaken.because(cause));
        }
        if let Some(outcomes) = &line.outcomes {
            self.handle.state_mut().outcomes().add(outcomes);
        }
        match request {
            Request::Alive(observed, reward) => {
                self.handle.state_mut().reward(robot, reward);
                guard.listen(robot, observed.as_deref());
                Ok(Reply::noted(&self.handle.state(), name))
            }
            Request::Decide(observation) => {
                let mut decided = Vec::new();
                guard.observe(robot, observation, u32::MAX);
                guard.collect(&mut decided).await;
                Reply::decided(&self.handle.state(), role, name, &decided, self.handle.now())
            }
        }
    }

    fn role<'a>(
        &self,
        task: &'a Task,
        line: &Line,
        known: Option<RobotId>,
    ) -> Result<&'a Role, Misfit> {
        match (&line.role, known) {
            (None, Some(robot)) => Ok(task.role(self.handle.state().role(robot).id)),
            (name, _) => task.role_or_only(name.as_deref()),
        }
    }

    /// The line's robot. One that is new, or has changed its role or team, joins afresh.
    async fn robot(
        &self,
        guard: &HostGuard<'_>,
        line: &Line,
        role: &Role,
        known: Option<RobotId>,
    ) -> Result<RobotId, Refusal> {
        let mut team = line.team.as_deref().map(Into::into);
        if let Some(robot) = known {
            let state = || self.handle.state();
            team = team.or_else(|| state().team(robot).cloned());
            if state().role(robot).id == role.id && state().team(robot) == team.as_ref() {
                return Ok(robot);
            }
            guard.interrupt(&[robot]).await;
            guard.leave(robot);
        }
        let most = if self.identity.borrow().is_some() { MAX_ROBOTS_OF_TOKEN } else { MAX_ROBOTS };
        if self.handle.state().count() >= most {
            let cause = format!("this agent carries at most {most} robots; let some `leave`");
            return Err(Code::TooLarge.because(cause));
        }
        let seed = uuid::Uuid::new_v4().as_u64_pair().1;
        Ok(guard.join(line.robot.as_str().into(), role.id, team.as_deref(), seed))
    }
}

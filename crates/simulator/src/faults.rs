//! What goes wrong, besides what the network does to each message.

use crate::agent::Agent;
use crate::environment::Environment;
use crate::events::Event;
use crate::hub::{Hub, Loss};
use crate::program;
use crate::request::Request;
use crate::rng::Rng;
use crate::robot::{PLAYER, REGULARS, Robot, TWIN};
use crate::scenarios::{correct_during_pause, teach_and_undo};

#[derive(Clone, Copy, Debug)]
enum Fault {
    HubCrash,
    HubFreeze,
    HubDiskFull,
    HubLoss(Loss),
    AgentCrash,
    AgentFreeze,
    AgentSuspend,
    AgentDiskFull,
    AgentDiskDamage,
    Partition,
    DroppedConnection,
    ProgramFreeze,
    Stuck,
    LeaveOrReturn,
    Move,
    Twin,
    Pause,
    TaskChange,
    Scrap,
    Retirement,
    Correction,
    Mistake,
}

/// Each fault, and what it is counted as.
const ALL: [(Fault, &str); 24] = [
    (Fault::HubCrash, "hub crashes"),
    (Fault::HubFreeze, "hub freezes"),
    (Fault::HubDiskFull, "hub disks filled"),
    (Fault::HubLoss(Loss::Backup), "hub backups restored"),
    (Fault::HubLoss(Loss::End), "hub logs cut short"),
    (Fault::HubLoss(Loss::Folder), "hub folders lost"),
    (Fault::AgentCrash, "agent crashes"),
    (Fault::AgentFreeze, "agent freezes"),
    (Fault::AgentSuspend, "agent suspends"),
    (Fault::AgentDiskFull, "agent disks filled"),
    (Fault::AgentDiskDamage, "agent disks damaged"),
    (Fault::Partition, "partitions"),
    (Fault::DroppedConnection, "connections dropped"),
    (Fault::ProgramFreeze, "program freezes"),
    (Fault::Stuck, "robots stuck"),
    (Fault::LeaveOrReturn, "robots leaving or returning"),
    (Fault::Move, "robots moved"),
    (Fault::Twin, "twins started or stopped"),
    (Fault::Pause, "pauses asked for"),
    (Fault::TaskChange, "task changes asked for"),
    (Fault::Scrap, "robots scrapped"),
    (Fault::Retirement, "retirements asked for"),
    (Fault::Correction, "corrections during a pause"),
    (Fault::Mistake, "mistakes undone during a partition"),
];

/// The kinds of fault in one run. With all kinds at once, some would hide others.
#[derive(Debug)]
pub struct Faults(Vec<(Fault, &'static str)>);

impl Faults {
    pub fn draw(rng: &mut Rng) -> Self {
        let chance = rng.pick(&[15, 30, 60]);
        Self(ALL.into_iter().filter(|_| rng.percent(chance)).collect())
    }

    pub fn strike(
        &self,
        hub: &mut Hub,
        agents: &mut [Agent],
        robots: &mut [Robot],
        env: &mut Environment,
    ) {
        if env.is_settling || self.0.is_empty() {
            return;
        }
        env.after(1..1000, Event::Fault);
        let (fault, counted_as) = env.rng.pick(&self.0);
        let agent = env.rng.below(agents.len());
        let robot = env.rng.below(REGULARS);
        let until = env.now + env.rng.within(100..4000);
        env.recorder.count(counted_as);
        env.trace(format_args!("{fault:?}: agent {agent}, or r{robot}, until {until}"));
        if env.rng.percent(40) {
            hub.back_up();
        }
        match fault {
            Fault::HubCrash => hub.kill(env),
            Fault::HubFreeze => hub.frozen_until = until,
            Fault::HubDiskFull => hub.fill_disk(until),
            Fault::HubLoss(loss) => hub.lose(loss, env),
            Fault::AgentCrash => agents[agent].kill(env),
            Fault::AgentFreeze => agents[agent].freeze(until),
            Fault::AgentSuspend => {
                agents[agent].freeze(until);
                env.network.cut(agent, until);
            }
            Fault::AgentDiskFull => agents[agent].fill_disk(until),
            Fault::AgentDiskDamage => agents[agent].damage_disk(env),
            Fault::Partition => env.network.cut(agent, until),
            Fault::DroppedConnection => agents[agent].disconnect(env),
            Fault::ProgramFreeze => robots[robot].frozen_until = until,
            Fault::Stuck => robots[robot].stuck_until = until,
            Fault::LeaveOrReturn => program::leave_or_return(&mut robots[robot], agents, env),
            Fault::Move if may_move(robots, robot, agent) => {
                program::move_to(&mut robots[robot], agent, agents, env);
            }
            Fault::Move => {}
            Fault::Twin => program::leave_or_return(&mut robots[TWIN], agents, env),
            Fault::Pause => pause(&robots[robot], env),
            Fault::TaskChange => env.request(0..1, Request::NextEdition),
            Fault::Scrap => robots[robot].is_present = false,
            Fault::Retirement => env.request(0..1, Request::Retire(robots[robot].name.clone())),
            Fault::Correction => correct_during_pause(env),
            Fault::Mistake => {
                env.network.cut(agent, until);
                teach_and_undo(env);
            }
        }
    }
}

/// One agent cannot have two robots of one name, and the player's practice is counted by agent.
fn may_move(robots: &[Robot], robot: usize, agent: usize) -> bool {
    let twin = &robots[TWIN];
    robot != PLAYER && (twin.name != robots[robot].name || twin.agent != agent)
}

fn pause(robot: &Robot, env: &mut Environment) {
    let scope = env.rng.percent(40).then(|| robot.name.clone());
    env.request(0..1, Request::Pause(scope.clone()));
    if env.rng.percent(80) {
        env.request(0..1500, Request::Resume(scope));
    }
}

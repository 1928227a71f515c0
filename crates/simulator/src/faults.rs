//! What goes wrong, besides what the network does to each message.

use crate::agent::Agent;
use crate::events::Event;
use crate::hub::{Hub, Loss, Request};
use crate::rng::Rng;
use crate::robot::{PLAYER, REGULARS, Robot, TWIN};
use crate::teacher::{correct_during_pause, teach_and_undo};
use crate::world::World;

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
        world: &mut World,
    ) {
        if world.is_settling || self.0.is_empty() {
            return;
        }
        world.after(1..1000, Event::Fault);
        let (fault, counted_as) = world.rng.pick(&self.0);
        let agent = world.rng.below(agents.len());
        let robot = world.rng.below(REGULARS);
        let until = world.now + world.rng.within(100..4000);
        world.journal.count(counted_as);
        world.trace(format_args!("{fault:?}: agent {agent}, or r{robot}, until {until}"));
        if world.rng.percent(40) {
            hub.back_up();
        }
        match fault {
            Fault::HubCrash => hub.kill(world),
            Fault::HubFreeze => hub.frozen_until = until,
            Fault::HubDiskFull => hub.fill_disk(until),
            Fault::HubLoss(loss) => hub.lose(loss, world),
            Fault::AgentCrash => agents[agent].kill(world),
            Fault::AgentFreeze => agents[agent].freeze(until),
            Fault::AgentSuspend => {
                agents[agent].freeze(until);
                world.network.cut(agent, until);
            }
            Fault::AgentDiskFull => agents[agent].fill_disk(until),
            Fault::AgentDiskDamage => agents[agent].damage_disk(world),
            Fault::Partition => world.network.cut(agent, until),
            Fault::DroppedConnection => agents[agent].disconnect(world),
            Fault::ProgramFreeze => robots[robot].frozen_until = until,
            Fault::Stuck => robots[robot].stuck_until = until,
            Fault::LeaveOrReturn => robots[robot].leave_or_return(agents, world),
            Fault::Move if may_move(robots, robot, agent) => {
                robots[robot].move_to(agent, agents, world);
            }
            Fault::Move => {}
            Fault::Twin => robots[TWIN].leave_or_return(agents, world),
            Fault::Pause => pause(&robots[robot], world),
            Fault::TaskChange => world.request(0..1, Request::NextEdition),
            Fault::Scrap => robots[robot].is_present = false,
            Fault::Retirement => world.request(0..1, Request::Retire(robots[robot].name.clone())),
            Fault::Correction => correct_during_pause(world),
            Fault::Mistake => {
                world.network.cut(agent, until);
                teach_and_undo(world);
            }
        }
    }
}

/// One agent cannot have two robots of one name, and the player's practice is counted by agent.
fn may_move(robots: &[Robot], robot: usize, agent: usize) -> bool {
    let twin = &robots[TWIN];
    robot != PLAYER && (twin.name != robots[robot].name || twin.agent != agent)
}

fn pause(robot: &Robot, world: &mut World) {
    let scope = world.rng.percent(40).then(|| robot.name.clone());
    world.request(0..1, Request::Pause(scope.clone()));
    if world.rng.percent(80) {
        world.request(0..1500, Request::Resume(scope));
    }
}

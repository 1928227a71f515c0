//! What goes wrong, besides the weather.

use crate::agenda::{AtHub, Event};
use crate::body::REGULARS;
use crate::edition::Edition;
use crate::world::{Dice, World};
use crate::writing::Request;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    HubCrash,
    HubFreeze,
    HubDiskFull,
    RestoredBackup,
    NewFolder,
    AgentCrash,
    AgentFreeze,
    AgentDiskFull,
    Partition,
    DroppedLine,
    ProgramFreeze,
    LeaveOrReturn,
    Move,
    Twin,
    Pause,
    TaskChange,
}

const ALL: [(Fault, &str); 16] = [
    (Fault::HubCrash, "hub crashes"),
    (Fault::HubFreeze, "hub freezes"),
    (Fault::HubDiskFull, "hub disks filled"),
    (Fault::RestoredBackup, "backups restored"),
    (Fault::NewFolder, "new data folders"),
    (Fault::AgentCrash, "agent crashes"),
    (Fault::AgentFreeze, "agent freezes"),
    (Fault::AgentDiskFull, "agent disks filled"),
    (Fault::Partition, "partitions"),
    (Fault::DroppedLine, "lines dropped"),
    (Fault::ProgramFreeze, "program freezes"),
    (Fault::LeaveOrReturn, "robots leaving or returning"),
    (Fault::Move, "robots moved"),
    (Fault::Twin, "twins started or stopped"),
    (Fault::Pause, "pauses asked for"),
    (Fault::TaskChange, "task changes asked for"),
];

impl Fault {
    pub fn draw_kinds(dice: &mut Dice) -> Vec<Self> {
        let chance = dice.pick(&[15, 30, 60]);
        ALL.into_iter().map(|(fault, _)| fault).filter(|_| dice.percent(chance)).collect()
    }
}

impl World {
    pub fn strike(&mut self) {
        if self.is_calm || self.faults.is_empty() {
            return;
        }
        self.after(1..1200, Event::Fault);
        let fault = self.dice.pick(&self.faults);
        let (agent, body) = (self.dice.below(self.agents.len()), self.dice.below(REGULARS));
        let until = self.now + self.dice.within(100..4000);
        self.count(ALL[fault as usize].1);
        self.trace(format_args!("{fault:?}: agent {agent}, or r{body}, until {until}"));
        if self.hub.backups.is_empty() || self.dice.percent(40) {
            self.hub.backups.push(self.hub.folder.clone());
        }
        match fault {
            Fault::HubCrash => self.kill_hub(),
            Fault::HubFreeze => self.hub.frozen_until = until,
            Fault::HubDiskFull => self.hub.full_until = until,
            Fault::RestoredBackup | Fault::NewFolder => self.swap_folder(fault),
            Fault::AgentCrash => self.kill_agent(agent),
            Fault::AgentFreeze => self.agents[agent].frozen_until = until,
            Fault::AgentDiskFull => self.agents[agent].full_until = until,
            Fault::Partition => self.agents[agent].cut_until = until,
            Fault::DroppedLine => self.drop_line(agent),
            Fault::ProgramFreeze => self.bodies[body].frozen_until = until,
            Fault::LeaveOrReturn => self.toggle(body),
            Fault::Move => self.move_body(body, agent),
            Fault::Twin => self.toggle(REGULARS),
            Fault::Pause => {
                let robot = self.dice.percent(40).then(|| self.bodies[body].name.clone());
                self.after(0..1, Event::Hub(AtHub::Request(Request::Pause(robot.clone()))));
                if self.dice.percent(80) {
                    self.after(0..1500, Event::Hub(AtHub::Request(Request::Resume(robot))));
                }
            }
            Fault::TaskChange => self.after(0..1, Event::Hub(AtHub::Request(Request::NextEdition))),
        }
    }

    fn swap_folder(&mut self, fault: Fault) {
        self.kill_hub();
        self.hub.has_forgotten = true;
        let backup = self.dice.pick(&self.hub.backups);
        self.hub.backups.push(self.hub.folder.clone());
        match fault {
            Fault::RestoredBackup => self.hub.folder = backup,
            _ => {
                let number = self.dice.pick(&[0, 1, 2, 3]);
                self.make_folder(Edition { number, ..self.book.edition(backup.head()) });
            }
        }
    }

    fn toggle(&mut self, body: usize) {
        self.leave(body);
        self.bodies[body].is_present ^= true;
    }

    /// Moves a robot to an agent and a team. Its program may not say `leave` first.
    fn move_body(&mut self, number: usize, agent: usize) {
        let twin = &self.bodies[REGULARS];
        if twin.name == self.bodies[number].name && twin.agent == agent {
            return;
        }
        if self.dice.percent(70) {
            self.leave(number);
        } else {
            let body = &mut self.bodies[number];
            body.lose(body.agent);
        }
        let body = &mut self.bodies[number];
        (body.agent, body.team) = (agent, Some(self.dice.pick(&[0, 0, 0, 1])));
    }
}

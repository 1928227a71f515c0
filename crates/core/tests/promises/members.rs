//! Who is in a team, across restarts of the hub and of agents.

use std::sync::Arc;

use serde_json::json;
use tutela_core::gateway::{Gateway, Output, Presence, RegistryChange};
use tutela_core::host::{Reach, TeamChange};
use tutela_core::log::{Change, Learned, Pauses};
use tutela_core::policy::Reason::Missing;
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, TeamUpdates, Up};
use tutela_core::{Mode, Moment};

use crate::rig::{Host, Log, Reply, does, task};

const SCOUT: &str = "
    [roles.scout]
    actions = ['wait']
    while_waiting = 'wait'
    observes = { blocked = 'bool' }
    shares = ['blocked']";
/// The agent with the carrier and the scout `near`, and the one with the scout `far`.
const HOME: usize = 0;
const AWAY: usize = 1;

struct Agent {
    host: Host,
    line: Option<ConnectionId>,
    disk: Vec<TeamChange>,
    /// What its scout's program says, while that runs.
    scout: Option<(&'static str, bool)>,
}

/// A hub and two agents. The carrier goes left if no scout is blocked, and right if one is.
struct Fleet {
    log: Log,
    hub: Gateway,
    disk: Vec<(RegistryChange, Moment)>,
    agents: [Agent; 2],
    now: Moment,
}

fn start_hub(log: &Log) -> Gateway {
    let mut hub = Gateway::new(&log.entries[0], Mode::Real).unwrap();
    let rest = Vec::from_iter(log.entries[1..].iter().map(|entry| (**entry).clone()));
    hub.append(&rest, Moment(0)).unwrap();
    hub
}

impl Fleet {
    /// The far scout says that it is blocked, and the home agent has yet to start its robots.
    fn new() -> Self {
        let carrier =
            task("hears.blocked = { role = 'scout', feature = 'blocked' }", "on = 'bool'");
        let mut log = Log::new(&format!("{carrier}{SCOUT}"));
        for (blocked, action) in [(false, "left"), (true, "right")] {
            let state = json!({"on": true, "blocked": blocked});
            log.put(json!({"role": "r", "state": state, "action": action})).unwrap();
        }
        let agent =
            |run| Agent { host: log.host_of_run(run), line: None, disk: vec![], scout: None };
        let agents = [agent(1), agent(2)];
        let mut fleet = Self { hub: start_hub(&log), disk: vec![], agents, log, now: Moment(0) };
        fleet.connect(HOME);
        fleet.connect(AWAY);
        fleet.agents[AWAY].host.join_unlisted("far", "scout", Some("team"));
        fleet.agents[AWAY].scout = Some(("far", true));
        fleet.pass(500);
        fleet
    }

    /// The carrier has heard the far scout, which has then gone out of range.
    fn with_far_scout_lost() -> Self {
        let mut fleet = Self::new();
        fleet.start_robots();
        fleet.pass(500);
        assert_eq!(fleet.carrier(), does("right"));
        fleet.cut(AWAY);
        fleet.pass(3000);
        fleet
    }

    fn start_robots(&mut self) {
        let home = &mut self.agents[HOME];
        home.host.join_unlisted("r1", "r", Some("team"));
        home.host.join_unlisted("near", "scout", Some("team"));
        home.host.line(json!({"robot": "near", "state": {"blocked": false}}));
        home.scout = Some(("near", false));
    }

    fn connect(&mut self, agent: usize) {
        self.agents[agent].line = Some(self.hub.open(Peer::Owner, self.now));
        self.agents[agent].host.host_state.set_reach(Reach::Hub, self.now);
    }

    fn cut(&mut self, agent: usize) {
        self.agents[agent].line.take().into_iter().for_each(|line| self.hub.close(line));
        self.agents[agent].host.host_state.set_reach(Reach::Nobody, self.now);
    }

    fn restart_hub(&mut self) {
        self.cut(HOME);
        self.cut(AWAY);
        self.hub = start_hub(&self.log);
        let stored = self.disk.iter().map(|(change, at)| (change.clone(), self.now.since(*at)));
        self.hub.restore_registry(stored, self.now);
    }

    fn restart_home(&mut self) {
        self.cut(HOME);
        let home = &mut self.agents[HOME];
        home.host = self.log.host_of_run(self.now.0 as u64);
        home.host.now = self.now;
        home.host.host_state.set_reach(Reach::Nobody, self.now);
        home.host.host_state.restore_teams(home.disk.clone(), self.now);
        self.start_robots();
    }

    fn pass(&mut self, ms: u64) {
        for _ in 0..ms / 50 {
            self.now = self.now + 50;
            self.step(self.now);
        }
    }

    fn step(&mut self, now: Moment) {
        for Agent { host, line, disk, scout } in &mut self.agents {
            host.now = now;
            if let Some((name, blocked)) = scout {
                host.line(json!({"robot": name, "state": {"blocked": blocked}}));
            }
            for message in host.host_state.tell(now) {
                line.iter().for_each(|&line| self.hub.receive(line, message.clone(), now));
            }
            disk.extend(host.host_state.take_team_changes());
        }
        self.hub.tick(now);
        self.disk.extend(self.hub.take_registry_changes().into_iter().map(|change| (change, now)));
        for output in self.hub.take_outputs() {
            let Output::Send(line, message) = output else { continue };
            let agent = self.agents.iter_mut().find(|agent| agent.line == Some(line));
            let Some(host_state) = agent.map(|agent| &mut agent.host.host_state) else { continue };
            match message {
                Down::TeamUpdates(updates) => host_state.hear(updates, now),
                Down::Teams(lists) => host_state.take_team_lists(lists, now),
                Down::Retired(name) => {
                    host_state
                        .to_retire(&name, now)
                        .into_iter()
                        .for_each(|robot| host_state.leave(robot, now));
                }
                _ => {}
            }
        }
    }

    fn carrier(&mut self) -> Reply {
        self.agents[HOME].host.observe(json!({"on": true}))
    }

    fn retire(&mut self, name: &str) -> bool {
        self.hub.retire(&name.into(), self.now)
    }

    fn is_listed(&self, name: &str) -> bool {
        self.hub.robots(9).iter().any(|robot| *robot.name == *name)
    }
}

#[test]
fn an_agent_remembers_a_silent_teammate_without_the_hub() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.restart_home();
    assert_eq!(fleet.carrier(), Reply::Waits);
    fleet.pass(3000);
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
}

#[test]
fn a_restarted_hub_tells_a_newcomer_of_a_silent_teammate() {
    let mut fleet = Fleet::new();
    fleet.restart_hub();
    fleet.connect(HOME);
    fleet.start_robots();
    fleet.pass(3000);
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
}

#[test]
fn a_newcomer_acts_on_no_part_of_its_team_before_it_knows_the_whole() {
    let mut fleet = Fleet::new();
    fleet.start_robots();
    assert_eq!(fleet.carrier(), Reply::Waits);
    fleet.pass(50);
    assert_eq!(fleet.carrier(), does("right"));
}

#[test]
fn a_team_that_is_whole_on_one_agent_goes_on_after_a_restart_without_the_hub() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.retire("far");
    fleet.pass(500);
    fleet.restart_home();
    assert_eq!(fleet.carrier(), does("left"));
}

#[test]
fn a_question_names_the_silent_teammate_and_retiring_it_frees_the_rest() {
    let mut fleet = Fleet::with_far_scout_lost();
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
    fleet.pass(100);
    let silent = fleet.hub.questions(9, fleet.now).into_iter().flat_map(|asked| asked.silent);
    assert_eq!(Vec::from_iter(silent), ["far".into()]);
    assert!(!fleet.retire("fra"));
    assert!(fleet.retire("far"));
    fleet.pass(500);
    assert_eq!(fleet.carrier(), does("left"));
    assert!(!fleet.is_listed("far"));
}

#[test]
fn a_retirement_reaches_an_agent_that_was_away_even_after_the_hub_restarts() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.cut(HOME);
    fleet.retire("far");
    fleet.pass(500);
    fleet.restart_hub();
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
    fleet.connect(HOME);
    fleet.pass(500);
    assert_eq!(fleet.carrier(), does("left"));
}

#[test]
fn a_retired_robot_that_is_alive_rejoins() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.retire("far");
    fleet.pass(500);
    fleet.connect(AWAY);
    fleet.pass(500);
    assert_eq!(fleet.carrier(), does("right"));
    assert!(fleet.is_listed("far"));
}

#[test]
fn a_retired_robot_leaves_an_agent_that_has_outlived_its_program() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.agents[AWAY].scout = None;
    fleet.connect(AWAY);
    fleet.pass(3000);
    fleet.retire("far");
    fleet.pass(1000);
    assert_eq!(fleet.carrier(), does("left"));
    assert_eq!(fleet.agents[AWAY].host.host_state.count(), 0);
    assert!(!fleet.is_listed("far"));
}

#[test]
fn a_robot_that_moves_without_a_word_is_no_silent_teammate_where_it_was() {
    let mut fleet = Fleet::new();
    fleet.start_robots();
    fleet.pass(500);
    fleet.agents[HOME].scout = None;
    fleet.agents[AWAY].host.join_unlisted("near", "scout", Some("other"));
    fleet.agents[AWAY].scout = Some(("near", false));
    fleet.pass(5000);
    assert_eq!(fleet.agents[HOME].host.host_state.robot("near"), None);
    assert!(fleet.is_listed("near"));
}

#[test]
fn a_robot_leaves_through_a_restarted_agent_that_has_yet_to_report_it() {
    let mut fleet = Fleet::with_far_scout_lost();
    let mut host = fleet.log.host_of_run(3);
    host.now = fleet.now;
    host.host_state.set_reach(Reach::Nobody, fleet.now);
    let far = host.join_unlisted("far", "scout", Some("team"));
    host.host_state.leave(far, fleet.now);
    fleet.agents[AWAY] = Agent { host, line: None, disk: vec![], scout: None };
    fleet.connect(AWAY);
    fleet.pass(1000);
    assert_eq!(fleet.carrier(), does("left"));
    assert!(!fleet.is_listed("far"));
}

#[test]
fn a_hub_that_has_lost_its_data_takes_nobody_out_of_a_team_but_can_retire_them() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.disk.clear();
    fleet.restart_hub();
    fleet.connect(HOME);
    fleet.pass(1000);
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
    assert!(fleet.retire("far"));
    fleet.pass(500);
    assert_eq!(fleet.carrier(), does("left"));
}

#[test]
fn a_hub_that_has_lost_its_data_tells_a_newcomer_of_a_teammate_that_another_agent_misses() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.disk.clear();
    fleet.restart_hub();
    fleet.connect(HOME);
    fleet.pass(1000);
    fleet.agents[HOME].disk.clear();
    fleet.restart_home();
    fleet.connect(HOME);
    fleet.pass(3000);
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
}

#[test]
fn a_teammate_that_left_while_an_agent_was_down_is_not_waited_for() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.cut(HOME);
    fleet.connect(AWAY);
    let away = &mut fleet.agents[AWAY];
    away.scout = None;
    away.host.host_state.leave(away.host.host_state.robot("far").unwrap(), fleet.now);
    fleet.pass(500);
    fleet.restart_hub();
    fleet.restart_home();
    fleet.connect(HOME);
    fleet.pass(100);
    assert_eq!(fleet.carrier(), does("left"));
}

#[test]
fn a_robot_that_is_cut_off_is_unreached_after_the_hub_restarts() {
    let mut fleet = Fleet::new();
    fleet.restart_hub();
    fleet.hub.pause(None, "t").unwrap();
    assert_eq!(fleet.hub.unreached().robots, ["far".into()]);
}

/// The near scout moves to the other agent without a word.
fn with_near_scout_moved(team: &str) -> Fleet {
    let mut fleet = Fleet::new();
    fleet.start_robots();
    fleet.pass(500);
    fleet.agents[HOME].scout = None;
    fleet.pass(500);
    fleet.agents[AWAY].host.join_unlisted("near", "scout", Some(team));
    fleet.agents[AWAY].scout = Some(("near", false));
    fleet
}

#[test]
fn the_agent_that_a_robot_has_moved_from_cannot_say_that_a_pause_reached_it() {
    let mut fleet = with_near_scout_moved("team");
    fleet.pass(5000);
    fleet.cut(AWAY);
    fleet.pass(5000);
    let pause = Change::Pause { robot: None, paused: true };
    let entries = fleet.hub.log_end().entries(vec![pause], "t".into(), Default::default(), || 1);
    fleet.hub.append(&entries, fleet.now).unwrap();
    let mut pauses = Pauses::default();
    pauses.apply(&entries[0]);
    let entries = entries.into_iter().map(Arc::new).collect();
    let learned = Learned { entries, pauses, anew: false };
    fleet.agents[HOME].host.host_state.learn(&learned, fleet.now).unwrap();
    fleet.pass(1000);
    assert_eq!(fleet.hub.unreached().robots, ["far".into(), "near".into()]);
}

#[test]
fn of_two_agents_that_have_a_robot_as_offline_a_hub_believes_the_one_that_it_joined_last() {
    let mut fleet = with_near_scout_moved("other");
    fleet.cut(HOME);
    fleet.pass(500);
    fleet.agents[AWAY].scout = None;
    fleet.pass(5000);
    fleet.disk.clear();
    fleet.restart_hub();
    for agent in [HOME, AWAY] {
        fleet.connect(agent);
        fleet.pass(1000);
    }
    let last_team = fleet.disk.iter().rev().find_map(|(change, _)| match change {
        RegistryChange::Robot(name, Some(Presence::Registered(robot))) if **name == *"near" => {
            robot.team.as_deref()
        }
        _ => None,
    });
    assert_eq!(last_team, Some("other"));
}

/// The far scout has left its agent, and the hub has stored that. Returns the old agent's tombstone.
fn let_far_scout_leave(fleet: &mut Fleet) -> TeamUpdates {
    let away = &mut fleet.agents[AWAY];
    away.scout = None;
    let host_state = &mut away.host.host_state;
    host_state.leave(host_state.robot("far").unwrap(), fleet.now);
    let tombstone = host_state.tell(fleet.now).into_iter().find_map(|message| match message {
        Up::TeamUpdates(updates) => Some(updates),
        _ => None,
    });
    fleet.pass(300);
    tombstone.unwrap()
}

#[test]
fn a_teammate_that_is_refused_its_name_is_silent_and_not_absent_once_the_holder_has_left() {
    let mut fleet = Fleet::new();
    let tombstone = let_far_scout_leave(&mut fleet);
    fleet.start_robots();
    fleet.pass(500);
    assert_eq!(fleet.carrier(), does("left"));
    let home = &mut fleet.agents[HOME].host;
    home.join_unlisted("far", "scout", Some("team"));
    home.host_state.yield_name("far", fleet.now);
    home.host_state.hear(tombstone, fleet.now);
    assert_eq!(fleet.carrier(), Reply::Waits);
}

#[test]
fn a_restored_hubs_word_that_a_robot_left_one_agent_does_not_take_it_from_the_next() {
    let mut fleet = Fleet::new();
    fleet.start_robots();
    let_far_scout_leave(&mut fleet);
    let backup = fleet.disk.clone();
    let away = &mut fleet.agents[AWAY];
    away.host = fleet.log.host_of_run(3);
    away.host.now = fleet.now;
    away.host.join_unlisted("far", "scout", Some("team"));
    away.scout = Some(("far", true));
    fleet.connect(AWAY);
    fleet.pass(50);
    assert_eq!(fleet.carrier(), does("right"));

    fleet.disk = backup;
    fleet.restart_hub();
    fleet.connect(HOME);
    fleet.pass(3000);
    assert_eq!(fleet.carrier(), Reply::Asks(Missing));
}

#[test]
fn late_word_that_a_teammate_has_gone_does_not_take_it_out_once_it_is_back() {
    for is_heard in [true, false] {
        let mut fleet = Fleet::with_far_scout_lost();
        if !is_heard {
            fleet.restart_home();
            fleet.connect(HOME);
        }
        fleet.retire("far");
        fleet.now = fleet.now + 250;
        let home = &mut fleet.agents[HOME];
        for message in home.host.host_state.tell(fleet.now) {
            fleet.hub.receive(home.line.unwrap(), message, fleet.now);
        }
        let late = fleet.hub.take_outputs().into_iter().find_map(|output| match output {
            Output::Send(_, Down::Teams(lists)) => Some(lists),
            _ => None,
        });
        let late = late.unwrap();
        assert_eq!(late.lists[0].gone.len(), 1);

        if !is_heard {
            fleet.cut(HOME);
        }
        fleet.connect(AWAY);
        fleet.pass(500);
        fleet.restart_hub();
        fleet.connect(HOME);
        fleet.pass(2500);
        fleet.agents[HOME].host.host_state.take_team_lists(late, fleet.now);
        assert_eq!(fleet.carrier(), Reply::Asks(Missing), "heard: {is_heard}");
    }
}

#[test]
fn a_team_at_work_writes_nothing() {
    let mut fleet = Fleet::new();
    fleet.start_robots();
    fleet.pass(500);
    let written = (fleet.disk.len(), fleet.agents[HOME].disk.len());
    fleet.pass(5000);
    assert_eq!((fleet.disk.len(), fleet.agents[HOME].disk.len()), written);
}

#[test]
fn an_agent_forgets_the_oldest_teams_that_it_has_left() {
    let mut host = Fleet::new().log.host();
    for team in 0..3000 {
        let robot = host.join("r1", "r", Some(&team.to_string()));
        host.host_state.leave(robot, host.now);
    }
    let rows = host.host_state.take_team_changes().into_iter().map(|change| match change {
        TeamChange::Listed(_) | TeamChange::Joined { .. } => 1,
        TeamChange::Forgotten(_) | TeamChange::Left { .. } => -1,
    });
    assert_eq!(rows.sum::<i32>(), 1024);
}

#[test]
fn a_teammate_that_is_back_just_after_the_hub_said_that_it_had_gone_is_heard() {
    let mut fleet = Fleet::with_far_scout_lost();
    fleet.retire("far");
    fleet.now = fleet.now + 1;
    fleet.agents[HOME].host.host_state.set_reach(Reach::Hub, fleet.now);
    fleet.pass(50);
    assert_eq!(fleet.carrier(), does("left"));
    fleet.connect(AWAY);
    fleet.pass(50);
    assert_eq!(fleet.carrier(), does("right"));
}

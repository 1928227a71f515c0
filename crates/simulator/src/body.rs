//! The truth about one robot.

use tutela_core::{Mark, Name, Step};

use crate::edition::{Actions, BUSY, FULL, Facts, GAP, Kind, LEFT, PERSON, RED, RIGHT};
use crate::world::Dice;

pub const TEAMS: [&str; 2] = ["north", "south"];
/// The robots that every run has. They are named `r0` and so on.
pub const REGULARS: usize = 5;
/// A gap far beyond the usual ones.
pub const FAR: f64 = 1000.0;

#[derive(Clone)]
pub struct Body {
    pub name: Name,
    pub kind: Kind,
    pub team: Option<usize>,
    pub agent: usize,
    /// Whether its program runs.
    pub is_present: bool,
    pub frozen_until: u64,
    /// Whether its program knows of the feature `person`.
    pub is_updated: bool,
    pub facts: Facts,
    pub masked: Actions,
    /// What it has done since it last joined its agent.
    pub stay: Option<Stay>,
    /// For each team, when it last stood by having told it false, and true.
    pub vouched: [[Option<u64>; 2]; 2],
    /// The agents and teams that it has been in.
    pub visited: Vec<(usize, usize)>,
    /// The teams that it may have gone from without a word that lasts.
    pub haunts: [bool; 2],
}

#[derive(Clone, Default)]
pub struct Stay {
    /// What it has shared or sent.
    pub told: Option<f64>,
    /// Its last decision, or `None` if its last line was refused.
    pub last: Option<Step>,
    pub streak: Option<Streak>,
}

/// One action, chosen again and again in one state.
#[derive(Clone, Copy)]
pub struct Streak {
    pub choice: (Mark, Facts, usize),
    pub failures: u32,
}

impl Body {
    /// The regulars, a twin of one that is absent at first, and now and then a crowd.
    pub fn draw_all(dice: &mut Dice, agents: usize) -> Vec<Self> {
        let count = REGULARS + if dice.percent(1) { 70 } else { 0 };
        let mut bodies = Vec::from_iter((0..count).map(|number| Self::draw(dice, number, agents)));
        let original = &bodies[dice.below(2)];
        let twin = Self { agent: (original.agent + 1) % agents, ..original.clone() };
        bodies.insert(REGULARS, Self { is_present: false, ..twin });
        bodies
    }

    fn draw(dice: &mut Dice, number: usize, agents: usize) -> Self {
        let is_regular = number < REGULARS;
        let is_sorter = is_regular && number.is_multiple_of(2);
        let mut body = Self {
            name: format!("r{number}").into(),
            kind: if is_sorter { Kind::Sorter } else { Kind::Carrier },
            team: is_regular.then(|| dice.pick(&[0, 0, 0, 1])),
            agent: if is_regular { dice.below(agents) } else { 0 },
            is_present: true,
            frozen_until: 0,
            is_updated: dice.percent(80),
            facts: Facts::default(),
            masked: 0,
            stay: None,
            vouched: Default::default(),
            visited: Vec::new(),
            haunts: [false; 2],
        };
        body.move_on(dice);
        body
    }

    /// Takes it to another state, in which a sensor may have failed or an action be barred.
    pub fn move_on(&mut self, dice: &mut Dice) {
        let mut flag = |chance| Some(f64::from(dice.percent(chance))).filter(|_| dice.percent(97));
        match self.kind {
            Kind::Sorter => {
                (self.facts[RED], self.facts[FULL]) = (flag(50), flag(30));
                self.facts[PERSON] = flag(5).filter(|_| self.is_updated);
            }
            Kind::Carrier => {
                self.facts[BUSY] = flag(25);
                let steps = if self.team.is_some() { 12 } else { 400 };
                let usual = dice.within(0..steps) as f64 / 4.0;
                self.facts[GAP] =
                    if dice.percent(94) { Some(usual) } else { dice.pick(&[None, Some(FAR)]) };
            }
        }
        self.masked = if dice.percent(15) { 1 << dice.pick(&[LEFT, RIGHT]) } else { 0 };
    }

    /// Notes that an agent has lost what it knew of this robot, farewells included.
    pub fn lose(&mut self, agent: usize) {
        for (_, team) in self.visited.extract_if(.., |(visited, _)| *visited == agent) {
            self.haunts[team] = true;
        }
        self.stay.take_if(|_| self.agent == agent);
    }

    /// Notes that it is alive, and stands by what it has told.
    pub fn vouch(&mut self, now: u64) {
        if let (Some(team), Some(told)) = (self.team, self.stay.as_ref().and_then(|it| it.told)) {
            self.vouched[team][told as usize] = Some(now);
        }
    }
}

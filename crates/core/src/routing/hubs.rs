//! Which of the hubs on a bus to follow.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::wire::Run;
use crate::{Moment, Name, Revision};

/// A hub that has said nothing for this long is away.
pub const AWAY_AFTER_MS: u64 = 1500;
/// The time in which every running hub is heard at least once, with some to spare.
const SETTLE_MS: u64 = 600;
/// The most hubs that are kept track of.
const MOST_HUBS: usize = 1024;

/// How far a hub's log has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLength {
    /// Its newest entry.
    pub head: Revision,
    /// How many of its entries settle another log's.
    pub settlements: usize,
}

/// A hub whose place was taken by another, or by one with a shorter log.
struct Home {
    name: Name,
    head: Revision,
}

struct Heard {
    name: Name,
    log: LogLength,
    first: Moment,
    last: Moment,
}

impl Heard {
    /// Whether this one went on after `other` began, and so is not just its earlier run.
    fn outlasts_start_of(&self, other: &Self) -> bool {
        self.last.since(other.first) >= SETTLE_MS
    }
}

/// Which hub to follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// This run of a hub.
    Hub(Run, Name),
    /// None, so far.
    Nobody,
    /// The user must choose among these.
    Several(Vec<Name>),
}

/// The hubs heard on a bus.
///
/// The only one is followed, through its restarts. Another takes its place only if the two were
/// never heard side by side, as when a hub is given a new data folder. If the first comes back, it
/// is followed again, unless the other's owner has since chosen about the entries that it lacked.
#[derive(Default)]
pub struct Hubs {
    wanted: Option<Name>,
    alive: BTreeMap<Run, Heard>,
    followed: Option<(Run, Name)>,
    /// What the followed hub last announced.
    followed_log: LogLength,
    home: Option<Home>,
    /// Hubs that ran beside the followed one, by name or, if they have its name, by run.
    rivals: BTreeSet<Name>,
    twins: BTreeSet<Run>,
}

impl Hubs {
    /// Follows only a hub named `wanted`, if that is given.
    pub fn new(wanted: Option<Name>) -> Self {
        Self { wanted, ..Self::default() }
    }

    /// Notes that a hub has announced itself.
    pub fn hear(&mut self, run: Run, name: Name, log: LogLength, now: Moment) {
        if self.alive.len() < MOST_HUBS || self.alive.contains_key(&run) {
            let hub = self.alive.entry(run).or_insert(Heard { name, log, first: now, last: now });
            hub.log = log;
            hub.last = now;
        }
        if self.followed.as_ref().is_some_and(|(followed, _)| *followed == run) {
            self.home.take_if(|_| log.settlements > self.followed_log.settlements);
            self.followed_log = log;
        }
    }

    /// The names of the hubs that are there now, in order.
    pub fn names(&self) -> Vec<Name> {
        let mut names: Vec<_> = self.alive.values().map(|hub| hub.name.clone()).collect();
        names.sort();
        names
    }

    /// Which hub to follow now.
    pub fn choose(&mut self, now: Moment) -> Choice {
        self.alive.retain(|_, hub| now.since(hub.last) <= AWAY_AFTER_MS);
        self.go_home();
        if let Some((run, name)) = self.followed.clone()
            && self.alive.contains_key(&run)
        {
            self.note_rivals(run);
            return Choice::Hub(run, name);
        }
        let own = self.followed.as_ref().map(|(_, name)| name).or(self.wanted.as_ref());
        let has_own = self.alive.values().any(|hub| Some(&hub.name) == own);
        let is_fit = |run: &Run, hub: &Heard| match has_own || self.wanted.is_some() {
            true => Some(&hub.name) == own && !self.twins.contains(run),
            false => !self.rivals.contains(&hub.name),
        };
        let fit: Vec<_> = self.alive.iter().filter(|(run, hub)| is_fit(run, hub)).collect();
        let is_restart = has_own && self.followed.is_some();
        match fit[..] {
            [(&run, hub)] if is_restart || hub.outlasts_start_of(hub) => {
                let name = hub.name.clone();
                self.follow(run);
                Choice::Hub(run, name)
            }
            [(_, one), (_, two), ..]
                if one.outlasts_start_of(two) && two.outlasts_start_of(one) =>
            {
                Choice::Several(fit.iter().map(|(_, hub)| hub.name.clone()).collect())
            }
            _ => Choice::Nobody,
        }
    }

    fn follow(&mut self, run: Run) {
        let hub = &self.alive[&run];
        let head = std::mem::replace(&mut self.followed_log, hub.log).head;
        if let Some((_, name)) = self.followed.replace((run, hub.name.clone()))
            && (name != hub.name || hub.log.head < head)
        {
            self.home.get_or_insert(Home { name, head });
        }
    }

    /// Goes back to the hub that was left, if it is there with all that it had.
    fn go_home(&mut self) {
        let (Some(home), Some((followed, _))) = (&self.home, &self.followed) else { return };
        let is_home = |(run, hub): &(&Run, &Heard)| {
            *run != followed && hub.name == home.name && hub.log.head >= home.head
        };
        if let Some((&run, _)) = self.alive.iter().find(is_home) {
            self.twins.insert(*followed);
            self.follow(run);
            self.home = None;
        }
    }

    fn note_rivals(&mut self, followed: Run) {
        let own = &self.alive[&followed];
        for (&run, other) in self.alive.iter().filter(|(run, _)| **run != followed) {
            if own.outlasts_start_of(other) && self.rivals.len() + self.twins.len() < MOST_HUBS {
                match other.name == own.name {
                    true => self.twins.insert(run),
                    false => self.rivals.insert(other.name.clone()),
                };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hears these hubs for three seconds, and gives the last choice.
    fn listen(hubs: &mut Hubs, now: &mut Moment, running: &[(u64, &str)]) -> Choice {
        let running: Vec<_> = running.iter().map(|&(run, name)| (run, name, 0, 0)).collect();
        listen_to_logs(hubs, now, &running)
    }

    /// The same, with each hub's newest revision and its count of settlements.
    fn listen_to_logs(
        hubs: &mut Hubs,
        now: &mut Moment,
        running: &[(u64, &str, u64, usize)],
    ) -> Choice {
        let mut choice = Choice::Nobody;
        for _ in 0..15 {
            *now = *now + 200;
            for &(run, name, head, settlements) in running {
                hubs.hear(
                    Run(run),
                    name.into(),
                    LogLength { head: Revision(head), settlements },
                    *now,
                );
                hubs.choose(*now);
            }
            choice = hubs.choose(*now);
        }
        choice
    }

    fn hub(run: u64, name: &str) -> Choice {
        Choice::Hub(Run(run), name.into())
    }

    #[test]
    fn the_only_hub_is_followed_through_a_restart_and_a_new_folder() {
        let (hubs, now) = &mut Default::default();
        assert_eq!(listen(hubs, now, &[]), Choice::Nobody);
        assert_eq!(listen(hubs, now, &[(1, "a")]), hub(1, "a"));
        assert_eq!(listen(hubs, now, &[(2, "a")]), hub(2, "a"));
        assert_eq!(listen(hubs, now, &[(3, "b")]), hub(3, "b"));
    }

    #[test]
    fn a_hub_that_comes_back_is_followed_again_unless_its_stand_in_has_settled_its_log() {
        for (other, settlements) in [("a", 0), ("b", 0), ("a", 1), ("b", 1)] {
            let (hubs, now) = &mut Default::default();
            listen_to_logs(hubs, now, &[(1, "a", 9, 0)]);
            assert_eq!(listen_to_logs(hubs, now, &[(2, other, 5, 0)]), hub(2, other));
            let both = [(2, other, 20, settlements), (3, "a", 9, 0)];
            let expected = if settlements == 0 { hub(3, "a") } else { hub(2, other) };
            assert_eq!(listen_to_logs(hubs, now, &both), expected);
        }
    }

    #[test]
    fn between_two_hubs_only_a_name_chooses() {
        let (both, now) = ([(1, "a"), (2, "b")], &mut Moment(0));
        let several = Choice::Several(vec!["a".into(), "b".into()]);
        assert_eq!(listen(&mut Hubs::new(None), now, &both), several);
        assert_eq!(listen(&mut Hubs::new(Some("b".into())), now, &both), hub(2, "b"));
        assert_eq!(listen(&mut Hubs::new(Some("c".into())), now, &both), Choice::Nobody);
    }

    #[test]
    fn a_hub_that_ran_beside_the_followed_one_never_takes_its_place() {
        for other in ["a", "b"] {
            let (hubs, now) = &mut Default::default();
            listen(hubs, now, &[(1, "a")]);
            assert_eq!(listen(hubs, now, &[(1, "a"), (2, other)]), hub(1, "a"));
            assert_eq!(listen(hubs, now, &[(2, other)]), Choice::Nobody);
            assert_eq!(listen(hubs, now, &[(2, other), (3, "a")]), hub(3, "a"));
        }
    }
}

//! Which robots a teacher is looking for. Hub and hosts each search their own.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Status;
use crate::Name;
use crate::name::natural_order;
use crate::task::RoleId;

/// A page of the robots that match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RobotSearch {
    /// Words in lower case, each of which must be part of a robot's name or of its team's.
    pub words: Vec<String>,
    /// Only robots of this role.
    pub role: Option<RoleId>,
    /// Only robots that are doing this.
    pub status: Option<Status>,
    /// Whether `a-2` goes before `a-10`. Otherwise names are in the order of their bytes.
    pub is_natural: bool,
    /// The name to go on after.
    pub after: Option<Name>,
    /// The most to list.
    pub limit: usize,
}

impl RobotSearch {
    /// Whether the page can be read off an index of names, without a look at every robot.
    pub fn is_plain(&self) -> bool {
        !self.is_natural && self.words.is_empty() && self.role.is_none() && self.status.is_none()
    }

    /// Whether a robot matches, on this page or another.
    pub fn matches(&self, name: &str, team: Option<&str>, role: RoleId, status: Status) -> bool {
        let has = |word: &String| {
            [Some(name), team].into_iter().flatten().any(|text| text.to_lowercase().contains(word))
        };
        self.role.is_none_or(|wanted| wanted == role)
            && self.status.is_none_or(|wanted| wanted == status)
            && self.words.iter().all(has)
    }

    fn order(&self, one: &str, other: &str) -> Ordering {
        if self.is_natural { natural_order(one, other) } else { one.cmp(other) }
    }

    /// The page among robots that match, in order, and how many those are in all.
    pub fn page<T>(
        &self,
        matching: impl Iterator<Item = T>,
        name: impl Fn(&T) -> &str,
    ) -> (Vec<T>, u64) {
        let order = |one: &T, other: &T| self.order(name(one), name(other));
        let mut page = Vec::new();
        let mut total = 0;
        for robot in matching {
            total += 1;
            if self.after.as_ref().is_none_or(|after| self.order(name(&robot), after).is_gt()) {
                page.push(robot);
            }
            // Thinned only now and then, so that a million robots cost no sort.
            if page.len() > self.limit.saturating_mul(2) {
                page.select_nth_unstable_by(self.limit, order);
                page.truncate(self.limit);
            }
        }
        page.sort_unstable_by(order);
        page.truncate(self.limit);
        (page, total)
    }
}

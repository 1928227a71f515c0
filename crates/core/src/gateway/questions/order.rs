//! Whose turn it is: the best question's, the oldest's, or a kept one's.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashSet;

use super::QuestionId;
use super::merged::Standing;
use crate::ranking::{Benefit, Crowds, REGIONS, Region, least, score};
use crate::{Revision, Situation};

/// Of the questions on which robots wait, one in this many is the oldest.
pub const ANSWERS_PER_OLDEST: usize = 4;
/// After this many answers to those, a kept question goes first.
pub const ANSWERS_PER_KEPT: usize = 12;
/// How many of the latest answers are expected to free their neighbours.
const LATEST_ANSWERS: usize = 8;

/// An open question.
pub struct Candidate<'a> {
    pub id: QuestionId,
    pub situation: &'a Situation,
    pub standing: Standing<'a>,
}

/// The first few questions of each kind, in order.
pub struct Ranked {
    /// A kept question whose turn it is to go first.
    pub due: Option<QuestionId>,
    pub waiting: Vec<QuestionId>,
    pub kept: Vec<QuestionId>,
}

#[derive(Default)]
pub struct Order {
    /// How many questions with waiting robots have been answered.
    answers: usize,
    /// How many of those in a row went before a kept question.
    kept_passed_over: usize,
    /// Each lesson's revision, with the regions of its question. Newest first.
    latest: VecDeque<(Revision, [Region; REGIONS])>,
}

impl Order {
    /// Notes that the lesson or rule with this `revision` answers a question.
    pub fn count_answer(&mut self, revision: Revision, answered: &Standing, has_kept: bool) {
        let had_waiting = answered.waiting > 0;
        self.answers += usize::from(had_waiting);
        self.kept_passed_over = if had_waiting && has_kept { self.kept_passed_over + 1 } else { 0 };
        if let Some(benefit) = answered.benefit {
            self.latest.truncate(LATEST_ANSWERS - 1);
            self.latest.push_front((revision, benefit.regions));
        }
    }

    /// Up to `limit` of each kind.
    pub fn rank(&self, all: Vec<Candidate>, crowds: &Crowds, limit: usize) -> Ranked {
        let (waiting, kept): (Vec<_>, _) = all.iter().partition(|one| one.standing.waiting > 0);
        let best = first(&waiting, limit, |standing| {
            let similar = standing.benefit.map_or(0, |benefit| crowds.near(self.untaught(benefit)));
            Reverse(score(standing.waiting, similar, standing.benefit))
        });
        let oldest = first(&waiting, limit, |_| ());
        let mut kept = first(&kept, limit, |standing| {
            Reverse(standing.benefit.map_or(u8::MAX, |benefit| benefit.worth))
        });
        let is_due = self.kept_passed_over >= ANSWERS_PER_KEPT && !kept.is_empty();
        Ranked { due: is_due.then(|| kept.remove(0)), waiting: self.interleave(best, oldest), kept }
    }

    /// A question's regions, but for those with an answer that its host has yet to fit. Otherwise
    /// a quick teacher would get the twin of the question that they have just answered.
    fn untaught<'a>(&'a self, benefit: &'a Benefit) -> impl Iterator<Item = &'a Region> {
        let unfitted = self.latest.iter().take_while(|(revision, _)| *revision > benefit.revision);
        let is_taught = move |grid: usize| {
            unfitted.clone().any(|(_, regions)| regions[grid] == benefit.regions[grid])
        };
        (0..REGIONS).filter(move |&grid| !is_taught(grid)).map(|grid| &benefit.regions[grid])
    }

    /// The order in which a teacher would get them, if nothing changed meanwhile.
    fn interleave(&self, best: Vec<QuestionId>, oldest: Vec<QuestionId>) -> Vec<QuestionId> {
        let turns = (self.answers + 1..).take(best.len());
        let mut lists = [best.into_iter(), oldest.into_iter()];
        let mut placed = HashSet::default();
        let next = |turn: usize| {
            let list = &mut lists[usize::from(turn.is_multiple_of(ANSWERS_PER_OLDEST))];
            list.find(|id| placed.insert(*id))
        };
        turns.filter_map(next).collect()
    }
}

/// The `limit` candidates with the least ranks, and of equals the oldest. Ties go by content, so
/// that the order in which reports arrive does not matter.
fn first<R: Ord>(
    all: &[&Candidate],
    limit: usize,
    rank: impl Fn(&Standing) -> R,
) -> Vec<QuestionId> {
    let ranked = all.iter().map(|Candidate { id, situation, standing }| {
        (rank(standing), standing.since, situation, *id)
    });
    least(ranked.collect(), limit).into_iter().map(|(.., id)| id).collect()
}

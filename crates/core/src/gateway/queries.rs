//! Asking hosts for more than their reports hold, and gathering the replies.

use std::collections::BTreeMap;

use super::line::Connections;
use super::{ConnectionId, Output};
use crate::log::LogState;
use crate::wire::{Down, Progress, Query, Reply, RobotView, TimelineEntry};
use crate::{Moment, Name};

/// After this long, a query ends with what it has.
const PATIENCE_MS: u64 = 2000;

/// The result of a query.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// The robots, in order of name.
    pub robots: Vec<RobotView>,
    /// The recent decisions of the one robot, oldest first.
    pub timeline: Vec<TimelineEntry>,
    /// A built-in world's picture of the one robot's scene, as JSON text.
    pub scene: Option<String>,
    /// The one robot's trial and tracking, if its host answered.
    pub progress: Option<Progress>,
}

struct Pending {
    query: Query,
    asked: Moment,
    awaited: Vec<ConnectionId>,
    robots: BTreeMap<Name, RobotView>,
    found: Found,
}

#[derive(Default)]
pub(super) struct Queries {
    pending: BTreeMap<u64, Pending>,
    started: u64,
}

impl Queries {
    pub fn start(
        &mut self,
        query: Query,
        known: Vec<RobotView>,
        awaited: Vec<ConnectionId>,
        asked: Moment,
        lines: &mut Connections,
    ) -> u64 {
        self.started += 1;
        let number = self.started;
        awaited.iter().for_each(|&line| lines.send(line, Down::Query(number, query.clone())));
        let robots = known.into_iter().map(|view| (view.name.clone(), view)).collect();
        self.pending
            .insert(number, Pending { query, asked, awaited, robots, found: Found::default() });
        self.give_up(asked, lines);
        number
    }

    pub fn reply(
        &mut self,
        number: u64,
        line: ConnectionId,
        reply: Reply,
        log_state: &LogState,
        lines: &mut Connections,
    ) {
        let Some(pending) = self.pending.get_mut(&number) else { return };
        let Some(from) = lines.open.get(&line).filter(|_| pending.awaited.contains(&line)) else {
            return;
        };
        pending.awaited.retain(|&awaited| awaited != line);
        let Reply { task_version, mut robots, mut timeline, scene, progress } = reply;
        robots.retain(|view| {
            let is_wanted = match &pending.query {
                Query::Robots { after, .. } => Some(&view.name) > after.as_ref(),
                Query::Robot(name) | Query::Guide(name, _) => view.name == *name,
            };
            let fits = task_version == log_state.task_version() && view.fits(log_state.task());
            is_wanted && fits && from.peer.speaks_for(&view.name)
        });
        if let (Some(_), Some(view)) = (pending.query.robot(), robots.first()) {
            let role = log_state.task().role(view.role);
            timeline.retain(|it| role.admits(&it.state) && it.action.index() < role.actions.len());
            pending.found = Found { robots: Vec::new(), timeline, scene, progress: Some(progress) };
            pending.awaited.clear();
        }
        pending.robots.extend(robots.into_iter().map(|view| (view.name.clone(), view)));
        if pending.awaited.is_empty() {
            self.finish(number, lines);
        }
    }

    /// Ends the queries that nobody is going to answer.
    pub fn give_up(&mut self, now: Moment, lines: &mut Connections) {
        let is_over = |it: &Pending| {
            now.since(it.asked) >= PATIENCE_MS
                || !it.awaited.iter().any(|it| lines.open.contains_key(it))
        };
        let over: Vec<_> = self.pending.iter().filter(|it| is_over(it.1)).map(|it| *it.0).collect();
        over.into_iter().for_each(|number| self.finish(number, lines));
    }

    fn finish(&mut self, number: u64, lines: &mut Connections) {
        let Some(Pending { query, robots, found, .. }) = self.pending.remove(&number) else {
            return;
        };
        let limit = if let Query::Robots { limit, .. } = query { limit } else { 1 };
        let robots = robots.into_values().take(limit).collect();
        lines.outputs.push(Output::Found(number, Found { robots, ..found }));
    }
}

//! Asking hosts for more than their reports hold, and gathering the replies.

use std::collections::BTreeMap;

use super::connections::Connections;
use super::{Found, Output};
use crate::log::LogState;
use crate::routing::{ConnectionId, Network};
use crate::wire::{Down, Query, Reply, RobotView};
use crate::{Moment, Name};

/// After this long, a query ends with what it has.
const PATIENCE_MS: u64 = 2000;

struct Pending {
    query: Query,
    asked: Moment,
    awaited: Vec<ConnectionId>,
    robots: BTreeMap<Name, RobotView>,
    found: Found,
}

#[derive(Default)]
pub(super) struct RobotQueries {
    pending: BTreeMap<u64, Pending>,
    started: u64,
}

impl RobotQueries {
    pub fn start(
        &mut self,
        query: Query,
        mut known: Found,
        awaited: Vec<ConnectionId>,
        asked: Moment,
        connections: &mut Connections,
    ) -> u64 {
        self.started += 1;
        let number = self.started;
        awaited.iter().for_each(|&connection| {
            connections.send(connection, Down::Query(number, query.clone()))
        });
        let robots = known.robots.drain(..).map(|view| (view.name.clone(), view)).collect();
        self.pending.insert(number, Pending { query, asked, awaited, robots, found: known });
        self.give_up(asked, connections);
        number
    }

    pub fn reply(
        &mut self,
        number: u64,
        connection: ConnectionId,
        reply: Reply,
        log_state: &LogState,
        connections: &mut Connections,
    ) {
        let Some(pending) = self.pending.get_mut(&number) else { return };
        let Some(from) =
            connections.peer(connection).filter(|_| pending.awaited.contains(&connection))
        else {
            return;
        };
        pending.awaited.retain(|&awaited| awaited != connection);
        let Reply { task_version, mut robots, matches, mut timeline, scene, progress, frees } =
            reply;
        pending.found.frees = pending.found.frees.saturating_add(frees);
        pending.found.matches = pending.found.matches.saturating_add(matches);
        robots.retain(|view| {
            let is_wanted = match &pending.query {
                Query::Robots(_) => true,
                other => other.robot() == Some(&view.name),
            };
            let fits = task_version == log_state.task_version() && view.fits(log_state.task());
            is_wanted && fits && from.speaks_for(&view.name)
        });
        if let (Some(_), Some(view)) = (pending.query.robot(), robots.first()) {
            let role = log_state.task().role(view.role);
            timeline.retain(|past| {
                role.admits(&past.state) && past.action.index() < role.actions.len()
            });
            pending.found = Found { timeline, scene, progress: Some(progress), ..Found::default() };
            pending.awaited.clear();
        }
        pending.robots.extend(robots.into_iter().map(|view| (view.name.clone(), view)));
        if pending.awaited.is_empty() {
            self.finish(number, connections);
        }
    }

    /// Ends the queries that nobody is going to answer.
    pub fn give_up(&mut self, now: Moment, connections: &mut Connections) {
        let is_over = |pending: &Pending| {
            now.since(pending.asked) >= PATIENCE_MS
                || pending.awaited.iter().all(|&awaited| connections.peer(awaited).is_none())
        };
        let over = self.pending.iter().filter(|(_, pending)| is_over(pending));
        for number in Vec::from_iter(over.map(|(&number, _)| number)) {
            self.finish(number, connections);
        }
    }

    fn finish(&mut self, number: u64, connections: &mut Connections) {
        let Some(Pending { query, robots, found, .. }) = self.pending.remove(&number) else {
            return;
        };
        let robots = match query {
            Query::Robots(search) => search.page(robots.into_values(), |view| &view.name).0,
            _ => robots.into_values().take(1).collect(),
        };
        connections.output(Output::Found(number, Found { robots, ..found }));
    }
}

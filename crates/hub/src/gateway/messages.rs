//! The gateway's messages, other than the steps of a write.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use bytestring::ByteString;
use tokio::sync::{mpsc, oneshot};
use tutela_core::gateway::{Found, QuestionId, Review, Reviewed, Tab};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::shadow::Comparison;
use tutela_core::task::{RoleId, Task};
use tutela_core::wire::{Down, Query, Up};
use tutela_core::{Moment, Name};
use tutela_runtime::bus::HubEnd;

use super::{Request, TeacherGateway};
use crate::views::{Held, Question, Snapshot, Status};

/// Feeds that ask within this time share one snapshot.
const SNAPSHOT_MS: u64 = 100;

/// Opens a connection, whose messages the sender will bring.
pub struct Connect(pub Peer, pub mpsc::Sender<Down>);

impl Request for Connect {
    type Reply = ConnectionId;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        actor.open(self.0, self.1, now)
    }
}

/// Opens a connection to a host in this process.
pub struct ConnectLocal(pub HubEnd);

impl Request for ConnectLocal {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, now: Moment) {
        let connection = actor.open(Peer::Local, self.0.tx, now);
        actor.locals.insert(connection, self.0.rx);
    }
}

/// Hosts' messages, in order. `None` ends its connection.
pub struct Receive(pub Vec<(ConnectionId, Option<Up>)>);

impl Request for Receive {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, now: Moment) {
        for (from, message) in self.0 {
            match message {
                Some(message) => actor.receive(from, message, now),
                None => actor.close(from),
            }
        }
    }
}

/// Says that an agent at this address was turned away for its token.
pub struct AgentRefused(pub IpAddr);

impl Request for AgentRefused {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, now: Moment) {
        actor.refused_agents.note(self.0, now);
    }
}

/// Asks the hosts about robots.
pub struct FindRobots(pub Query);

impl Request for FindRobots {
    type Reply = (oneshot::Receiver<Found>, Arc<Task>);

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        let (sender, receiver) = oneshot::channel();
        actor.queries.insert(actor.gateway.query(self.0, now), sender);
        (receiver, actor.gateway.log().task().clone())
    }
}

/// Renews a tab's hold on the question `keep`, or else holds the best that is not in `skip`.
pub struct HoldQuestion {
    pub tab: Tab,
    pub keep: Option<String>,
    pub skip: Vec<QuestionId>,
    /// Whether the tab only wants news of `keep`, and leaves it to others.
    pub is_away: bool,
}

impl Request for HoldQuestion {
    type Reply = Held;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Held {
        let gateway = &mut actor.gateway;
        let kept = self.keep.as_ref().and_then(|id| id.parse().ok());
        let question = match self.keep {
            Some(_) if self.is_away => kept.and_then(|id| gateway.question(id, now)),
            Some(_) => kept.and_then(|id| gateway.hold(&self.tab, id, now)),
            None => gateway.hold_next(&self.tab, &self.skip, now),
        };
        question.iter().for_each(|question| gateway.note_seen(question));
        let open = question.is_some();
        Held {
            question: question.map(|question| Question::new(question, gateway)),
            open,
            taken_by: kept.filter(|_| open).and_then(|id| gateway.taken_by(&self.tab, id, now)),
            answered_by: kept.filter(|_| !open).and_then(|id| gateway.answered_by(id)),
        }
    }
}

/// Gives a teacher this many questions, and says how many there are.
pub struct ListQuestions(pub usize);

impl Request for ListQuestions {
    type Reply = (Vec<Question>, u64);

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        /// A long list must not push out what other teachers have on screen.
        const MOST_NOTED: usize = 32;
        let gateway = &mut actor.gateway;
        let questions = gateway.questions(self.0, now);
        questions.iter().take(MOST_NOTED).for_each(|question| gateway.note_seen(question));
        let views = questions.into_iter().map(|question| Question::new(question, gateway));
        (views.collect(), gateway.question_count())
    }
}

/// Asks for the next search for doubtful lessons, if a policy has changed.
pub struct NextReview;

impl Request for NextReview {
    type Reply = Option<Review>;

    fn handle(self, actor: &mut TeacherGateway, _: Moment) -> Self::Reply {
        actor.gateway.next_review()
    }
}

/// Brings the result of such a search.
pub struct TakeReview(pub Reviewed);

impl Request for TakeReview {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, _: Moment) {
        actor.gateway.take_review(self.0);
    }
}

pub type Comparisons = Arc<BTreeMap<RoleId, Comparison>>;

/// Brings what the policies make of the sightings of shadow mode.
pub struct TakeComparisons(pub Comparisons);

impl Request for TakeComparisons {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, _: Moment) {
        actor.gateway.take_comparisons(&self.0);
    }
}

/// Starts the score of shadow mode afresh.
pub struct ClearShadow;

impl Request for ClearShadow {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, _: Moment) {
        actor.gateway.clear_shadow();
    }
}

/// Retires a robot. The reply is false if nobody knows the name.
pub struct Retire(pub Name);

impl Request for Retire {
    type Reply = bool;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        actor.gateway.retire(&self.0, now)
    }
}

/// Says that the robot token of this name is revoked.
pub struct RevokeToken(pub Name);

impl Request for RevokeToken {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, now: Moment) {
        actor.gateway.revoke_token(&self.0, now);
    }
}

/// Tells the gateway why a commit failed, for the status.
pub struct CommitFailed(pub String);

impl Request for CommitFailed {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, _: Moment) {
        if actor.store_error.is_none() {
            tracing::error!("{}", self.0);
        }
        actor.store_error = Some(self.0);
    }
}

/// Asks how the fleet and the teaching are going.
pub struct GetStatus;

impl Request for GetStatus {
    type Reply = Status;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        let refused = actor.refused_agents.recent(now);
        Status::new(&actor.gateway, actor.store_error.clone(), refused, now)
    }
}

/// Asks for what the live feed sends, as JSON.
pub struct GetSnapshot;

impl Request for GetSnapshot {
    type Reply = ByteString;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply {
        if let Some((_, json)) =
            actor.snapshot.as_ref().filter(|(at, _)| now.since(*at) < SNAPSHOT_MS)
        {
            return json.clone();
        }
        let status = GetStatus.handle(actor, now);
        let json = serde_json::to_string(&Snapshot::new(&actor.gateway, status, now));
        let json = ByteString::from(json.expect("views hold nothing that JSON cannot"));
        actor.snapshot.insert((now, json)).1.clone()
    }
}

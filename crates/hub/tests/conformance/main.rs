//! The promises that every bus keeps, with a real hub and real hosts at its ends.

#![cfg(test)]

mod cluster;
mod rig;

use std::rc::Rc;
use std::sync::Arc;

use serde_bytes::ByteBuf;
use tutela_core::limits::MAX_INPUT_BYTES;
use tutela_core::task::RoleId;
use tutela_core::wire::Status;
use tutela_core::{Observation, Shown, State, Step, Value};
use tutela_runtime::HostHandle;
use uuid::Uuid;

use self::rig::{Carrier, Rig, lesson, until};

const TASK: &str = r#"
name = "a.b.*"
silent_after_ms = 3600000

[roles.leader]
actions = ["stop", "go"]
while_waiting = "stop"
learner = "table"
shares = ["moving"]
observes = { place = "number", moving = "bool" }

[roles.follower]
actions = ["stop"]
while_waiting = "stop"
hears = { leader_moving = { role = "leader", feature = "moving" } }
"#;
const LEADER: RoleId = RoleId(0);
const FOLLOWER: RoleId = RoleId(1);

macro_rules! conform {
    ($($promise:ident),+ $(,)?) => {
        conform!(@ memory, Memory, $($promise),+);
        conform!(@ web_socket, WebSocket, $($promise),+);
        conform!(@ nats, Nats, $($promise),+);
        conform!(@ relay, Relay, $($promise),+);
    };
    (@ $module:ident, $carrier:ident, $($promise:ident),+) => {
        mod $module {
            $(#[actix::test]
            async fn $promise() {
                super::$promise(super::Carrier::$carrier).await;
            })+
        }
    };
}

conform![
    a_question_goes_up_and_its_lesson_frees_every_host,
    a_log_larger_than_any_message_arrives_whole,
    a_question_with_a_large_picture_arrives,
    a_pause_reaches_the_robots,
    teammates_hear_each_other_and_nobody_else_does,
    a_host_that_has_finished_takes_its_questions_away,
];

fn at(place: f64, moving: bool) -> Observation {
    let observed = State::from_slice(&[Value::from(place), Value::from(moving)]);
    Observation { observed, ..Observation::default() }
}

/// Has a robot observe. It joins first, if it is new.
async fn decide(
    host: &Rc<HostHandle>,
    name: &str,
    role: RoleId,
    team: &str,
    seen: Observation,
) -> Step {
    let (guard, mut decided) = (host.lock().await, Vec::new());
    let known = host.state().robot(name);
    let robot = known.unwrap_or_else(|| guard.join(name.into(), role, Some(team), 1));
    guard.observe(robot, seen, u32::MAX);
    guard.collect(&mut decided).await;
    decided.pop().unwrap().step.unwrap()
}

async fn status(host: &Rc<HostHandle>, name: &str) -> Status {
    decide(host, name, LEADER, name, at(1.0, true)).await.outcome.status()
}

async fn waiting(rig: &Rig) -> Vec<u64> {
    rig.hub.questions(10).await.unwrap().iter().map(|question| question.waiting).collect()
}

async fn a_question_goes_up_and_its_lesson_frees_every_host(carrier: Carrier) {
    let rig = Rig::new(carrier, TASK).await;
    let (one, two) = tokio::join!(rig.host(1), rig.host(2));
    assert_eq!([status(&one, "one").await, status(&two, "two").await], [Status::Waiting; 2]);
    until(async || waiting(&rig).await == [2]).await;

    rig.hub.teach("test", Uuid::new_v4(), lesson(1, "go")).await.unwrap();
    until(async || status(&one, "one").await == Status::Acting).await;
    until(async || status(&two, "two").await == Status::Acting).await;
    until(async || waiting(&rig).await.is_empty()).await;
}

async fn a_log_larger_than_any_message_arrives_whole(carrier: Carrier) {
    // With its entry around it, this task is past the default limit of NATS.
    let task = format!("{TASK}#{}", "x".repeat(MAX_INPUT_BYTES - TASK.len() - 1));
    let rig = Rig::new(carrier, &task).await;
    let early = rig.host(1).await;
    rig.hub.import("test", (0..2000).map(|place| lesson(place, "go")).collect()).await.unwrap();
    for host in [early, rig.host(2).await] {
        until(async || host.state().log().count(LEADER) == 2000).await;
        assert!(host.state().log().task().source == task);
    }
}

async fn a_question_with_a_large_picture_arrives(carrier: Carrier) {
    let rig = Rig::new(carrier, TASK).await;
    let host = rig.host(1).await;
    let picture =
        Arc::new(ByteBuf::from([b"\x89PNG\r\n\x1a\n".as_slice(), &[7; 700_000]].concat()));
    let shown = Some(Box::new(Shown { context: None, picture: Some(picture.clone()) }));
    decide(&host, "one", LEADER, "t", Observation { shown, ..at(1.0, true) }).await;
    until(async || {
        let questions = rig.hub.questions(1).await.unwrap();
        questions.first().is_some_and(|question| question.picture.as_ref() == Some(&picture))
    })
    .await;
}

async fn a_pause_reaches_the_robots(carrier: Carrier) {
    let rig = Rig::new(carrier, TASK).await;
    rig.hub.teach("test", Uuid::new_v4(), lesson(1, "go")).await.unwrap();
    let host = rig.host(1).await;
    for (paused, expected) in [(true, Status::Paused), (false, Status::Acting)] {
        rig.hub.pause("test", None, paused).await.unwrap();
        until(async || status(&host, "one").await == expected).await;
    }
}

async fn teammates_hear_each_other_and_nobody_else_does(carrier: Carrier) {
    let rig = Rig::new(carrier, TASK).await;
    let (one, two) = tokio::join!(rig.host(1), rig.host(2));
    let heard = async |name, team| {
        decide(&two, name, FOLLOWER, team, Observation::default()).await.situation.state[0]
    };
    let strangers = ["a.b.c", "a.>", "a b"];
    for moving in [true, false, true] {
        decide(&one, "leader", LEADER, "a.b.*", at(1.0, moving)).await;
        until(async || heard("follower", "a.b.*").await == Value::from(moving)).await;
        for team in strangers {
            assert!(heard(team, team).await.is_null());
        }
    }
    let leader = one.state().robot("leader").unwrap();
    one.lock().await.leave(leader);
    until(async || heard("follower", "a.b.*").await.is_null()).await;
}

async fn a_host_that_has_finished_takes_its_questions_away(carrier: Carrier) {
    let rig = Rig::new(carrier, TASK).await;
    let host = rig.host(1).await;
    status(&host, "one").await;
    until(async || waiting(&rig).await == [1]).await;
    host.dismiss().await;
    until(async || waiting(&rig).await.is_empty()).await;
}

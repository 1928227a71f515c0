use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;
use tutela_core::policy::Reason;
use tutela_core::task::RoleId;
use tutela_core::wire::{Asked, Down, Head, Reply, Report, RobotView, Run, Status, Tally, Up};
use tutela_core::{ActionId, EntryId, PolicyKey, Revision, Situation, State};
use tutela_hub::{Access, Config, Hub};
use uuid::Uuid;

use crate::rig::{Rig, config, follow, lesson, receive, send, soon, until};

const ROBOT: &str = "r1/<img src=x> 100%2F+?";

/// The report of a host whose one robot waits at this `front`.
fn waiting(first: &Down, sequence: u64, front: f64) -> Report {
    let Down::Log(batch) = first else { panic!("a line opens with a heartbeat") };
    let task_version @ EntryId { revision, .. } = batch.head;
    let (role, state): (_, State) = (RoleId(0), [true.into(), front.into()].into_iter().collect());
    let policy = PolicyKey { role, owner: None };
    let asked = Asked {
        close_call: None,
        benefit: None,
        silent: Vec::new(),
        situation: Situation { policy, state: state.clone(), barred: Default::default() },
        reason: Reason::New,
        waiting: 1,
        robots: vec![ROBOT.into()],
        waited_ms: 0,
        context: Some("bay 3".into()),
        picture: Some(Arc::new(b"\x89PNG".to_vec().into())),
    };
    let (name, status, action) = (ROBOT.into(), Status::Waiting, ActionId(0));
    let view = RobotView {
        name,
        role,
        team: None,
        status,
        paused: false,
        paused_by_name: None,
        state,
        action,
        revision,
        age_ms: 0,
        quiet_ms: 0,
    };
    Report {
        head: Head {
            run: Run(1),
            sequence,
            clock_ms: 0,
            task_version,
            revision,
            paused: None,
            simulated: false,
        },
        tallies: vec![Tally { robots: [0, 1, 0, 0], ..Tally::default() }],
        questions: vec![asked],
        question_count: 1,
        kept_count: 0,
        sightings: Vec::new(),
        outcomes: Default::default(),
        uses: Vec::new(),
        crowds: Vec::new(),
        checks: Vec::new(),
        robots: vec![view],
        left: Vec::new(),
        activity: Default::default(),
        freed: Vec::new(),
    }
}

/// A hub on which a host in this process never times out, however slow the machine.
async fn patient_rig() -> Rig {
    let dir = TempDir::new().unwrap();
    let hub = Hub::start(Config { world_clock: true, ..config(dir.path()) }).await.unwrap();
    Rig { hub, owner: crate::rig::Client::owner(dir.path()), dir }
}

#[actix::test]
async fn questions_reflect_all_that_a_local_host_has_sent() {
    let rig = patient_rig().await;
    let mut host = rig.hub.connect();
    let first = host.rx.recv().await.unwrap();
    for step in 1..200_u32 {
        host.tx.try_send(Up::Report(waiting(&first, step.into(), step.into()).into())).unwrap();
        assert_eq!(
            rig.hub.questions(9).await.unwrap()[0].situation.state[1].get(),
            Some(step.into())
        );
    }
}

#[actix::test]
async fn a_late_answer_teaches_the_state_that_was_shown() {
    let rig = patient_rig().await;
    let mut host = rig.hub.connect();
    let first = host.rx.recv().await.unwrap();
    host.tx.try_send(Up::Report(waiting(&first, 1, 1.0).into())).unwrap();
    let seat = Uuid::new_v4();
    let card =
        rig.owner.call("POST /api/questions/next", json!({"seat": seat})).await.1["question"]
            .take();
    assert_eq!(
        json!([card["context"], card["held_by"], card["robots"]]),
        json!(["bay 3", "owner", [ROBOT]])
    );
    let picture = format!("GET /api/questions/{}/picture", card["id"].as_str().unwrap());
    let response = rig.owner.request(&picture).send().await.unwrap();
    assert_eq!(response.headers().get("content-type").unwrap(), "image/png");

    host.tx.try_send(Up::Report(waiting(&first, 2, 2.0).into())).unwrap();
    let kept =
        rig.owner.call("POST /api/questions/next", json!({"seat": seat, "keep": card["id"]})).await;
    assert_eq!(kept.1["open"], false);
    let (state, allowed, id) = (&card["state"], &card["allowed"], &card["id"]);
    let answer =
        json!({"role": "a", "state": state, "allowed": allowed, "question": id, "action": "left"});
    rig.owner.teach(&answer).await;
    assert_eq!(rig.owner.get("/api/lessons").await["lessons"][0]["state"]["front"], 1.0);
    let feed = rig.owner.feed().await.next().await.unwrap().unwrap();
    let snapshot: Value = serde_json::from_str(feed.to_text().unwrap()).unwrap();
    assert_eq!(snapshot["questions"][0]["state"]["front"], 2.0);
}

#[actix::test]
async fn an_agents_robot_is_found_by_any_name_and_stays_listed_when_it_goes() {
    let rig = Rig::new().await;
    let mut link = rig.client("r1", Access::Robot).link().await;
    let report = waiting(&receive(&mut link).await, 1, 1.0);
    send(&mut link, &Up::Report(report.clone().into())).await;
    until(async || rig.owner.get("/api/robots").await["robots"][0]["name"] == ROBOT).await;

    let path = "/api/robots/r1%2F%3Cimg%20src%3Dx%3E%20100%252F%2B%3F";
    let reply = async {
        loop {
            let Down::Query(number, _) = receive(&mut link).await else { continue };
            let (task_version, robots, scene) =
                (report.head.task_version, report.robots, Some("{\"world\":1}".into()));
            return send(
                &mut link,
                &Up::Reply(
                    number,
                    Reply {
                        matches: 0,
                        task_version,
                        robots,
                        timeline: Vec::new(),
                        scene,
                        progress: Default::default(),
                        frees: 0,
                    },
                ),
            )
            .await;
        }
    };
    let (detail, ()) = tokio::join!(rig.owner.get(path), soon(reply));
    assert_eq!(json!([detail["robot"]["name"], detail["scene"]]), json!([ROBOT, {"world": 1}]));

    drop(link);
    until(async || rig.owner.get("/api/status").await["robots"]["offline"] == 1).await;
    assert_eq!(rig.owner.get(path).await["robot"]["status"], "offline");
    assert_eq!(rig.owner.get("/api/questions").await["total"], 0);
    assert_eq!(rig.owner.call("GET /api/robots/nobody", "").await.0, 404);
}

#[actix::test]
async fn peers_that_stop_reading_hold_nobody_up() {
    let rig = Rig::new().await;
    let rows = (0..400).map(|front| format!("true,{front},left\n"));
    let file = format!("red,front,action\n{}", rows.collect::<String>());
    assert_eq!(rig.owner.call("POST /api/imports?role=a", file).await.0, 200);
    let _feeds = join_all((0..10).map(|_| rig.owner.feed())).await;
    let mut frozen = join_all((0..10).map(|_| rig.owner.link())).await;
    // More than the socket's buffers hold.
    for _ in 0..150 {
        send(&mut frozen[0], &Up::Fetch(None)).await;
    }
    let mut healthy = rig.owner.link().await;
    for front in 1..=100 {
        rig.owner.teach(&lesson(-f64::from(front), "right")).await;
    }
    follow(&mut healthy, |it, _| it.mark().is_some_and(|mark| mark.revision == Revision(500)))
        .await;
}

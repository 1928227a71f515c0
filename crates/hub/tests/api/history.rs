use serde_json::{Value, json};
use tutela_hub::Access;
use uuid::Uuid;

use crate::rig::{Client, Rig, lesson};

/// Each event's teacher, summary and what is left to undo of it, newest first.
async fn told(client: &Client, query: &str) -> Vec<String> {
    let history = client.get(&format!("/api/history?{query}")).await;
    let line = |event: &Value| {
        let [teacher, summary] = ["teacher", "summary"].map(|key| event[key].as_str().unwrap());
        format!("{teacher}: {summary}, {}", event["undoable"])
    };
    history["events"].as_array().unwrap().iter().map(line).collect()
}

async fn undo(client: &Client, revision: &Value, query: &str) -> Value {
    let (status, reply) =
        client.call(&format!("POST /api/history/{revision}/undo?{query}"), "").await;
    assert_eq!(status, 200, "{reply}");
    reply
}

#[actix::test]
async fn any_teacher_can_take_an_undo_back_even_after_a_restart() {
    let rig = Rig::new().await;
    let slip = rig.owner.teach(&lesson(1.0, "left")).await;
    let mut correction = lesson(1.0, "right");
    correction["replaces"] = json!([slip]);
    rig.owner.teach(&correction).await;
    let file = format!("{}\n{}", lesson(2.0, "left"), lesson(3.0, "left"));
    rig.owner.call("POST /api/imports", file).await;
    let before = rig.owner.get("/api/lessons").await;
    let (_, undone) = rig.owner.call("POST /api/undo", json!({"since": 1})).await;
    rig.owner.call("PUT /api/pause", json!({"paused": true})).await;

    let rig = rig.restart().await;
    let ann = rig.client("ann", Access::Teacher);
    assert_eq!(undo(&ann, &undone["revision"], "dry_run=true").await["lessons"], 3);
    assert_eq!(ann.get("/api/status").await["lessons"], 1);
    let back = undo(&ann, &undone["revision"], "").await;
    assert_eq!((&back["brought_back"], &back["lessons"]), (&json!(true), &json!(3)));
    let rig = rig.restart().await;
    assert_eq!(rig.owner.get("/api/lessons").await, before);
    let expected = [
        "ann: Brought back 3 lessons, 3",
        "owner: Paused the fleet, 0",
        "owner: Undid 3 lessons, 0",
        "owner: Imported 2 lessons, 2",
        "owner: Replaced 1 lesson, 1",
        "owner: Taught a lesson, 1",
        "owner: Set the task, 0",
    ];
    assert_eq!(told(&rig.owner, "").await, expected);
    assert_eq!(told(&rig.owner, "before=4&limit=2").await, expected[4..6]);
}

#[actix::test]
async fn a_repeated_request_does_not_take_back_a_later_undo() {
    let rig = Rig::new().await;
    let id = rig.owner.teach(&lesson(1.0, "left")).await;
    let first = undo(&rig.owner, &json!(1), "").await;
    let back = undo(&rig.owner, &first["revision"], "").await;
    let ann = rig.client("ann", Access::Teacher);
    undo(&ann, &back["revision"], "").await;
    assert_eq!(undo(&rig.owner, &first["revision"], "").await["lessons"], 0);
    let known = rig.owner.get(&format!("/api/standings?ids={id},{}", Uuid::nil())).await;
    let fate = json!({"standing": "undone", "undone_at": 4, "undone_by": "ann"});
    assert_eq!(known["standings"], json!({id.to_string(): fate}));
}

#[actix::test]
async fn one_lesson_of_an_undo_comes_back_alone_and_other_events_are_refused() {
    let rig = Rig::new().await;
    let wanted = rig.owner.teach(&lesson(1.0, "left")).await;
    rig.owner.teach(&lesson(2.0, "left")).await;
    rig.owner.call("POST /api/undo", json!({"since": 0})).await;
    assert_eq!(undo(&rig.owner, &json!(3), &format!("only={wanted}")).await["lessons"], 1);
    assert_eq!(rig.owner.get("/api/lessons").await["lessons"][0]["id"], json!(wanted));
    for (route, status) in [("0/undo", 422), ("9/undo", 404), ("3/undo?dryrun=true", 400)] {
        assert_eq!(rig.owner.call(&format!("POST /api/history/{route}"), "").await.0, status);
    }
    assert_eq!(rig.owner.get("/api/status").await["revision"], 4);
}

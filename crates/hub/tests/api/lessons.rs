use futures_util::future::join_all;
use serde_json::{Value, json};
use tutela_core::limits::MAX_INPUT_BYTES;
use uuid::Uuid;

use crate::rig::{OWN_ROLE, Rig, lesson};

#[actix::test]
async fn the_same_answer_twice_is_one_lesson() {
    let (rig, id, lesson) = (Rig::new().await, Uuid::new_v4(), lesson(1.0, "left"));
    let replies = join_all((0..8).map(|_| rig.owner.put(id, &lesson))).await;
    assert_eq!(replies.iter().filter(|reply| reply.0 == 201).count(), 1);
    assert!(replies.iter().all(|(status, body)| *status <= 201 && body["revision"] == 1));
    assert_eq!(rig.owner.get("/api/status").await["lessons"], 1);
}

#[actix::test]
async fn undoing_a_lesson_that_never_existed_changes_nothing() {
    let rig = Rig::new().await;
    let (id, stranger) = (rig.owner.teach(&lesson(1.0, "left")).await, Uuid::new_v4());
    assert_eq!(rig.owner.call(&format!("DELETE /api/lessons/{stranger}"), "").await.0, 404);
    assert_eq!(rig.owner.call("POST /api/undo", json!({"ids": [id, stranger]})).await.0, 404);
    assert_eq!(rig.owner.get("/api/status").await["revision"], 1);
}

#[actix::test]
async fn an_undo_can_be_repeated_and_its_id_never_returns() {
    let rig = Rig::new().await;
    let id = rig.owner.teach(&lesson(1.0, "left")).await;
    assert_eq!(rig.owner.put(id, &lesson(2.0, "left")).await.1["error"]["code"], "reused");
    for _ in 0..2 {
        let (status, body) = rig.owner.call(&format!("DELETE /api/lessons/{id}"), "").await;
        assert_eq!((status, &body["revision"]), (200, &json!(2)));
    }
    assert_eq!(rig.owner.put(id, &lesson(1.0, "left")).await.0, 409);
    assert_eq!(rig.owner.get(&format!("/api/lessons/{id}")).await["standing"], "undone");
}

#[actix::test]
async fn a_contradiction_is_refused_unless_it_replaces() {
    let rig = Rig::new().await;
    let first = rig.owner.teach(&lesson(1.0, "left")).await;
    let mut other = lesson(1.0, "right");
    let (status, body) = rig.owner.put(Uuid::new_v4(), &other).await;
    assert_eq!((status, &body["error"]["conflicts"]), (409, &json!([first])));
    assert_eq!(body["error"]["lessons"][0]["teacher"], "owner");
    other["replaces"] = json!([first]);
    rig.owner.teach(&other).await;
    assert_eq!(rig.owner.get(&format!("/api/lessons/{first}")).await["standing"], "replaced");
}

#[actix::test]
async fn bad_requests_name_their_cause_and_change_nothing() {
    let rig = Rig::new().await;
    let route = format!("PUT /api/lessons/{}", Uuid::new_v4());
    let good = lesson(1.0, "left").to_string();
    for (body, status, cause) in [
        ("{".to_owned(), 400, "line 1"),
        (format!("{good} x"), 400, "trailing"),
        (good.replace("action", "acton"), 400, "acton"),
        (good.replace("true", &"[".repeat(100_000)), 400, "state.red"),
        (good.replace("left", "lfet"), 422, "did you mean `left`"),
        (good.replace("true", "3"), 422, "feature `red`"),
        (
            json!({"role": OWN_ROLE, "state": {"red": true}, "action": "go"}).to_string(),
            422,
            "`robot`",
        ),
    ] {
        let reply = rig.owner.call(&route, body).await;
        assert_eq!(reply.0, status, "{}", reply.1);
        assert!(reply.1["error"]["message"].as_str().unwrap().contains(cause), "{}", reply.1);
    }
    for (route, status) in
        [("GET /api/lessons?limit=x", 400), ("GET /api/lessons/x", 400), ("GET /api/x", 404)]
    {
        let reply = rig.owner.call(route, "").await;
        assert!(reply.0 == status && reply.1["error"]["code"].is_string(), "{route}");
    }
    assert_eq!(rig.owner.get("/api/status").await["revision"], 0);
}

#[actix::test]
async fn a_body_may_fill_the_limit_but_not_pass_it() {
    let rig = Rig::new().await;
    let (route, good) =
        (format!("PUT /api/lessons/{}", Uuid::new_v4()), lesson(1.0, "left").to_string());
    let full = good.clone() + &" ".repeat(MAX_INPUT_BYTES - good.len());
    assert_eq!(rig.owner.call(&route, full.clone() + " ").await.0, 413);
    assert_eq!(rig.owner.call(&route, full).await.0, 201);
}

#[actix::test]
async fn a_client_cannot_say_what_a_robot_chose() {
    let (rig, mut claim) = (Rig::new().await, lesson(1.0, "left"));
    claim["chose"] = json!("left");
    rig.owner.teach(&claim).await;
    claim["action"] = json!("right");
    assert_eq!(rig.owner.call("POST /api/imports", &claim).await.1["added"], 1);
    assert_eq!(rig.owner.get("/api/status").await["checks"]["answered"], 0);
}

#[actix::test]
async fn lessons_are_listed_by_page_and_search_and_undone_since_a_revision() {
    let rig = Rig::new().await;
    for (front, action) in [(1.0, "left"), (2.0, "right"), (3.0, "left"), (4.0, "left")] {
        rig.owner.teach(&lesson(front, action)).await;
    }
    let listed = async |query: &str| -> Value {
        let list = rig.owner.get(&format!("/api/lessons?{query}")).await;
        list["lessons"].as_array().unwrap().iter().map(|it| it["revision"].clone()).collect()
    };
    assert_eq!(listed("after=1&limit=2").await, json!([2, 3]));
    assert_eq!(listed("before=4&order=newest&search=LEFT").await, json!([3, 1]));
    assert_eq!(listed("search=owner+front%3D2+red%3Dtrue").await, json!([2]));
    assert_eq!(
        rig.owner.call("POST /api/undo?dry_run=true", json!({"since": 0})).await.1["undone"],
        4
    );
    assert_eq!(rig.owner.call("POST /api/undo", json!({"since": 2})).await.1["undone"], 2);
    assert_eq!(listed("").await, json!([1, 2]));
}

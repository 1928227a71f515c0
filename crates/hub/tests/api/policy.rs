use serde_json::json;

use crate::rig::{OWN_ROLE, Rig, lesson};

#[actix::test]
async fn an_explanation_is_of_the_lessons_that_are_live_now() {
    let rig = Rig::new().await;
    let explain = async |front: f64| {
        let request = json!({"role": "a", "state": {"front": front, "red": true}});
        rig.owner.call("POST /api/explain", request).await.1
    };
    assert_eq!(explain(1.5).await["reason"], "new");
    for front in [1, 2, 3, 4, 21, 22, 23, 24] {
        rig.owner.teach(&lesson(front.into(), if front < 9 { "left" } else { "right" })).await;
    }
    let between = explain(1.5).await;
    assert_eq!(
        json!([between["action"], between["lessons"][0]["action"]]),
        json!(["left", "left"])
    );
    let far = explain(1e6).await;
    assert_eq!(json!([far["action"], far["reason"]]), json!([null, "new"]));

    let map =
        rig.owner.call("POST /api/policy", json!({"role": "a", "x": "front", "y": "red"})).await.1;
    assert_eq!(json!([map["x"][0], map["x"][31], map["y"]]), json!([1.0, 24.0, [false, true]]));
    let corners = [&map["cells"][0][0], &map["cells"][1][0], &map["cells"][1][31]];
    assert_eq!(json!(corners.map(|cell| &cell["action"])), json!([null, "left", "right"]));

    rig.owner.call("POST /api/undo", json!({"since": 0})).await;
    assert_eq!(explain(1.5).await["lessons"], json!([]));
}

#[actix::test]
async fn a_discrete_policy_is_a_table_of_every_state() {
    let rig = Rig::new().await;
    rig.owner
        .teach(&json!({"role": OWN_ROLE, "robot": "r1", "state": {"red": true}, "action": "go"}))
        .await;
    let table =
        rig.owner.call("POST /api/policy", json!({"role": OWN_ROLE, "robot": "r1"})).await.1;
    let rows = &table["rows"];
    assert_eq!(
        json!([table["total"], rows[0]["action"], rows[1]["reason"]]),
        json!([2, "go", "new"])
    );
    assert_eq!(rig.owner.call("POST /api/policy", json!({"role": "a"})).await.0, 422);
}

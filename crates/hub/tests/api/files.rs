use serde_json::json;

use crate::rig::{OWN_ROLE, Rig, lesson};

const FILE: &str = "red,front,action\ntrue,1,left\ntrue,1,right\nfalse,2,left\n";

#[actix::test]
async fn an_import_reports_contradictions_adds_nothing_twice_and_is_undone_whole() {
    let rig = Rig::new().await;
    let import =
        async |query: &str| rig.owner.call(&format!("POST /api/imports?role=a{query}"), FILE).await;
    let dry = import("&dry_run=true").await.1;
    assert_eq!(json!([dry["added"], dry["contradictions"], dry["revision"]]), json!([3, 1, 0]));
    assert_eq!(import("&dryrun=true").await.0, 400);
    let done = import("").await.1;
    assert_eq!(
        (&done["revision"], &done["notes"]),
        (&json!(3), &json!(["line 3 contradicts another lesson"]))
    );
    assert_eq!(import("").await.1["skipped"], 3);
    assert_eq!(rig.owner.get("/api/imports").await["imports"][0]["lessons"], 3);
    assert_eq!(rig.owner.get("/api/disputes").await["disputes"][0]["sides"][1]["action"], "right");

    assert_eq!(
        rig.owner.call("POST /api/undo", json!({"import": done["import"]})).await.1["undone"],
        3
    );
    assert_eq!(rig.owner.get("/api/disputes").await["total"], 0);
    assert_eq!(import("").await.1["added"], 3);
}

#[actix::test]
async fn an_import_with_a_bad_row_names_it_and_imports_nothing() {
    let rig = Rig::new().await;
    let (status, body) =
        rig.owner.call("POST /api/imports?role=a", format!("{FILE}true,far,left\n")).await;
    let message = body["error"]["message"].as_str().unwrap();
    assert!(status == 422 && message.contains("line 5") && message.contains("front"), "{message}");
    assert_eq!(rig.owner.get("/api/status").await["revision"], 0);
}

#[actix::test]
async fn hostile_names_stay_text_through_export_and_import() {
    let rig = Rig::new().await;
    rig.owner.teach(&lesson(1.0, "=1+1")).await;
    rig.owner.teach(&lesson(2.0, "<img src=x onerror=alert(1)>")).await;
    let own = json!({"role": OWN_ROLE, "robot": "=a.b.*", "state": {"red": null}, "action": "go"});
    rig.owner.teach(&own).await;
    let (_, whole) = rig.owner.text("GET /api/export?format=jsonl", "").await;
    for format in ["csv", "jsonl"] {
        let (_, file) = rig.owner.text(&format!("GET /api/export?format={format}"), "").await;
        assert!(!file.contains(",="));
        let other = Rig::new().await;
        assert_eq!(other.owner.call("POST /api/imports", file).await.1["added"], 3);
        assert_eq!(other.owner.text("GET /api/export?format=jsonl", "").await.1, whole);
    }
    let (_, metrics) = rig.owner.text("GET /metrics", "").await;
    assert!(metrics.contains(r#"tutela_lessons{role="b\"\\"} 1"#), "{metrics}");
}

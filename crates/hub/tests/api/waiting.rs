//! What happens to requests while a long import has its turn.

use std::sync::{Arc, Mutex, mpsc};

use actix_web::rt::task::JoinHandle;
use futures_util::future::join_all;
use serde_json::json;
use tokio::sync::Notify;
use tutela_hub::{Access, Imported};
use tutela_sheet::LessonFile;
use uuid::Uuid;

use crate::rig::{Rig, lesson, soon};

const LESSONS: u64 = 2500;

/// An import that stands still in its turn.
struct HeldImport {
    release: mpsc::Sender<()>,
    import: JoinHandle<Imported>,
}

impl HeldImport {
    async fn begin(rig: &Rig) -> Self {
        let lessons = (0..LESSONS).map(|front| lesson(front as f64, "left"));
        let lessons = lessons.map(|json| serde_json::from_value(json).unwrap()).collect();
        let file = LessonFile { lessons, ..LessonFile::default() };
        let (release, released) = mpsc::channel();
        let released = Mutex::new(released);
        let begun = Arc::new(Notify::new());
        let notify = begun.clone();
        let stand_still = move |_| {
            notify.notify_one();
            released.lock().unwrap().recv().ok();
        };
        let hub = rig.hub.clone();
        let import = async move { hub.import_file("t", file, false, stand_still).await.unwrap() };
        let import = actix::spawn(import);
        soon(begun.notified()).await;
        Self { release, import }
    }

    async fn finish(self) -> Imported {
        drop(self.release);
        self.import.await.unwrap()
    }
}

#[actix::test]
async fn no_write_commits_once_its_token_is_revoked() {
    let rig = Rig::new().await;
    let taught = rig.owner.teach(&lesson(-1.0, "left")).await;
    let teacher = rig.client("ann", Access::Teacher);
    let held = HeldImport::begin(&rig).await;
    let writes = [
        (format!("PUT /api/lessons/{}", Uuid::new_v4()), lesson(-2.0, "left").to_string()),
        (format!("DELETE /api/lessons/{taught}"), String::new()),
        ("POST /api/undo".into(), json!({"since": 0}).to_string()),
        ("POST /api/imports?role=a".into(), "red,front,action\ntrue,-3,left\n".into()),
        ("PUT /api/pause".into(), json!({"paused": false}).to_string()),
    ];
    let replies = join_all(writes.iter().map(|(route, body)| teacher.text(route, body)));
    let revoke = async {
        // A round trip for each, so that the writes are let in first.
        for _ in &writes {
            teacher.get("/api/status").await;
        }
        rig.tokens().revoke("ann").unwrap();
        held.finish().await
    };
    let (replies, _) = tokio::join!(replies, revoke);
    assert!(replies.iter().all(|(status, _)| *status == 401), "{replies:?}");
    let status = rig.owner.get("/api/status").await;
    assert_eq!(json!([status["lessons"], status["store_error"]]), json!([LESSONS + 1, null]));
}

#[actix::test]
async fn a_pause_is_answered_during_an_import_and_no_earlier_resume_lifts_it() {
    let rig = Rig::new().await;
    let held = HeldImport::begin(&rig).await;
    let pause = async {
        let reply = rig.owner.call("PUT /api/pause", json!({"paused": true})).await;
        assert_eq!(reply, (200, json!({"paused": true, "revision": null})));
        held.finish().await
    };
    let (resumed, _) = tokio::join!(biased; rig.hub.pause("t", None, false), pause);
    // The lessons and the pause, with no resume after it.
    assert_eq!(resumed.unwrap().unwrap().0, LESSONS + 1);
    let rig = rig.restart().await;
    assert_eq!(rig.owner.get("/api/status").await["paused"], true);
}

#[actix::test]
async fn lessons_are_listed_exported_and_undone_whole_across_turns() {
    let rig = Rig::new().await;
    let imported = HeldImport::begin(&rig).await.finish().await;
    let kept = rig.owner.teach(&lesson(-1.0, "right")).await;
    assert_eq!(rig.owner.get("/api/lessons?limit=1").await["total"], LESSONS + 1);
    let (_, file) = rig.owner.text("GET /api/export", "").await;
    let fronts = file.lines().skip(1).map(|row| row.split(',').nth(2).unwrap().parse::<i64>());
    let expected = Vec::from_iter((0..LESSONS.cast_signed()).chain([-1]));
    assert_eq!(fronts.collect::<Result<Vec<_>, _>>().unwrap(), expected);

    let undo = json!({"import": imported.import});
    let (_, first) = rig.owner.call("POST /api/undo", &undo).await;
    assert_eq!(first["undone"], LESSONS);
    let (_, again) = rig.owner.call("POST /api/undo", &undo).await;
    assert_eq!(again, json!({"undone": 0, "rules": 0, "revision": first["revision"]}));
    let left = rig.owner.get("/api/lessons").await;
    assert_eq!(json!([left["total"], left["lessons"][0]["id"]]), json!([1, kept]));
}

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use futures_util::StreamExt;
use futures_util::stream::iter;
use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;
use tutela_hub::{Access, Config, Error, Folder, Hub, Listen};
use uuid::Uuid;

use crate::rig::{Client, Rig, TASK, config, follow, lesson, until};

const VICTIM_DATA: &str = "TUTELA_TEST_VICTIM";

/// The process that the next test kills. It ends with its parent's pipe.
#[actix::test]
#[ignore = "started by another test"]
async fn victim() {
    let Some(data) = std::env::var_os(VICTIM_DATA) else { return };
    let _hub = Hub::start(config(Path::new(&data))).await.unwrap();
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

#[actix::test]
async fn a_hub_killed_while_writing_loses_no_acknowledged_lesson() {
    let (dir, mut acknowledged) = (TempDir::new().unwrap(), Vec::new());
    for round in 0..4_u32 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "--exact", "folder::victim"]).env(VICTIM_DATA, dir.path());
        let mut victim = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        until(async || dir.path().join("hub.json").exists()).await;
        let owner = &Client::owner(dir.path());
        let teach = async |number: u32| {
            let (id, lesson) = (Uuid::new_v4(), lesson((round * 1000 + number).into(), "left"));
            let sent = owner.request(&format!("PUT /api/lessons/{id}")).send_json(&lesson).await;
            sent.is_ok_and(|response| response.status() == 201).then_some(id)
        };
        let mut replies = iter(0..60).map(teach).buffer_unordered(8).enumerate();
        while let Some((count, id)) = replies.next().await {
            acknowledged.extend(id);
            if count == 5 + 7 * round as usize {
                victim.kill().unwrap();
            }
        }
        victim.wait().unwrap();
        std::fs::remove_file(dir.path().join("hub.json")).unwrap();
    }
    assert!(acknowledged.len() >= 60);
    let rig = Rig::start(dir).await;
    for id in acknowledged {
        assert_eq!(rig.owner.get(&format!("/api/lessons/{id}")).await["standing"], "live");
    }
}

/// A trigger makes every commit fail, as a full disk does, and needs no root.
#[actix::test]
async fn when_nothing_can_be_written_lessons_are_refused_and_a_pause_still_holds() {
    let (rig, id) = (Rig::new().await, Uuid::new_v4());
    let disk = Connection::open(rig.dir.path().join("log.sqlite")).unwrap();
    let fill =
        "CREATE TRIGGER full BEFORE INSERT ON log BEGIN SELECT RAISE(FAIL, 'disk is full'); END";
    disk.execute_batch(fill).unwrap();
    assert_eq!(rig.owner.put(id, &lesson(1.0, "left")).await.0, 507);
    assert_eq!(rig.owner.call("PUT /api/pause", json!({"paused": true})).await.0, 200);
    assert_eq!(rig.owner.call("PUT /api/pause", json!({"paused": false})).await.0, 507);
    follow(&mut rig.owner.link().await, |_, batch| batch.pauses.fleet()).await;
    let status = rig.owner.get("/api/status").await;
    assert_eq!(json!([status["lessons"], status["paused"]]), json!([0, true]));
    assert!(status["store_error"].as_str().unwrap().contains("disk is full"));

    disk.execute_batch("DROP TRIGGER full").unwrap();
    until(async || rig.owner.get("/api/status").await["revision"] == 1).await;
    assert_eq!(rig.owner.put(id, &lesson(1.0, "left")).await.0, 201);
    assert!(rig.owner.get("/api/status").await["store_error"].is_null());
    assert_eq!(rig.restart().await.owner.get("/api/status").await["paused"], true);
}

#[actix::test]
async fn a_folder_or_a_port_in_use_says_what_to_do() {
    let (rig, other) = (Rig::new().await, TempDir::new().unwrap());
    let locked = Hub::start(config(rig.dir.path())).await.err().unwrap();
    assert!(locked.to_string().contains("--data"));
    let address = rig.owner.url.strip_prefix("http://").unwrap().parse().unwrap();
    let listen = Some(Listen { address, tls: None });
    let taken = Hub::start(Config { listen, ..config(other.path()) }).await.err().unwrap();
    assert!(taken.to_string().contains("--listen"));
    assert_eq!(Client::owner(rig.dir.path()).get("/api/me").await["role"], "owner");
}

#[actix::test]
async fn a_folder_takes_a_grown_task_but_not_one_that_changes_its_lessons() {
    let rig = Rig::new().await;
    rig.owner.teach(&lesson(1.0, "left")).await;
    rig.hub.stop().await;
    let start = async |feature: &str| {
        let task = TASK.replace("front = \"number\"", feature).parse().unwrap();
        Hub::start(Config { task, ..config(rig.dir.path()) }).await
    };
    assert!(matches!(start("front = \"bool\"").await, Err(Error::TaskChange(..))));
    start("front = \"number\"\nnear = { type = \"bool\", before = false }").await.unwrap();
    let owner = Client::owner(rig.dir.path());
    assert_eq!(owner.get("/api/task").await["revision"], 2);
    assert_eq!(owner.get("/api/lessons").await["lessons"][0]["state"]["near"], false);
}

#[actix::test]
async fn a_backup_of_a_running_hub_has_its_lessons_and_tokens() {
    let (rig, copy) = (Rig::new().await, TempDir::new().unwrap());
    let teacher = rig.client("t", Access::Teacher);
    teacher.teach(&lesson(1.0, "left")).await;
    let folder = Folder::open(rig.dir.path()).unwrap();
    folder.backup(copy.path()).unwrap();
    assert!(folder.backup(copy.path()).unwrap_err().is_bad_input());
    let restored = Rig::start(copy).await;
    assert_eq!(restored.owner.token, rig.owner.token);
    assert_eq!(
        restored.owner.with(&teacher.token).get("/api/lessons").await,
        teacher.get("/api/lessons").await
    );
}

fn fixture() -> TempDir {
    let (dir, kept) =
        (TempDir::new().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1"));
    for name in ["log.sqlite", "tokens.sqlite"] {
        std::fs::copy(kept.join(name), dir.path().join(name)).unwrap();
    }
    dir
}

#[actix::test]
async fn a_folder_of_format_1_opens() {
    let rig = Rig::start(fixture()).await;
    let teacher = rig.owner.with("42944b23f8cf4714b13a579bd4e24c89");
    let status = teacher.get("/api/status").await;
    let found = json!([status["lessons"], status["paused_robots"], status["checks"]["wrong"]]);
    assert_eq!(found, json!([3, ["r1"], 1]));
    let lessons = teacher.get("/api/lessons").await;
    let actions: Vec<_> =
        lessons["lessons"].as_array().unwrap().iter().map(|it| &it["action"]).collect();
    assert_eq!(json!(actions), json!(["right", "left", "go"]));
}

#[actix::test]
async fn a_folder_of_a_newer_format_is_refused() {
    for name in ["log.sqlite", "tokens.sqlite"] {
        let dir = fixture();
        Connection::open(dir.path().join(name))
            .unwrap()
            .pragma_update(None, "user_version", 3)
            .unwrap();
        let error = Hub::start(config(dir.path())).await.err().unwrap();
        assert!(error.to_string().contains("has format 3"), "{error}");
    }
}

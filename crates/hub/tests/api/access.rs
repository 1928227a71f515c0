use futures_util::StreamExt;
use tempfile::TempDir;
use tutela_core::wire::PROTOCOL;
use tutela_hub::{Access, Folder, Hub, Listen, Tokens};
use uuid::Uuid;

use crate::rig::{Client, Rig, config, lesson, soon};

/// The routes come from the hub's own description, so a new one cannot be left unguarded.
#[actix::test]
async fn each_role_may_do_what_it_is_for_and_no_more() {
    let rig = Rig::new().await;
    let [teacher, viewer, robot, tracker] =
        [Access::Teacher, Access::Viewer, Access::Robot, Access::Tracker]
            .map(|role| rig.client(role.word(), role));
    let stranger = rig.owner.with("wrong");
    let description = rig.owner.get("/api/openapi.json").await;
    let paths = description["paths"].as_object().unwrap();
    assert!(paths.len() >= 20);
    for (path, methods) in paths.iter().filter(|(path, _)| *path != "/healthz") {
        for method in methods.as_object().unwrap().keys() {
            let filled = path.replace("{id}", &Uuid::nil().to_string()).replace("{name}", "r1");
            let filled = filled.replace("{revision}", "0");
            let route = format!("{} {filled}", method.to_uppercase());
            let may = async |client: &Client| client.call(&route, "{}").await.0 != 403;
            let reads = method == "get" || ["/api/explain", "/api/policy"].contains(&path.as_str());
            let is_link = path == "/api/link";
            let tracks = route == "POST /api/tracking";
            let teaches = !is_link && path != "/api/missing/{id}";
            let expected = [true, teaches, reads && !is_link, is_link || tracks];
            let found =
                [may(&rig.owner).await, may(&teacher).await, may(&viewer).await, may(&robot).await];
            assert_eq!(found, expected, "{route}");
            assert_eq!(may(&tracker).await, tracks, "{route}");
            assert_eq!(stranger.call(&route, "{}").await.0, 401, "{route}");
        }
    }
    assert_eq!(stranger.text("GET /healthz", "").await.0, 200);
    let id = teacher.teach(&lesson(1.0, "left")).await;
    assert_eq!(viewer.get(&format!("/api/lessons/{id}")).await["teacher"], "teacher");
}

#[actix::test]
async fn every_schema_that_the_description_names_is_in_it() {
    let rig = Rig::new().await;
    let description = rig.owner.get("/api/openapi.json").await;
    for rest in description.to_string().split("#/components/schemas/").skip(1) {
        let name = rest.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name}");
    }
    let status = &description["components"]["schemas"]["Status"]["properties"];
    let served = rig.owner.get("/api/status").await;
    assert!(served.as_object().unwrap().keys().all(|key| status[key].is_object()));
}

#[actix::test]
async fn another_site_can_neither_read_nor_teach() {
    let rig = Rig::new().await;
    for (header, value, status) in [
        ("origin", rig.owner.url.as_str(), 200),
        ("origin", "http://site.example", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "null", 403),
        ("host", "site.example", 403),
        ("host", "localhost:8000", 200),
    ] {
        let request = rig.owner.request("GET /api/status").insert_header((header, value));
        assert_eq!(request.send().await.unwrap().status(), status, "{header}: {value}");
    }
    let page = rig.owner.with("").request("GET /").send().await.unwrap();
    assert_eq!(page.headers().get("content-type").unwrap(), "text/html");
    assert!(page.headers().contains_key("content-security-policy"));
    assert_eq!(rig.owner.text("GET /../Cargo.toml", "").await.0, 404);
}

#[actix::test]
async fn revoking_a_token_cuts_its_link_and_its_feed() {
    let rig = Rig::new().await;
    let (robot, viewer) = (rig.client("r 1", Access::Robot), rig.client("v", Access::Viewer));
    let (link, name) = robot.socket("/api/link", PROTOCOL).await.unwrap();
    assert_eq!(name.unwrap(), "r%201");
    for (name, socket) in [("r 1", link), ("v", viewer.feed().await)] {
        rig.tokens().revoke(name).unwrap();
        // Well before the hub would hang up on a link that says nothing.
        assert!(soon(socket.count()).await < 50);
    }
    assert_eq!(robot.socket("/api/link", PROTOCOL).await.err(), Some(401));
    assert_eq!(viewer.call("GET /api/status", "").await.0, 401);
}

#[actix::test]
async fn an_agent_of_another_version_is_told_both_versions() {
    let rig = Rig::new().await;
    let request = rig.owner.request("GET /api/link").insert_header(("tutela-protocol", "99"));
    let mut response = request.send().await.unwrap();
    let text = String::from_utf8(response.body().await.unwrap().into()).unwrap();
    assert_eq!(response.status(), 426);
    assert!(text.contains("protocol 99") && text.contains(&format!("protocol {PROTOCOL}")));
}

#[actix::test]
async fn no_file_holds_an_added_token_and_the_owners_survives_a_restart() {
    use std::os::unix::fs::PermissionsExt;
    let rig = Rig::new().await;
    let (owner, teacher) = (rig.owner.token.clone(), rig.client("t", Access::Teacher).token);
    assert!(
        rig.tokens().add("t", Access::Viewer).is_err()
            && rig.tokens().add("owner", Access::Viewer).is_err()
    );
    let rig = rig.restart().await;
    assert_eq!(rig.owner.token, owner);
    let secret = teacher.split('.').next().unwrap();
    assert_eq!(rig.owner.with(secret).get("/api/me").await["role"], "teacher");
    for file in std::fs::read_dir(rig.dir.path()).unwrap().flatten() {
        let text = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        assert!(!text.contains(secret));
        if text.contains(&owner) || text.contains("PRIVATE KEY") {
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
    }
}

#[actix::test]
async fn a_token_made_before_the_first_start_pins_the_folders_certificate() {
    let (dir, other) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let add = |dir: &TempDir, name| {
        Tokens::open(&Folder::create(dir.path()).unwrap())
            .unwrap()
            .add(name, Access::Viewer)
            .unwrap()
    };
    let (early, foreign) = (add(&dir, "early"), add(&other, "foreign"));
    // Given by name, since only that makes a hub on loopback speak TLS.
    let pem = dir.path().join("certificate.pem");
    let mut config = config(dir.path());
    config.listen = config.listen.map(|listen| Listen { tls: Some((pem.clone(), pem)), ..listen });
    let hub = Hub::start(config).await.unwrap();
    let url = hub.url().unwrap();
    assert_eq!(Client::new(url, &early).get("/api/me").await["name"], "early");
    assert!(Client::new(url, &foreign).request("GET /healthz").send().await.is_err());
    assert!(
        Client::new(&url.replace("https", "http"), &early)
            .request("GET /healthz")
            .send()
            .await
            .is_err()
    );
    assert!(!add(&dir, "late").contains('.'));
}

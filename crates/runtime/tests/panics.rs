//! A panic in one robot stops no other, and any other panic ends the process.

#![allow(clippy::unwrap_used)]

use std::process::{Command, Output};
use std::rc::Rc;

use tokio::sync::mpsc;
use tutela_core::log::{Change, Entry, LogState, Pauses};
use tutela_core::task::RoleId;
use tutela_core::wire::{Down, Query};
use tutela_core::{EntryId, Mode, Revision, State};
use tutela_runtime::link::LinkEvent;
use tutela_runtime::{Host, HostHandle, panics};

const TASK: &str = "name = 't'
    [roles.r]
    actions = ['wait']
    while_waiting = 'wait'
    observes = { red = 'bool' }
    messages = { tell = { red = false } }";
const IS_CHILD: &str = "TUTELA_TEST_IS_CHILD";

/// Runs the calling test again in a process of its own. In that process it gives `None`.
fn in_own_process() -> Option<Output> {
    if std::env::var_os(IS_CHILD).is_some() {
        panics::end_process_on_panic();
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
    Some(command.env(IS_CHILD, "1").output().unwrap())
}

fn assert_ended_loudly(output: &Output) {
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(log.contains("planted") && log.contains("error: Tutela has a fault"), "{log}");
    assert_eq!(output.status.code(), Some(panics::STATUS));
}

async fn launch() -> (Rc<HostHandle>, mpsc::Sender<LinkEvent>) {
    let mark = EntryId { revision: Revision(0), stamp: 0 };
    let at = jiff::Timestamp::UNIX_EPOCH;
    let first = Entry { mark, teacher: "t".into(), at, change: Change::Task(TASK.into()) };
    let stored = Some((LogState::read([&first]).unwrap(), Pauses::default()));
    let (sender, news) = mpsc::channel(1);
    (Host::launch(news, stored, Mode::Lockstep).await.unwrap(), sender)
}

#[actix::test]
async fn a_panic_in_one_robot_is_reported_and_stops_no_other() {
    if let Some(output) = in_own_process() {
        assert!(String::from_utf8_lossy(&output.stderr).contains("panicked"));
        return assert!(output.status.success(), "{output:?}");
    }
    let (handle, _news) = launch().await;
    let guard = handle.lock().await;
    let [broken, sound] = ["a", "b"].map(|name| guard.join(name.into(), RoleId(0), None, 0));

    // No driver lets a state without values through, and deciding on one panics.
    guard.observe(broken, State::new().into(), 1);
    guard.observe(sound, State::from_slice(&[true.into()]).into(), 1);
    let mut decided = Vec::new();
    guard.collect(&mut decided).await;
    let outcomes = decided.iter().map(|decided| (decided.robot, decided.step.is_some()));
    assert_eq!(Vec::from_iter(outcomes), [(broken, false), (sound, true)]);
}

#[actix::test]
async fn a_panic_in_a_hosts_handler_ends_the_process() {
    if let Some(output) = in_own_process() {
        return assert_ended_loudly(&output);
    }
    let (handle, news) = launch().await;
    handle.lock().await.join("a".into(), RoleId(0), None, 0);
    handle.draw_scenes_with(|_| panic!("planted"));
    // The channel holds one, so the last is taken only after the first has been handled.
    for _ in 0..3 {
        news.send(LinkEvent::Down(Down::Query(1, Query::Robot("a".into())))).await.ok();
    }
}

#[actix::test]
async fn a_panic_on_the_thread_of_a_fit_or_a_link_ends_the_process() {
    if let Some(output) = in_own_process() {
        return assert_ended_loudly(&output);
    }
    tokio::task::spawn_blocking(|| panic!("planted")).await.ok();
}

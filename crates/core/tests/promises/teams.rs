//! What robots tell each other, and what silence does to it.

use serde_json::json;
use tutela_core::Moment;
use tutela_core::policy::Reason::Missing;

use crate::rig::{Host, Log, Reply, does, task};

const SPEAKER: &str = "
    [roles.speaker]
    actions = ['wait']
    while_waiting = 'wait'
    observes = { full = 'bool' }";

/// A listener goes left if it hears true, and right if it hears false.
fn log(speaking: &str) -> Log {
    let listener = task("hears.mate = { role = 'speaker', feature = 'full' }", "on = 'bool'");
    let mut log = Log::new(&format!("{listener}{SPEAKER}\n{speaking}"));
    for (mate, action) in [(true, "left"), (false, "right")] {
        let state = json!({"on": true, "mate": mate});
        log.put(json!({"role": "r", "state": state, "action": action})).unwrap();
    }
    log
}

/// A host with the listener, and one with a speaker named `s`.
fn two_hosts() -> (Host, Host) {
    let log = log("shares = ['full']");
    let (mut listener, mut speaker) = (log.host_of_run(1), log.host_of_run(2));
    listener.join("r1", "r", Some("team"));
    speaker.join("s", "speaker", Some("team"));
    (listener, speaker)
}

fn say(host: &mut Host, robot: &str, full: bool) -> Reply {
    host.line(json!({"robot": robot, "state": {"full": full}}))
}

fn listen_at(host: &mut Host, ms: i64) -> Reply {
    host.now = Moment(ms);
    host.observe(json!({"on": true}))
}

#[test]
fn a_new_robot_waits_for_its_teammates_before_it_asks() {
    let (mut host, _) = two_hosts();
    assert_eq!(listen_at(&mut host, 1999), Reply::Waits);
    assert!(!host.host_state.needs_teacher());
    assert_eq!(listen_at(&mut host, 2000), Reply::Asks(Missing));
}

#[test]
fn a_teammate_is_heard_until_it_falls_silent_and_again_once_it_is_alive() {
    let (mut host, _) = two_hosts();
    let speaker = host.join("s", "speaker", Some("team"));
    host.join("stranger", "speaker", Some("another team"));
    say(&mut host, "s", false);
    say(&mut host, "stranger", true);
    assert_eq!(listen_at(&mut host, 2000), does("right"));
    assert_eq!(listen_at(&mut host, 2001), Reply::Asks(Missing));
    host.host_state.listen(speaker, None, host.now);
    assert_eq!(listen_at(&mut host, 2002), does("right"));
}

#[test]
fn a_teammate_on_another_host_is_silent_within_half_a_second_more() {
    let (mut listener, mut speaker) = two_hosts();
    speaker.now = Moment(19 * 86_400_000);
    say(&mut speaker, "s", true);
    listener.hear(speaker.updates());
    assert_eq!(listen_at(&mut listener, 2000), does("left"));
    assert_eq!(listen_at(&mut listener, 2500), Reply::Asks(Missing));
}

#[test]
fn a_voice_that_was_held_up_is_known_to_be_old() {
    let (mut listener, mut speaker) = two_hosts();
    say(&mut speaker, "s", true);
    listener.hear(speaker.updates());
    speaker.now = Moment(100);
    say(&mut speaker, "s", false);
    listener.now = Moment(5000);
    listener.hear(speaker.updates());
    assert_eq!(listen_at(&mut listener, 5000), Reply::Asks(Missing));
}

/// What the listener does after 5 s of team updates, each of which is `late_ms` of its time late.
fn after_late_updates(late_ms: impl Fn(i64) -> i64) -> Reply {
    let (mut listener, mut speaker) = two_hosts();
    for ms in (0..=5000).step_by(250) {
        speaker.now = Moment(ms);
        listener.now = Moment(ms + late_ms(ms));
        say(&mut speaker, "s", true);
        listener.hear(speaker.updates());
    }
    listener.observe(json!({"on": true}))
}

#[test]
fn a_teammate_whose_clock_stood_still_is_soon_heard_again() {
    assert_eq!(after_late_updates(|ms| if ms > 0 { 10_000 } else { 0 }), does("left"));
}

#[test]
fn a_queue_that_grows_or_drains_is_not_taken_for_a_clock_that_stood_still() {
    assert_eq!(after_late_updates(|ms| ms), Reply::Asks(Missing));
    assert_eq!(after_late_updates(|ms| if ms > 0 { 10_000 - ms } else { 0 }), Reply::Asks(Missing));
}

#[test]
fn a_voice_that_was_overtaken_changes_nothing() {
    let (mut listener, mut speaker) = two_hosts();
    say(&mut speaker, "s", true);
    let overtaken = speaker.updates();
    say(&mut speaker, "s", false);
    listener.hear(speaker.updates());
    listener.hear(overtaken);
    assert_eq!(listen_at(&mut listener, 0), does("right"));
}

#[test]
fn a_teammate_that_goes_to_another_host_and_straight_back_is_heard() {
    let (mut listener, mut first) = two_hosts();
    let mut second = log("shares = ['full']").host_of_run(3);
    for host in [&mut first, &mut second] {
        let robot = host.host_state.robot("s");
        let robot = robot.unwrap_or_else(|| host.join("s", "speaker", Some("team")));
        say(host, "s", false);
        listener.hear(host.updates());
        host.host_state.leave(robot, host.now);
        listener.hear(host.updates());
    }
    first.join("s", "speaker", Some("team"));
    say(&mut first, "s", true);
    listener.hear(first.updates());
    assert_eq!(listen_at(&mut listener, 0), does("left"));
}

#[test]
fn a_farewell_arrives_even_after_a_long_loss() {
    let (mut listener, mut speaker) = two_hosts();
    let leaver = speaker.join("leaver", "speaker", Some("team"));
    say(&mut speaker, "leaver", true);
    listener.hear(speaker.updates());
    speaker.host_state.leave(leaver, speaker.now);
    for ms in (0..=20_000).step_by(250) {
        (speaker.now, listener.now) = (Moment(ms), Moment(ms));
        say(&mut speaker, "s", false);
        let updates = speaker.updates();
        listener.hear(if ms < 20_000 { Vec::new() } else { updates });
    }
    assert_eq!(listen_at(&mut listener, 20_000), does("right"));
}

#[test]
fn reports_go_on_naming_robots_that_have_left_a_few_at_a_time() {
    let (mut host, _) = two_hosts();
    for number in 0..10 {
        let robot = host.join(&number.to_string(), "speaker", None);
        host.host_state.leave(robot, host.now);
    }
    while host.host_state.has_tombstones() {
        assert_eq!(host.host_state.report(host.now).left.len(), 10);
    }
    let reports = [0; 3].map(|_| host.host_state.report(host.now).left);
    assert!(reports.iter().all(|left| left.len() == 4));
    let names = reports.concat().into_iter().map(|leaver| leaver.robot);
    assert_eq!(std::collections::BTreeSet::from_iter(names).len(), 10);
}

#[test]
fn a_robot_that_has_come_back_is_not_bid_farewell_again() {
    let (mut listener, mut speaker) = two_hosts();
    speaker.host_state.leave(speaker.host_state.robot("s").unwrap(), speaker.now);
    speaker.join("s", "speaker", Some("team"));
    say(&mut speaker, "s", true);
    let updates = speaker.updates();
    assert!(updates.iter().flat_map(|it| &it.updates).all(|update| update.said.is_some()));
    listener.hear(updates);
    assert_eq!(listen_at(&mut listener, 0), does("left"));
}

#[test]
fn teammates_hear_the_robot_that_holds_a_name_and_not_its_twin() {
    let (mut listener, mut holder) = two_hosts();
    listener.now = Moment(2000);
    listener.join("s", "speaker", Some("team"));
    say(&mut listener, "s", true);
    listener.host_state.yield_name("s", listener.now);
    assert_eq!(listen_at(&mut listener, 2000), Reply::Asks(Missing));
    say(&mut holder, "s", false);
    listener.hear(holder.updates());
    assert_eq!(listen_at(&mut listener, 2000), does("right"));
}

#[test]
fn a_refused_robot_that_leaves_takes_back_its_own_voice_and_not_the_holders() {
    let (mut listener, mut twin) = two_hosts();
    listener.join("other", "speaker", Some("team"));
    say(&mut twin, "s", true);
    listener.hear(twin.updates());
    let (mut near_holder, _) = two_hosts();
    let mut holder = log("shares = ['full']").host_of_run(3);
    holder.join("s", "speaker", Some("team"));
    (holder.now, near_holder.now) = (Moment(4000), Moment(4000));
    say(&mut holder, "s", true);
    near_holder.hear(holder.updates());

    [twin.now, listener.now, near_holder.now] = [Moment(5000); 3];
    twin.host_state.yield_name("s", twin.now);
    twin.host_state.leave(twin.host_state.robot("s").unwrap(), twin.now);
    let tombstone = twin.updates();
    listener.hear(tombstone.clone());
    near_holder.hear(tombstone);
    say(&mut listener, "other", false);
    assert_eq!(listen_at(&mut listener, 5000), does("right"));
    assert_eq!(listen_at(&mut near_holder, 5000), does("left"));
}

#[test]
fn a_message_is_sent_once_and_the_robot_decides_again() {
    let mut log = log("messages.tell = { full = false }");
    let lesson = |sent, action| json!({"role": "speaker", "state": {"full": true, "sent_full": sent}, "action": action});
    log.put(lesson(false, "tell")).unwrap();
    log.put(lesson(true, "wait")).unwrap();
    let needless = log.put(lesson(true, "tell")).unwrap_err();
    assert!(needless.to_string().contains("nothing new"), "{needless}");

    let mut host = log.host();
    host.join("r1", "r", Some("team"));
    host.join("s", "speaker", Some("team"));
    assert_eq!(listen_at(&mut host, 0), does("right"));
    let masked = json!({"robot": "s", "state": {"full": true}, "allowed": []});
    assert_eq!(host.line(masked), does("tell wait"));
    assert_eq!(say(&mut host, "s", true), does("wait"));
    // What it senses later stays its own until it is taught to tell.
    say(&mut host, "s", false);
    assert_eq!(listen_at(&mut host, 0), does("left"));
}

/// A log in which a speaker tells that it is full, and a host on which it has just done so.
fn told_full() -> (Log, Host) {
    let mut log = log("messages.tell = { full = false }");
    for (sent, action) in [(false, "tell"), (true, "wait")] {
        let state = json!({"full": true, "sent_full": sent});
        log.put(json!({"role": "speaker", "state": state, "action": action})).unwrap();
    }
    let mut host = log.host_of_run(2);
    host.join("s", "speaker", Some("team"));
    assert_eq!(say(&mut host, "s", true), does("tell wait"));
    (log, host)
}

#[test]
fn after_a_restart_what_a_robot_sent_is_unknown_until_it_sends_again() {
    let (log, mut speaker) = told_full();
    let mut listener = log.host_of_run(1);
    listener.join("r1", "r", Some("team"));
    listener.hear(speaker.updates());
    assert_eq!(listen_at(&mut listener, 0), does("left"));

    let mut restarted = log.host_of_run(3);
    restarted.host_state.restore_teams(speaker.host_state.take_team_changes(), Moment(0));
    restarted.join("s", "speaker", Some("team"));
    listener.hear(restarted.updates());
    assert_eq!(listen_at(&mut listener, 0), Reply::Waits);
    assert_eq!(say(&mut restarted, "s", true), does("tell wait"));
    listener.hear(restarted.updates());
    assert_eq!(listen_at(&mut listener, 0), does("left"));
}

#[test]
fn a_robot_that_rejoins_is_heard_at_its_start_value_only_once_it_observes_that() {
    let (_, mut host) = told_full();
    host.join("r1", "r", Some("team"));
    host.host_state.leave(host.host_state.robot("s").unwrap(), host.now);
    host.join("s", "speaker", Some("team"));
    assert_eq!(listen_at(&mut host, 0), Reply::Waits);
    say(&mut host, "s", false);
    assert_eq!(listen_at(&mut host, 0), does("right"));
}

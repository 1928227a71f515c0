//! A hub that comes back with less than its agents hold.

use std::collections::BTreeSet;

use tutela_core::gateway::{Gateway, Output};
use tutela_core::log::{Batch, Change, Choice, Confirmation, Entry, LogState, Pauses, Revocation};
use tutela_core::recovery::{
    EntryCounts, Fetched, FromHost, LogStore, MemoryLog, Offer, RecoveryError, Replica, Source,
};
use tutela_core::routing::Peer;
use tutela_core::wire::{Down, Up};
use tutela_core::{EntryId, Lesson, Mode, Revision};
use uuid::Uuid;

use crate::bench::{Bench, Host, LEFT, RIGHT, TASK, has};

const PAUSE: Change = Change::Pause { robot: None, paused: true };
const RESUME: Change = Change::Pause { robot: None, paused: false };

#[derive(Default)]
struct Agent {
    replica: Replica,
    log: MemoryLog,
    host: Option<Host>,
}

impl Agent {
    fn at(hub: &mut Bench) -> Self {
        let mut agent = Self::default();
        agent.meet(hub);
        agent
    }

    fn meet(&mut self, hub: &mut Bench) {
        self.dial(hub);
        self.talk(hub);
    }

    fn dial(&mut self, hub: &mut Bench) {
        let host = hub.join_as(Peer::Robot("r1".into()), 1);
        hub.send(&host, self.replica.open(hub.now));
        self.host = Some(host);
    }

    /// Meets a hub over a link that carries none of its entries.
    fn meet_without_entries(&mut self, hub: &mut Bench) {
        self.dial(hub);
        self.talk_through(hub, |batch| Batch { entries: Vec::new(), ..batch.clone() });
    }

    fn waits(&self) -> bool {
        self.pauses().is_outdated()
    }

    /// Lets two seconds pass, in which hub and agent say all that they have to.
    fn talk(&mut self, hub: &mut Bench) {
        self.talk_through(hub, Batch::clone);
    }

    fn talk_through(&mut self, hub: &mut Bench, link: impl Fn(&Batch) -> Batch) {
        let host = self.host.as_ref().unwrap();
        for _ in 0..40 {
            for message in hub.sent_to(host) {
                let received = match message {
                    Down::Log(batch) => self.replica.follow(&link(&batch), hub.now, &mut self.log),
                    Down::Recovery(message) => self.replica.hear(message, hub.now, &mut self.log),
                    _ => continue,
                };
                received.send.into_iter().for_each(|message| hub.send(host, message));
            }
            hub.pass(50);
        }
    }

    fn log(&mut self) -> LogState {
        let entries = self.log.read(Revision(0), usize::MAX).unwrap();
        LogState::read(entries.iter().map(|entry| &**entry)).unwrap()
    }

    fn pauses(&self) -> &Pauses {
        self.replica.follower().pauses()
    }

    fn choose(&mut self, hub: &mut Bench, choice: Choice) -> Result<(), RecoveryError> {
        let transfer = hub.gateway.fetch_missing(&hub.gateway.gaps()[0].id, choice, hub.now)?;
        self.talk(hub);
        let fetched = hub.gateway.take_fetched(transfer).unwrap()?;
        self.settle(hub, &fetched)
    }

    fn settle(&mut self, hub: &mut Bench, fetched: &Fetched) -> Result<(), RecoveryError> {
        let drafts = fetched.plan(&whole_log(hub), &"owner".into(), Default::default())?;
        let stamp = hub.stamp;
        let entries =
            hub.gateway.log_end().entries_of_drafts(drafts, Default::default(), move || stamp);
        hub.gateway.append(&entries, hub.now).unwrap();
        self.talk(hub);
        Ok(())
    }
}

fn whole_log(hub: &Bench) -> Vec<Entry> {
    hub.gateway.read_log(Revision(0), usize::MAX)
}

/// A hub on a backup of this one, whose later entries and lessons have other stamps and ids.
fn backup(hub: &Bench) -> Bench {
    let log = whole_log(hub);
    let mut copy = Bench::new();
    copy.gateway = Gateway::new(&log[0], Mode::Real).unwrap();
    copy.gateway.append(&log[1..], copy.now).unwrap();
    copy.stamp = hub.stamp + 1;
    copy.ids = hub.ids + 1_000_000;
    copy
}

fn live(log_state: &LogState) -> BTreeSet<Uuid> {
    log_state.live().map(|lesson| lesson.id).collect()
}

#[test]
fn an_agent_keeps_what_a_restored_hub_lacks_and_taking_it_back_keeps_what_was_taught_since() {
    let mut hub = Bench::new();
    let undone = hub.teach(hub.lesson(1.0, LEFT));
    let replaced = hub.teach(hub.lesson(2.0, LEFT));
    let mut restored = backup(&hub);
    hub.write(vec![Change::Undo(vec![undone])]);
    let right = hub.teach(Lesson { replaces: vec![replaced], ..hub.lesson(2.0, RIGHT) });
    hub.write(vec![Change::Revoke(Revocation { name: "bob".into(), hash: [9; 32] })]);
    let mut agent = Agent::at(&mut hub);

    let since = restored.teach(restored.lesson(3.0, LEFT));
    agent.meet(&mut restored);
    assert_eq!(live(&agent.log()), [right].into());
    let [gap] = &restored.gateway.gaps()[..] else { panic!("one gap") };
    let counts = "3 entries (1 lesson, 1 replacement, 1 undo, 1 revocation)";
    assert_eq!((&*gap.agent, gap.counts.to_string().as_str()), ("r1", counts));
    assert_eq!(live(restored.gateway.log()), [undone, replaced, since].into());

    agent.choose(&mut restored, Choice::TakeBack).unwrap();
    assert_eq!(live(restored.gateway.log()), [right, since].into());
    assert_eq!(&*restored.gateway.log().lesson(right).unwrap().0.teacher, "t");
    assert!(restored.gateway.revoked().contains(&[9; 32]));
    assert_eq!(agent.log().head(), restored.gateway.log().head());
    assert_eq!(restored.gateway.gaps(), []);
}

#[test]
fn what_was_brought_back_is_taken_back_unless_the_restored_hub_has_undone_it() {
    let mut hub = Bench::new();
    let [early, late, regretted] = [1.0, 2.0, 3.0].map(|front| hub.teach(hub.lesson(front, LEFT)));
    hub.write(vec![Change::Undo(vec![early])]);
    let mut restored = backup(&hub);
    hub.write(vec![
        Change::Undo(vec![late, regretted]),
        Change::Redo(vec![early, late, regretted]),
    ]);
    let mut agent = Agent::at(&mut hub);
    restored.write_as("bob", vec![Change::Undo(vec![regretted])]);

    agent.meet(&mut restored);
    assert!(restored.gateway.gaps()[0].stops_robots);
    agent.choose(&mut restored, Choice::TakeBack).unwrap();
    assert_eq!(live(restored.gateway.log()), [early, late].into());
    assert_eq!(live(&agent.log()), [early, late].into());
}

#[test]
fn confirmations_and_their_undos_are_taken_back_once() {
    let mut hub = Bench::new();
    let lessons = [1.0, 2.0, 3.0].map(|front| hub.teach(hub.lesson(front, LEFT)));
    let [undone, lost, resent] = lessons.map(|lesson| {
        let id = Uuid::from_u128(lesson.as_u128() + 100);
        Confirmation { id, lesson }
    });
    hub.write(vec![Change::Confirm(undone)]);
    let mut restored = backup(&hub);
    hub.write(vec![Change::Undo(vec![undone.id]), Change::Confirm(lost), Change::Confirm(resent)]);
    let mut agent = Agent::at(&mut hub);
    restored.write(vec![Change::Confirm(resent)]);

    agent.meet(&mut restored);
    assert_eq!(restored.gateway.gaps()[0].counts.confirmations, 2);
    agent.choose(&mut restored, Choice::TakeBack).unwrap();
    let confirmed = Vec::from_iter(agent.log().live().map(|lesson| lesson.is_confirmed));
    assert_eq!(confirmed, [false, true, true]);
}

#[test]
fn a_choice_settles_later_agents_with_fewer_entries_and_one_with_more_is_reported_again() {
    for choice in [Choice::TakeBack, Choice::Discard] {
        let mut hub = Bench::new();
        let mut restored = backup(&hub);
        let [mut fewer, mut chosen, mut more] = [0, 300, 600].map(|first| {
            for front in first..first + 300 {
                hub.teach(hub.lesson(front.into(), LEFT));
            }
            Agent::at(&mut hub)
        });
        chosen.meet(&mut restored);
        chosen.choose(&mut restored, choice).unwrap();

        let mut restarted = backup(&restored);
        fewer.meet(&mut restarted);
        assert_eq!(fewer.log().head(), restarted.gateway.log().head());
        assert_eq!(restarted.gateway.gaps(), []);
        more.meet(&mut restarted);
        assert_eq!(live(&more.log()).len(), 900);
        assert_eq!(restarted.gateway.gaps()[0].counts.lessons, 300);
        more.choose(&mut restarted, choice).unwrap();
        assert_eq!(live(&more.log()).len(), if choice == Choice::Discard { 0 } else { 900 });
    }
}

#[test]
fn a_choice_that_is_repeated_while_the_first_is_written_ends_with_it() {
    let mut hub = Bench::new();
    let mut restored = backup(&hub);
    hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    agent.meet(&mut restored);
    let gap = restored.gateway.gaps()[0].id.clone();
    let first = restored.gateway.fetch_missing(&gap, Choice::TakeBack, restored.now).unwrap();
    agent.talk(&mut restored);
    let fetched = restored.gateway.take_fetched(first).unwrap().unwrap();

    let second = restored.gateway.fetch_missing(&gap, Choice::TakeBack, restored.now).unwrap();
    agent.settle(&mut restored, &fetched).unwrap();
    assert!(matches!(restored.gateway.take_fetched(second), Some(Err(RecoveryError::Superseded))));
}

#[test]
fn a_restored_hubs_pause_stops_an_agent_and_its_resume_lifts_only_that() {
    for is_lost_pause in [false, true] {
        let mut hub = Bench::new();
        let mut restored = backup(&hub);
        hub.write(vec![if is_lost_pause { PAUSE } else { RESUME }]);
        let mut agent = Agent::at(&mut hub);
        agent.meet(&mut restored);
        assert_eq!(agent.pauses().fleet(), is_lost_pause);

        restored.gateway.pause(None, "t").unwrap();
        agent.talk(&mut restored);
        assert!(agent.pauses().fleet());
        restored.write(vec![RESUME]);
        agent.talk(&mut restored);
        assert_eq!(agent.pauses().fleet(), is_lost_pause);
    }
}

#[test]
fn a_pause_that_the_backup_holds_too_is_the_hubs_own_to_lift() {
    let mut hub = Bench::new();
    hub.write(vec![PAUSE]);
    let mut restored = backup(&hub);
    hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    agent.meet(&mut restored);
    assert!(agent.pauses().fleet());
    restored.write(vec![RESUME]);
    agent.talk(&mut restored);
    assert!(!agent.pauses().fleet());
}

#[test]
fn a_hub_that_has_lost_a_pause_cannot_lift_it_though_an_earlier_backup_had_it() {
    let mut hub = Bench::new();
    let mut without = backup(&hub);
    without.stamp += 10;
    hub.write(vec![PAUSE]);
    let mut with = backup(&hub);
    hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    agent.meet(&mut with);
    agent.meet(&mut without);
    without.write(vec![RESUME]);
    agent.talk(&mut without);
    assert!(agent.pauses().fleet());
}

#[test]
fn neither_choice_starts_a_robot_and_the_next_resume_reaches_agents_that_were_away() {
    for choice in [Choice::TakeBack, Choice::Discard] {
        let mut hub = Bench::new();
        let mut restored = backup(&hub);
        hub.write(vec![PAUSE]);
        let mut away = Agent::at(&mut hub);
        let mut agent = Agent::at(&mut hub);
        agent.meet(&mut restored);
        agent.choose(&mut restored, choice).unwrap();
        assert!(agent.pauses().fleet() && restored.gateway.log().pauses().fleet());

        restored.write(vec![RESUME]);
        agent.talk(&mut restored);
        away.meet(&mut restored);
        assert!(!agent.pauses().fleet() && !away.pauses().fleet());
    }
}

#[test]
fn an_agent_that_returns_to_its_own_hub_follows_it_and_keeps_the_others_pause_until_a_resume() {
    let mut hub = Bench::new();
    let mut other = backup(&hub);
    hub.write(vec![RESUME]);
    let mut agent = Agent::at(&mut hub);
    other.write(vec![PAUSE]);
    agent.meet(&mut other);

    let lesson = hub.teach(hub.lesson(1.0, LEFT));
    agent.meet(&mut hub);
    assert_eq!(live(&agent.log()), [lesson].into());
    assert!(agent.pauses().fleet());
    hub.write(vec![RESUME]);
    agent.talk(&mut hub);
    assert!(!agent.pauses().fleet());
}

#[test]
fn robots_stay_visible_at_a_new_folder_with_the_same_task() {
    let mut hub = Bench::new();
    let lesson = hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    let mut first = whole_log(&hub).remove(0);
    first.mark.stamp = 100;
    let mut new = backup(&hub);
    new.gateway = Gateway::new(&first, Mode::Real).unwrap();
    agent.meet(&mut new);

    let host = agent.host.as_mut().unwrap();
    host.head.task_version = hub.gateway.log().task_version();
    new.report(host, has("r1", 0));
    assert_eq!(new.robots(), [1, 0, 0, 0]);
    assert_eq!(new.gateway.gaps()[0].robots, ["r1".into()]);
    agent.choose(&mut new, Choice::TakeBack).unwrap();
    assert_eq!(live(&agent.log()), [lesson].into());
}

#[test]
fn lessons_are_taken_back_into_a_newer_task_and_refused_whole_by_one_that_changes_their_meaning() {
    let mut hub = Bench::new();
    let mut newer = backup(&hub);
    let mut changed = backup(&hub);
    hub.teach(hub.lesson(1.0, LEFT));

    let mut agent = Agent::at(&mut hub);
    changed.write(vec![Change::Task(TASK.replace("\"left\", ", ""))]);
    agent.meet(&mut changed);
    let refusal = agent.choose(&mut changed, Choice::TakeBack).unwrap_err().to_string();
    assert!(refusal.contains("entry 1") && refusal.contains("`left` is gone"), "{refusal}");
    assert_eq!(changed.gateway.gaps().len(), 1);

    newer.write(vec![Change::Task(format!("{TASK}wet = {{ type = 'bool', before = false }}"))]);
    agent.meet(&mut newer);
    agent.choose(&mut newer, Choice::TakeBack).unwrap();
    assert_eq!(agent.log().live().next().unwrap().situation.state.len(), 3);
}

#[test]
fn lessons_are_taken_back_under_a_task_that_an_earlier_choice_has_settled() {
    let mut hub = Bench::new();
    let mut restored = backup(&hub);
    let with_wind = format!("{TASK}windy = {{ type = 'bool', before = false }}");
    hub.write(vec![Change::Task(with_wind.clone())]);
    let mut fewer = Agent::at(&mut hub);
    let mut lesson = Bench::new().lesson(1.0, LEFT);
    lesson.state.0.insert("windy".into(), tutela_core::Reading::Bool(true));
    hub.teach(lesson);
    let mut more = Agent::at(&mut hub);

    restored.write(vec![Change::Task(format!(
        "{with_wind}\nwet = {{ type = 'bool', before = false }}"
    ))]);
    for agent in [&mut fewer, &mut more] {
        agent.meet(&mut restored);
        agent.choose(&mut restored, Choice::TakeBack).unwrap();
    }
    let state = &restored.gateway.log().live().next().unwrap().situation.state;
    assert_eq!(state[2..], [true.into(), false.into()]);
}

#[test]
fn an_agent_teaches_nothing_unasked_and_nothing_but_what_the_owner_was_shown() {
    let mut hub = Bench::new();
    let mut source = backup(&hub);
    source.teach(source.lesson(1.0, LEFT));
    let entry = whole_log(&source).remove(1);
    let counts = EntryCounts { entries: 1, ..EntryCounts::default() };
    let offer = Offer { first: entry.mark, head: entry.mark, counts, task: None };
    let entries =
        Up::Recovery(FromHost::Entries { entries: vec![entry.into()], paused: vec![], task: None });

    let host = hub.join_as(Peer::Robot("r1".into()), 1);
    hub.send(&host, Up::Recovery(FromHost::Offer(offer)));
    hub.send(&host, entries.clone());
    assert_eq!(hub.gateway.log().head().revision, Revision(0));
    let is_asked = |output: &Output| matches!(output, Output::Send(_, Down::Recovery(_)));
    assert!(!hub.gateway.take_outputs().iter().any(is_asked));

    let gap = hub.gateway.gaps().remove(0);
    let transfer = hub.gateway.fetch_missing(&gap.id, Choice::TakeBack, hub.now).unwrap();
    hub.send(&host, entries);
    let result = hub.gateway.take_fetched(transfer).unwrap();
    assert_eq!(result.unwrap_err(), RecoveryError::NotAsOffered);
}

#[test]
fn one_token_fills_little_of_the_list_and_an_agent_that_goes_ends_its_transfer() {
    let mut hub = Bench::new();
    let counts = EntryCounts { entries: 1, ..EntryCounts::default() };
    let hosts: Vec<_> = (100..200)
        .map(|stamp| {
            let host = hub.join_as(Peer::Robot("r1".into()), 1);
            let mark = EntryId { revision: Revision(1), stamp };
            let offer = Offer { first: mark, head: mark, counts, task: None };
            hub.send(&host, Up::Recovery(FromHost::Offer(offer)));
            host
        })
        .collect();
    let gaps = hub.gateway.gaps();
    assert_eq!(gaps.len(), 2);

    let transfer = hub.gateway.fetch_missing(&gaps[0].id, Choice::Discard, hub.now).unwrap();
    hosts.iter().for_each(|host| hub.gateway.close(host.line));
    assert_eq!(hub.gateway.take_fetched(transfer).unwrap().unwrap_err(), RecoveryError::Gone);
    assert_eq!(hub.gateway.gaps(), []);
}

/// A hub that has undone a lesson, a backup from before that, and an agent that has only heard so.
fn announced_undo() -> (Bench, Bench, Agent) {
    let mut hub = Bench::new();
    let lesson = hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    let restored = backup(&hub);
    hub.write(vec![Change::Undo(vec![lesson])]);
    agent.meet_without_entries(&mut hub);
    assert!(agent.waits());
    (hub, restored, agent)
}

#[test]
fn a_backup_does_not_end_the_wait_for_an_announced_undo_and_a_hub_that_has_it_does() {
    let (mut hub, mut restored, mut agent) = announced_undo();
    restored.teach(restored.lesson(2.0, LEFT));
    restored.teach(restored.lesson(3.0, LEFT));
    agent.meet(&mut restored);
    assert!(agent.waits());

    let mut holder = Agent::at(&mut hub);
    restored.gateway.close(agent.host.as_ref().unwrap().line);
    holder.meet(&mut restored);
    holder.choose(&mut restored, Choice::TakeBack).unwrap();
    assert_eq!(restored.gateway.gaps(), []);
    agent.meet(&mut restored);
    assert!(!agent.waits());
    assert_eq!(live(&agent.log()).len(), 2);
}

#[test]
fn the_owner_can_discard_an_announced_undo_and_an_agent_that_holds_it_is_still_reported() {
    let (mut hub, mut restored, mut agent) = announced_undo();
    agent.meet(&mut restored);
    let [gap] = &restored.gateway.gaps()[..] else { panic!("one gap") };
    assert_eq!((&*gap.agent, gap.source, gap.stops_robots), ("r1", Source::Announced, true));
    assert_eq!(agent.choose(&mut restored, Choice::TakeBack), Err(RecoveryError::NoHolder));
    agent.choose(&mut restored, Choice::Discard).unwrap();
    assert!(!agent.waits());
    assert_eq!(restored.gateway.gaps(), []);

    let mut holder = Agent::at(&mut hub);
    holder.meet(&mut restored);
    assert_eq!(live(&holder.log()), [].into());
    assert_eq!(restored.gateway.gaps()[0].counts.undos, 1);
}

#[test]
fn an_agent_that_is_ahead_waits_once_the_hub_undoes_a_lesson_that_they_share() {
    let mut hub = Bench::new();
    let shared = hub.teach(hub.lesson(1.0, LEFT));
    let mut restored = backup(&hub);
    hub.teach(hub.lesson(2.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    agent.meet(&mut restored);
    let unshared = restored.teach(restored.lesson(3.0, LEFT));
    restored.write(vec![Change::Undo(vec![unshared])]);
    agent.talk(&mut restored);
    assert!(!agent.waits());

    restored.write(vec![Change::Undo(vec![shared])]);
    agent.talk(&mut restored);
    assert!(agent.waits());
    agent.choose(&mut restored, Choice::TakeBack).unwrap();
    assert!(!agent.waits());
}

#[test]
fn an_agent_that_is_ahead_waits_once_the_hub_undoes_a_lesson_that_it_took_back() {
    let mut hub = Bench::new();
    let mut restored = backup(&hub);
    restored.teach(restored.lesson(3.0, LEFT));
    let lesson = hub.teach(hub.lesson(1.0, LEFT));
    let mut chosen = Agent::at(&mut hub);
    hub.teach(hub.lesson(2.0, LEFT));
    let mut longer = Agent::at(&mut hub);
    chosen.meet(&mut restored);
    chosen.choose(&mut restored, Choice::TakeBack).unwrap();
    longer.meet(&mut restored);
    assert!(!longer.waits());
    restored.write(vec![Change::Undo(vec![lesson])]);
    longer.talk(&mut restored);
    assert!(longer.waits());
}

#[test]
fn a_restored_hubs_resume_does_not_overtake_what_it_has_taught() {
    let mut hub = Bench::new();
    let mut restored = backup(&hub);
    hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    restored.write(vec![PAUSE]);
    agent.meet(&mut restored);
    restored.teach(restored.lesson(2.0, RIGHT));
    restored.write(vec![RESUME]);
    agent.talk(&mut restored);
    assert!(agent.pauses().fleet());
    agent.choose(&mut restored, Choice::TakeBack).unwrap();
    assert!(!agent.pauses().fleet());
}

#[test]
fn robots_wait_while_their_agent_moves_to_the_hubs_log() {
    for choice in [Choice::TakeBack, Choice::Discard] {
        let mut hub = Bench::new();
        let mut restored = backup(&hub);
        let lesson = hub.teach(hub.lesson(1.0, LEFT));
        let mut away = Agent::at(&mut hub);
        hub.write(vec![Change::Undo(vec![lesson])]);
        let mut agent = Agent::at(&mut hub);
        agent.meet(&mut restored);
        agent.choose(&mut restored, choice).unwrap();

        away.meet_without_entries(&mut restored);
        assert!(away.waits());
        away.meet(&mut restored);
        assert!(!away.waits());
    }
}

#[test]
fn robots_wait_at_a_hub_that_is_known_to_lack_an_undo_a_replacement_or_a_pause() {
    for lost in ["lesson", "undo", "replacement", "pause"] {
        let mut hub = Bench::new();
        let old = hub.teach(hub.lesson(1.0, LEFT));
        let mut restored = backup(&hub);
        hub.teach(hub.lesson(2.0, LEFT));
        let mut shorter = Agent::at(&mut hub);
        match lost {
            "lesson" => drop(hub.teach(hub.lesson(3.0, LEFT))),
            "undo" => hub.write(vec![Change::Undo(vec![old])]),
            "pause" => hub.write(vec![PAUSE]),
            _ => drop(hub.teach(Lesson { replaces: vec![old], ..hub.lesson(1.0, RIGHT) })),
        }
        let mut holder = Agent::at(&mut hub);
        holder.meet(&mut restored);
        shorter.meet(&mut restored);
        let mut new = Agent::at(&mut restored);
        let stops = lost != "lesson";
        assert_eq!([new.waits(), shorter.waits(), holder.waits()], [stops, stops, false], "{lost}");

        holder.choose(&mut restored, Choice::Discard).unwrap();
        new.talk(&mut restored);
        assert!(!new.waits(), "{lost}");
    }
}

#[test]
fn a_gap_that_stops_robots_outlasts_its_agent_until_a_discard_or_a_revocation() {
    for is_revoked in [false, true] {
        let mut hub = Bench::new();
        let mut restored = backup(&hub);
        hub.write(vec![PAUSE]);
        let mut holder = Agent::at(&mut hub);
        holder.meet(&mut restored);
        restored.gateway.close(holder.host.unwrap().line);
        let mut new = Agent::at(&mut restored);
        assert!(new.waits());
        assert_eq!(restored.gateway.gaps()[0].source, Source::Away);

        if is_revoked {
            restored.gateway.revoke_token(&"r1".into(), restored.now);
        } else {
            new.choose(&mut restored, Choice::Discard).unwrap();
        }
        new.meet(&mut restored);
        assert!(!new.waits());
        assert_eq!(restored.gateway.gaps(), []);
    }
}

#[test]
fn a_lesson_whose_undo_was_announced_is_not_taken_up_from_a_backup_until_the_owner_says_so() {
    let mut hub = Bench::new();
    let mut agent = Agent::at(&mut hub);
    let lesson = hub.teach(hub.lesson(1.0, LEFT));
    let mut restored = backup(&hub);
    hub.write(vec![Change::Undo(vec![lesson])]);
    agent.meet_without_entries(&mut hub);
    assert!(!agent.waits());

    agent.meet(&mut restored);
    assert_eq!(live(&agent.log()), [lesson].into());
    assert!(agent.waits());
    assert_eq!(restored.gateway.gaps()[0].source, Source::Announced);
    agent.choose(&mut restored, Choice::Discard).unwrap();
    assert!(!agent.waits());
}

#[test]
fn an_agent_that_holds_back_what_a_restored_hub_lacks_heeds_its_undo_at_once() {
    let mut hub = Bench::new();
    let undone = hub.teach(hub.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut hub);
    let mut restored = backup(&hub);
    for front in [2.0, 3.0] {
        hub.teach(hub.lesson(front, LEFT));
    }
    let first = whole_log(&hub)[2].mark;
    agent.talk_through(&mut hub, |batch| {
        let entries = batch.entries.iter().filter(|entry| entry.mark == first).cloned().collect();
        Batch { entries, head: EntryId { revision: Revision(3), ..first }, ..batch.clone() }
    });
    assert_eq!(agent.replica.follower().held_back().len(), 1);

    // The undo has the revision of the entry that is held back, and overtakes the fetch's answer.
    agent.dial(&mut restored);
    restored.gateway.take_outputs();
    restored.write(vec![Change::Undo(vec![undone])]);
    for message in restored.sent_to(agent.host.as_ref().unwrap()) {
        if let Down::Log(batch) = message {
            agent.replica.follow(&batch, restored.now, &mut agent.log);
        }
    }
    assert!(agent.waits());
    assert_eq!(live(&agent.log()), [undone].into());

    agent.talk(&mut restored);
    assert!(!agent.waits());
    assert_eq!(live(&agent.log()), [].into());
}

#[test]
fn an_undo_that_was_announced_and_then_fetched_leaves_nothing_to_report() {
    let mut hub = Bench::new();
    let mut agent = Agent::at(&mut hub);
    let lesson = hub.teach(hub.lesson(1.0, LEFT));
    hub.write(vec![Change::Undo(vec![lesson])]);
    agent.meet_without_entries(&mut hub);
    hub.teach(hub.lesson(2.0, LEFT));
    agent.meet(&mut hub);
    assert_eq!(*agent.pauses(), Pauses::default());
    assert_eq!(hub.gateway.gaps(), []);
}

#[test]
fn an_undo_that_another_agent_gave_back_is_awaited_until_the_agent_has_moved() {
    let (mut hub, _, mut agent) = announced_undo();
    let mut holder = Agent::at(&mut hub);
    let mut first = whole_log(&hub).remove(0);
    first.mark.stamp = 100;
    let mut new = backup(&hub);
    new.gateway = Gateway::new(&first, Mode::Real).unwrap();
    agent.meet(&mut new);
    holder.meet(&mut new);
    holder.choose(&mut new, Choice::TakeBack).unwrap();

    // The agent's offer is lost, so only its question about the undo is answered.
    let awaiting = FromHost::Awaiting(agent.pauses().awaited.clone());
    let host = agent.host.as_ref().unwrap();
    new.pass(250);
    new.send(host, Up::Recovery(awaiting));
    for message in new.sent_to(host) {
        match message {
            Down::Log(batch) => drop(agent.replica.follow(&batch, new.now, &mut agent.log)),
            Down::Recovery(reply) => drop(agent.replica.hear(reply, new.now, &mut agent.log)),
            _ => {}
        }
    }
    assert!(agent.waits());
    agent.talk(&mut new);
    assert!(!agent.waits());
    assert_eq!(live(&agent.log()), [].into());
}

#[test]
fn an_old_resume_in_a_longer_log_lifts_no_pause_that_was_taken_ahead_of_the_log() {
    let mut hub = Bench::new();
    let mut agent = Agent::at(&mut hub);
    let mut longer = backup(&hub);
    longer.write(vec![PAUSE, RESUME]);
    hub.write(vec![PAUSE]);
    agent.meet_without_entries(&mut hub);

    agent.meet(&mut longer);
    assert_eq!(agent.log().head(), longer.gateway.log().head());
    assert!(agent.pauses().fleet());
    longer.write(vec![RESUME]);
    agent.talk(&mut longer);
    assert!(!agent.pauses().fleet());
}

#[test]
fn an_old_resume_lifts_no_pause_that_an_agent_has_held_since_it_moved_to_another_log() {
    let mut hub = Bench::new();
    let mut first = backup(&hub);
    first.stamp += 10;
    first.teach(first.lesson(1.0, LEFT));
    let mut agent = Agent::at(&mut first);
    hub.write(vec![PAUSE]);
    agent.meet(&mut hub);
    agent.choose(&mut hub, Choice::Discard).unwrap();
    let mut resumed = backup(&hub);
    resumed.write(vec![RESUME]);
    hub.teach(hub.lesson(2.0, LEFT));
    agent.talk(&mut hub);

    agent.meet(&mut resumed);
    assert!(agent.pauses().fleet());
    agent.choose(&mut resumed, Choice::TakeBack).unwrap();
    assert!(agent.pauses().fleet() && resumed.gateway.log().pauses().fleet());
}

#[test]
fn an_old_resume_lifts_no_pause_that_came_while_an_agent_was_moving_to_another_log() {
    let mut first = Bench::new();
    let mut hub = backup(&first);
    first.teach(first.lesson(1.0, LEFT));
    let [mut chosen, mut agent] = [(); 2].map(|()| Agent::at(&mut first));
    chosen.meet(&mut hub);
    chosen.choose(&mut hub, Choice::Discard).unwrap();
    hub.write(vec![PAUSE, RESUME]);
    let mut restored = backup(&hub);
    agent.meet_without_entries(&mut hub);
    hub.write(vec![PAUSE]);
    agent.talk_through(&mut hub, |batch| Batch { entries: Vec::new(), ..batch.clone() });

    agent.meet(&mut restored);
    assert_eq!(agent.log().head(), restored.gateway.log().head());
    assert!(agent.pauses().fleet());
    restored.write(vec![RESUME]);
    agent.talk(&mut restored);
    assert!(!agent.pauses().fleet());
}

//! An undo that is taken back leaves no trace.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tutela_core::Revision;
use tutela_core::log::{Change, Confirmation, Redo, Refusal};
use tutela_core::policy::{Reason, Score};
use tutela_core::task::RoleId;
use uuid::Uuid;

use crate::rig::{Log, Reply, does, task};

const TABLE: &str = "learner = 'table'";

impl Log {
    fn redo(&mut self, ids: &[Uuid]) -> Result<(), Refusal> {
        let mut plan = Redo::default();
        ids.iter().try_for_each(|&id| self.log_state.plan_redo(&mut plan, id))?;
        self.write(plan.change().unwrap());
        Ok(())
    }

    fn score(&self) -> Score {
        self.log_state.check_record(RoleId(0)).score()
    }

    /// Teaches, corrects, confirms, or adds, changes, moves or undoes a rule.
    fn step(&mut self, kind: u8, x: u8, is_left: bool) {
        let action = if is_left { "left" } else { "right" };
        let pick = |ids: Vec<Uuid>| ids.get(usize::from(x) % ids.len().max(1)).copied();
        let rule = pick(self.order());
        let lesson = pick(self.log_state.live().map(|lesson| lesson.id).collect());
        let when = json!([{"feature": "x", "below": x}]);
        match (kind, rule, lesson) {
            (0, ..) => _ = self.rule(json!({"when": when, "action": action, "before": rule})),
            (1, Some(id), _) => {
                _ = self.rule(json!({"when": when, "action": action, "replaces": id}))
            }
            (2, Some(id), _) => self.move_rule(id, None),
            (3, Some(id), _) | (4, _, Some(id)) => self.undo(id),
            (5, _, Some(lesson)) => {
                let id = Uuid::from_u128(self.entries.len() as u128);
                self.write(Change::Confirm(Confirmation { id, lesson }));
            }
            _ => {
                let mut lesson = json!({"state": {"x": x}, "action": action, "chose": "left"});
                if let Err(Refusal::Conflict(ids)) = self.put(lesson.clone()) {
                    lesson["replaces"] = json!(ids);
                    self.put(lesson).unwrap();
                }
            }
        }
    }

    /// All that a teacher or a robot can tell of the policy.
    fn appearance(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let mut host = self.host();
        let replies = Vec::from_iter((0..6).map(|x| host.observe(json!({"x": x}))));
        let live = self.log_state.live().map(|it| (it.id, it.revision, it.is_confirmed));
        (replies, Vec::from_iter(live), self.order(), self.score(), self.log_state.checks())
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_undo_that_is_taken_back_leaves_lessons_rules_and_the_error_rate_as_they_were(
        steps in prop::collection::vec((0..12u8, 0..6u8, any::<bool>()), 1..40),
        regrets in prop::collection::vec(any::<bool>(), 41),
    ) {
        let mut log = Log::new(&task(TABLE, "x = 'number'"));
        steps.into_iter().for_each(|(kind, x, is_left)| log.step(kind, x, is_left));
        let before = log.appearance();
        let ids = (0..log.entries.len()).filter(|&at| regrets[at]).map(|at| Uuid::from_u128(at as u128));
        let stands = |id: &Uuid| log.log_state.is_taken(*id) && log.log_state.undone_at(*id).is_none();
        let ids = Vec::from_iter(ids.filter(stands));
        prop_assume!(!ids.is_empty());
        ids.chunks(3).for_each(|ids| log.write(Change::Undo(ids.into())));
        log.redo(&ids).unwrap();
        prop_assert_eq!(log.appearance(), before);
    }
}

#[test]
fn the_error_rate_returns_only_with_the_very_policy_that_was_checked() {
    let answered_after = |meanwhile: fn(&mut Log, Uuid)| {
        let mut log = Log::new(&task(TABLE, "x = 'number'"));
        let [first, second] = [-1, -2].map(|x| log.teach(json!({"x": x}), "left"));
        for x in 0..20 {
            log.put(json!({"state": {"x": x}, "action": "left", "chose": "left"})).unwrap();
        }
        log.undo(first);
        meanwhile(&mut log, second);
        log.redo(&[first]).unwrap();
        log.score().answered
    };
    assert_eq!(answered_after(|_, _| {}), 20);
    assert_eq!(answered_after(|log, second| log.undo(second)), 0);
    assert_eq!(answered_after(|log, _| _ = log.teach(json!({"x": 30}), "right")), 0);
}

#[test]
fn a_robot_that_lacks_the_return_of_a_correction_or_a_rule_must_wait() {
    let mut log = Log::new(&task(TABLE, "x = 'number'"));
    let slip = log.teach(json!({"x": 1}), "left");
    let correction = log.put(json!({"state": {"x": 1}, "action": "right", "replaces": [slip]}));
    let never = log.rule(json!({"when": [], "never": ["left"]}));
    for id in [correction.unwrap(), never] {
        log.undo(id);
        let held: Revision = log.log_state.head().revision;
        assert!(!log.log_state.withdrawn().covers(held));
        log.redo(&[id]).unwrap();
        assert!(log.log_state.withdrawn().covers(held));
    }
}

#[test]
fn what_is_brought_back_follows_a_change_of_task_or_is_refused() {
    let source = task(TABLE, "x = { type = 'number', unit = 'm' }");
    let mut log = Log::new(&source);
    let lesson = log.teach(json!({"x": 1}), "left");
    let rule = log.rule(json!({"when": [{"feature": "x", "from": 5}], "action": "right"}));
    log.write(Change::Undo(vec![lesson, rule]));

    log.retask(&source.replace("'m'", "'cm'")).unwrap();
    for id in [lesson, rule] {
        assert!(log.redo(&[id]).unwrap_err().to_string().contains("the task has changed"));
    }
    log.retask(&source.replace("'left', 'right'", "'right', 'left'")).unwrap();
    log.redo(&[lesson, rule]).unwrap();
    let replies = [1, 3, 6].map(|x| log.host().observe(json!({"x": x})));
    assert_eq!(replies, [does("left"), Reply::Asks(Reason::New), does("right")]);
}

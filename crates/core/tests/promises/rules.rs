//! Rules: who decides, what a rule does not cover, and how rules change.

use proptest::prelude::*;
use serde_json::{Value as Json, from_value, json};
use tutela_core::log::{Change, Confirmation, Plan, Refusal};
use tutela_core::policy::Reason;
use tutela_core::rules::{covered_by, records, suggest};
use tutela_core::task::RoleId;
use tutela_core::{Revision, Situation};
use uuid::Uuid;

use crate::rig::{Log, Reply, does, task};

const TABLE: &str = "learner = 'table'";
const NUMBERS: &str = "x = 'number'\ny = 'number'";
const PERSON: &str = "x = 'number'\nperson = 'bool'";
const ROLE: RoleId = RoleId(0);

impl Log {
    fn try_rule(&mut self, rule: Json) -> Result<Uuid, Refusal> {
        let id = Uuid::from_u128(self.entries.len() as u128);
        if let Plan::Write(change) =
            self.log_state.plan_rule(id, &from_value(rule).unwrap(), None)?
        {
            self.write(change);
        }
        Ok(id)
    }

    pub fn rule(&mut self, rule: Json) -> Uuid {
        self.try_rule(rule).unwrap()
    }

    pub fn move_rule(&mut self, id: Uuid, before: Option<Uuid>) {
        if let Plan::Write(change) = self.log_state.rules().plan_move(id, before).unwrap() {
            self.write(change);
        }
    }

    pub fn order(&self) -> Vec<Uuid> {
        self.log_state.rules().list(ROLE).rules().iter().map(|rule| rule.id).collect()
    }

    fn covered_by(&self, id: Uuid) -> Vec<Uuid> {
        covered_by(self.log_state.rules().list(ROLE), self.log_state.task().role(ROLE), id)
    }

    fn reply(&self, state: Json) -> Reply {
        self.host().observe(state)
    }
}

fn below(bound: f64, action: &str) -> Json {
    json!({"when": [{"feature": "x", "below": bound}], "action": action})
}

fn always(action: &str) -> Json {
    json!({"when": [], "action": action})
}

fn with(mut rule: Json, field: &str, value: Json) -> Json {
    rule[field] = value;
    rule
}

#[test]
fn only_a_newer_lesson_goes_before_a_rule_and_moving_changes_no_age() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    log.teach(json!({"x": 1, "y": 0}), "right");
    let rule = log.rule(below(5.0, "left"));
    log.teach(json!({"x": 2, "y": 0}), "right");
    log.rule(json!({"when": [{"feature": "x", "from": 9}], "action": "right"}));
    log.move_rule(rule, None);
    log.rule(with(below(5.0, "left"), "replaces", json!(rule)));
    let replies = [1, 2, 3, 5].map(|x| log.reply(json!({"x": x, "y": 0})));
    assert_eq!(replies, [does("left"), does("right"), does("left"), Reply::Asks(Reason::New)]);
}

#[test]
fn a_rule_frees_the_robots_that_wait() {
    let mut log = Log::new(&task("", NUMBERS));
    let mut host = log.host();
    host.observe(json!({"x": 1, "y": 0}));
    log.rule(below(5.0, "left"));
    host.learn(&log);
    assert!(!host.host_state.has_questions());
}

#[test]
fn a_rule_whose_actions_are_barred_is_passed_over() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    log.rule(with(below(5.0, "left"), "also", json!(["right"])));
    let line = |allowed: Json| json!({"state": {"x": 1, "y": 0}, "allowed": allowed});
    assert_eq!(log.host().line(line(json!(["right"]))), does("right"));
    assert_eq!(log.host().line(line(json!([]))), Reply::Asks(Reason::NotAllowed));
    log.rule(always("wait"));
    assert_eq!(log.host().line(line(json!([]))), does("wait"));
}

#[test]
fn a_never_binds_lessons_rules_and_the_learner_even_on_an_unknown() {
    let mut log = Log::new(&task("", NUMBERS));
    log.teach_two_sides(&json!({"y": 0}));
    log.teach(json!({"x": null, "y": 0}), "left");
    let never = log.rule(json!({"when": [{"feature": "x", "below": 3}], "never": ["left"]}));
    for x in [json!(1), json!(1.5), Json::Null] {
        assert_ne!(log.reply(json!({"x": x, "y": 0})), does("left"));
    }
    assert_eq!(log.reply(json!({"x": 4, "y": 0})), does("left"));
    let refusal = log.put(json!({"state": {"x": 2.5, "y": null}, "action": "left"})).unwrap_err();
    assert!(refusal.to_string().contains(&never.to_string()), "{refusal}");
    log.rule(always("left"));
    log.rule(always("right"));
    assert_eq!(log.reply(json!({"x": 1, "y": 0})), does("right"));
    log.undo(never);
    assert_eq!(log.reply(json!({"x": 1, "y": 0})), does("left"));
}

#[test]
fn no_rule_acts_on_an_unknown_that_it_does_not_accept() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    let first = log.rule(below(1.0, "left"));
    let anything =
        json!([{"feature": "x", "or_unknown": true}, {"feature": "y", "or_unknown": true}]);
    log.rule(json!({"when": anything, "action": "right"}));
    assert_eq!(log.reply(json!({"x": null, "y": 0})), Reply::Asks(Reason::Missing));
    assert_eq!(log.reply(json!({"x": 0, "y": null})), Reply::Asks(Reason::Missing));
    assert_eq!(log.reply(json!({"x": 2, "y": null})), does("right"));
    let lenient = json!([{"feature": "x", "below": 1, "or_unknown": true}]);
    log.rule(json!({"when": lenient, "action": "left", "replaces": [first]}));
    assert_eq!(log.reply(json!({"x": null, "y": 0})), does("left"));
}

#[test]
fn the_first_answer_about_a_new_value_says_whether_a_rule_covers_it() {
    let mut log = Log::new(&task(TABLE, PERSON));
    log.teach(json!({"x": 0, "person": false}), "right");
    log.rule(always("right"));
    let near = json!({"x": 9, "person": true});
    assert_eq!(log.reply(json!({"x": 9, "person": false})), does("right"));
    assert_eq!(log.reply(near.clone()), Reply::Asks(Reason::New));

    let against = log.teach(json!({"x": 1, "person": true}), "wait");
    let agreeing = log.teach(json!({"x": 2, "person": true}), "right");
    assert_eq!(log.reply(near.clone()), Reply::Asks(Reason::New));
    assert!(log.retask(&task("retired = ['person']", "x = 'number'")).is_err());
    log.undo(against);
    assert_eq!(log.reply(near.clone()), does("right"));
    let slip = log.teach(json!({"x": 3, "person": true}), "wait");
    assert_eq!(log.reply(near.clone()), does("right"));
    log.undo(slip);
    log.undo(agreeing);
    assert_eq!(log.reply(near), Reply::Asks(Reason::New));
}

#[test]
fn no_later_version_of_a_rule_covers_a_value_that_was_answered_against_it() {
    let mut log = Log::new(&task(TABLE, PERSON));
    log.teach(json!({"x": 0, "person": false}), "right");
    let mut rule = log.rule(below(10.0, "right"));
    log.teach(json!({"x": 9, "person": true}), "wait");
    for bound in [8.0, 6.0] {
        rule = log.rule(with(below(bound, "right"), "replaces", json!([rule])));
        assert_eq!(log.reply(json!({"x": 4, "person": false})), does("right"));
        assert_eq!(log.reply(json!({"x": 4, "person": true})), Reply::Asks(Reason::New));
    }
}

#[test]
fn a_rule_knows_while_it_has_met_no_value_of_a_feature() {
    let mut log = Log::new(&task(TABLE, PERSON));
    log.rule(always("right"));
    let unmet = |log: &Log| {
        let list = log.log_state.rules().list(ROLE);
        let feature = list.unmet_feature(&list.rules()[0], log.log_state.task().role(ROLE));
        feature.map(|feature| feature.name.clone())
    };
    assert_eq!(unmet(&log).as_deref(), Some("person"));
    log.teach(json!({"x": 0, "person": false}), "right");
    assert_eq!(unmet(&log), None);
}

#[test]
fn a_robot_that_stays_keeps_one_question_when_a_never_comes() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    let mut host = log.host();
    host.observe(json!({"x": 1, "y": 1}));
    log.rule(json!({"when": [], "never": ["left"]}));
    host.follow(&log);
    host.observe(json!({"x": 1, "y": 1}));
    assert_eq!(host.host_state.report(host.now).questions.len(), 1);
}

#[test]
fn a_rule_that_has_not_met_a_value_gives_way_only_to_one_that_names_it() {
    let mut log = Log::new(&task(TABLE, PERSON));
    log.rule(below(1.0, "left"));
    log.teach(json!({"x": 5, "person": false}), "right");
    log.rule(always("right"));
    assert_eq!(log.reply(json!({"x": 0, "person": false})), Reply::Asks(Reason::New));
    log.rule(json!({"when": [{"feature": "person", "is": true}], "action": "wait"}));
    assert_eq!(log.reply(json!({"x": 0, "person": true})), does("wait"));
}

#[test]
fn a_rule_may_be_for_one_robot_or_for_all_that_have_their_own_policies() {
    let mut log = Log::new(&task("policy = 'own'", NUMBERS));
    log.rule(with(always("left"), "robot", json!("r2")));
    log.rule(always("right"));
    let reply = |robot| log.host().line(json!({"robot": robot, "state": {"x": 0, "y": 0}}));
    assert_eq!([reply("r1"), reply("r2")], [does("right"), does("left")]);
}

#[test]
fn a_replacement_takes_the_old_place_and_its_undo_brings_the_old_rule_back() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    let old = log.rule(below(1.0, "left"));
    let last = log.rule(always("right"));
    let newer = log.rule(with(below(2.0, "left"), "replaces", json!([old])));
    let newest = log.rule(with(below(3.0, "left"), "replaces", json!([newer])));
    assert!(log.try_rule(with(always("left"), "replaces", json!([old]))).is_err());
    log.undo(newer);
    assert_eq!(log.order(), [newest, last]);
    log.undo(newest);
    assert_eq!(log.order(), [old, last]);
}

#[test]
fn a_host_that_lacks_a_never_or_an_undo_knows_that_it_is_outdated() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    let first = log.rule(below(1.0, "left"));
    log.rule(always("right"));
    assert!(!log.log_state.withdrawn().covers(Revision(1)));
    log.undo(first);
    assert!(log.log_state.withdrawn().covers(Revision(2)));
    assert!(!log.log_state.withdrawn().covers(Revision(3)));
    log.rule(json!({"when": [], "never": ["right"]}));
    assert!(log.log_state.withdrawn().covers(Revision(3)));
}

#[test]
fn a_change_of_task_never_widens_a_rule() {
    let lanes = |values| format!("x = 'number'\nlane = {{ type = 'choice', values = [{values}] }}");
    let mut log = Log::new(&task(TABLE, &lanes("'a'")));
    let rule = log.rule(with(below(1.0, "left"), "met", json!({"lane": ["a"]})));
    log.rule(json!({"when": [{"feature": "x", "from": 9}], "never": ["right"]}));

    let retired = task("retired = ['x']", "lane = { type = 'choice', values = ['a'] }");
    assert!(log.retask(&retired).unwrap_err().to_string().contains(&rule.to_string()));
    let waits_right = task(TABLE, &lanes("'a'")).replace("waiting = 'wait'", "waiting = 'right'");
    assert!(log.retask(&waits_right).is_err());
    assert!(log.retask(&task(TABLE, &lanes("'a'").replace("'number'", "'bool'"))).is_err());

    let wider = format!("wet = {{ type = 'bool', before = false }}\n{}", lanes("'b', 'a'"));
    log.retask(&task(TABLE, &wider)).unwrap();
    let reply = |lane, wet| log.reply(json!({"x": 0, "lane": lane, "wet": wet}));
    assert_eq!(reply("a", false), does("left"));
    assert_eq!(reply("b", false), Reply::Asks(Reason::New));
    assert_eq!(reply("a", true), Reply::Asks(Reason::New));
}

#[test]
fn a_bad_rule_is_refused_with_its_cause() {
    let mut log = Log::new(&task(TABLE, PERSON));
    let when = |condition: Json| json!({"when": [condition], "action": "left"});
    let apart = json!([{"feature": "x", "below": 1}, {"feature": "x", "from": 1}]);
    let cases = [
        (when(json!({"feature": "persn", "is": true})), "did you mean `person`"),
        (when(json!({"feature": "x", "from": 2, "below": 2})), "range is empty"),
        (when(json!({"feature": "x", "outside": [2, 1]})), "range is empty"),
        (with(always("left"), "when", apart), "range is empty"),
        (when(json!({"feature": "x", "is": true})), "it is a number"),
        (when(json!({"feature": "x"})), "it is a number"),
        (when(json!({"feature": "person", "below": 1})), "it is a bool"),
        (when(json!({"feature": "person", "is": 1})), "expected true or false"),
        (when(json!({"feature": "person", "in": []})), "`in` is empty"),
        (when(json!({"feature": "person", "in": [null]})), "or_unknown"),
        (json!({"when": [], "never": ["wait"]}), "while_waiting"),
        (json!({"when": [], "never": []}), "needs an `action`"),
        (with(always("left"), "never", json!(["right"])), "either"),
        (with(always("left"), "before", json!(Uuid::max())), "never taught"),
        (
            with(always("left"), "when", json!(vec![json!({"feature": "x", "from": 0}); 65])),
            "at most 64",
        ),
    ];
    for (rule, cause) in cases {
        let refusal = log.try_rule(rule).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_rule_that_several_others_cover_between_them_is_known_never_to_apply() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    let low = log.rule(below(1.0, "left"));
    let high = json!([{"feature": "x", "from": 1}, {"feature": "y", "below": 5}]);
    let high = log.rule(json!({"when": high, "action": "left"}));
    let hidden = log.rule(json!({"when": [{"feature": "y", "below": 5}], "action": "right"}));
    let open = log.rule(json!({"when": [{"feature": "y", "below": 5.1}], "action": "right"}));
    assert_eq!(log.covered_by(hidden), [low, high]);
    assert!(log.covered_by(open).is_empty());
    log.rule(json!({"when": [{"feature": "x", "below": 0}], "never": ["left"]}));
    assert!(log.covered_by(hidden).is_empty());
}

#[test]
fn suggestions_cover_the_question_and_agree_with_the_lessons() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    for step in 0..40 {
        let x = f64::from(step) / 4.0;
        let y = f64::from(step * 7 % 10);
        log.teach(json!({"x": x, "y": y}), if x < 5.0 && y > 2.0 { "left" } else { "right" });
    }
    let state = json!({"x": 1.1, "y": 6.5});
    let readings = from_value(state.clone()).unwrap();
    let asked = Situation::named(log.log_state.task(), None, None, &readings, None).unwrap();
    let lessons = Vec::from_iter(log.log_state.live().cloned());
    let suggested = suggest(log.log_state.rules(), &asked, &lessons);
    assert_eq!(suggested[0].action.as_deref(), Some("left"));
    assert_eq!(suggested[0].when.len(), 2);
    for rule in suggested {
        let id = log.rule(json!(rule));
        assert_eq!(log.reply(state.clone()), does(&rule.action.unwrap()));
        let role = log.log_state.task().role(ROLE);
        let listed = records(log.log_state.rules().list(ROLE), role, &lessons);
        assert_eq!(listed[0].overruled, 0);
        log.undo(id);
    }
}

#[test]
fn only_confirmed_answers_contest_a_rule_and_the_narrower_rule_fits_them() {
    let mut log = Log::new(&task(TABLE, NUMBERS));
    log.rule(below(50.0, "left"));
    let mut against = Vec::new();
    for step in 0..30 {
        let y = step * 7 % 30;
        let id = log.teach(json!({"x": step, "y": y}), if y < 3 { "right" } else { "left" });
        against.extend((y < 3).then_some(id));
    }
    log.teach(json!({"x": 10.5, "y": 20}), "wait");
    let mut confirm = |lesson: Uuid| {
        let id = Uuid::from_u128(log.entries.len() as u128);
        log.write(Change::Confirm(Confirmation { id, lesson }));
        let lessons = Vec::from_iter(log.log_state.live().cloned());
        let role = log.log_state.task().role(ROLE);
        records(log.log_state.rules().list(ROLE), role, &lessons).remove(0)
    };
    let once = confirm(against[0]);
    assert_eq!((once.agreeing, once.against, once.is_contested()), (27, 4, false));

    let narrower = confirm(against[1]).narrower.unwrap();
    let sentence = "Whenever x is below 50 and y is at least 2.5, do left.";
    assert_eq!(narrower.sentence.as_deref(), Some(sentence));
    let id = log.rule(json!(narrower));
    assert_eq!(log.order(), [id]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_index_finds_the_rule_that_reading_them_all_would(
        boxes in prop::collection::vec((0..200, 1..20, 0..200, any::<bool>()), 0..150),
        states in prop::collection::vec((-1..221, -1..221), 200),
    ) {
        let mut log = Log::new(&task(TABLE, NUMBERS));
        for &(from, width, gap, is_left) in &boxes {
            let when = json!([
                {"feature": "x", "from": from, "below": from + width},
                {"feature": "y", "outside": [gap, gap + 90]},
            ]);
            log.rule(json!({"when": when, "action": if is_left { "left" } else { "right" }}));
        }
        let mut host = log.host();
        for (x, y) in states {
            let first = boxes.iter().find(|&&(from, width, gap, _)| {
                (from..from + width).contains(&x) && !(gap..gap + 90).contains(&y)
            });
            let expected = first.map(|rule| does(if rule.3 { "left" } else { "right" }));
            let reply = host.observe(json!({"x": x, "y": y}));
            prop_assert_eq!(reply, expected.unwrap_or(Reply::Asks(Reason::New)));
        }
    }
}

/// Its beams are 30° apart, from straight ahead round to the left.
const SCAN: &str = "scan = { type = 'scan', beams = 12, max = 4, unit = 'm' }";

/// A scan with nothing in range but these readings, each given with its beam.
fn scan_with(readings: &[(usize, Json)]) -> Json {
    let mut scan = vec![json!("inf"); 12];
    readings.iter().for_each(|(beam, reading)| scan[*beam] = reading.clone());
    json!({ "scan": scan })
}

#[test]
fn a_condition_on_a_scan_tests_the_nearest_reading_in_its_wedge() {
    let mut log = Log::new(&task(TABLE, SCAN));
    let wedge = |degrees: Json| json!([{"feature": "scan", "degrees": degrees, "below": 1}]);
    log.rule(json!({"when": wedge(json!([-30, 30])), "action": "left"}));
    log.rule(json!({"when": wedge(json!([170, -170])), "action": "wait"}));
    log.rule(json!({"when": [{"feature": "scan", "from": 0.5}], "action": "right"}));
    assert_eq!(log.reply(scan_with(&[(11, json!(0.9)), (0, Json::Null)])), does("left"));
    assert_eq!(log.reply(scan_with(&[(1, json!("-inf"))])), does("left"));
    assert_eq!(log.reply(scan_with(&[(6, json!(0.9))])), does("wait"));
    assert_eq!(log.reply(scan_with(&[(2, json!(0.9))])), does("right"));
    assert_eq!(log.reply(scan_with(&[(2, json!(0.4))])), Reply::Asks(Reason::New));
    // The second rule's only beam is dropped, so the third may not decide.
    assert!(matches!(log.reply(scan_with(&[(6, Json::Null)])), Reply::Asks(_)));
    assert_eq!(log.reply(json!({"scan": null})), Reply::Asks(Reason::Missing));
}

#[test]
fn a_wedge_that_holds_no_beam_and_a_bound_on_a_vector_are_refused() {
    let front = "front = { type = 'scan', beams = 7, from_deg = -90, to_deg = 90 }";
    let look = "look = { type = 'vector', length = 3 }";
    let mut log = Log::new(&task("", &format!("{front}\n{look}\nx = 'number'")));
    let cases = [
        (json!({"feature": "front", "degrees": [100, 200], "below": 1}), "no beam lies from 100°"),
        (json!({"feature": "front", "degrees": [30, -30], "below": 1}), "write [-30, 30]"),
        (json!({"feature": "front", "degrees": [0, 30]}), "it is a scan, so give `from`"),
        (json!({"feature": "x", "degrees": [0, 30], "below": 1}), "has no `degrees`"),
        (json!({"feature": "look", "below": 1}), "cannot look into a vector"),
    ];
    for (condition, cause) in cases {
        let refusal = log.try_rule(json!({"when": [condition], "action": "left"})).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn a_suggested_rule_finds_the_wedge_that_the_lessons_go_by() {
    let mut log = Log::new(&task(TABLE, SCAN));
    for beam in 0..12 {
        let action = if (2..=4).contains(&beam) { "right" } else { "left" };
        log.teach(scan_with(&[(beam, json!(1))]), action);
    }
    let state = from_value(scan_with(&[(3, json!(1.2))])).unwrap();
    let asked = Situation::named(log.log_state.task(), None, None, &state, None).unwrap();
    let lessons = Vec::from_iter(log.log_state.live().cloned());
    let suggested = suggest(log.log_state.rules(), &asked, &lessons);
    let sentences = Vec::from_iter(suggested.into_iter().filter_map(|rule| rule.sentence));
    let wanted = "Whenever the nearest in scan from 60° to 120° is below 3 m, do right.";
    assert!(sentences.iter().any(|sentence| sentence == wanted), "{sentences:?}");
}

#[test]
fn a_robot_just_outside_a_new_never_asks_anew_if_its_question_lies_inside() {
    let mut log = Log::new(&task(TABLE, "x = { type = 'number', tolerance = 0.3 }"));
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 0.9})), Reply::Asks(Reason::New));
    log.rule(json!({"when": [{"feature": "x", "below": 1}], "never": ["left"]}));
    host.follow(&log);
    assert_eq!(host.observe(json!({"x": 1.1})), Reply::Asks(Reason::New));
    let asked = host.host_state.oldest_question().unwrap();
    assert!(log.log_state.rules().bind(asked).barred.is_empty(), "{asked:?}");
}

#[test]
fn a_stuck_robot_on_the_bound_of_a_never_has_one_question() {
    let mut log = Log::new(&task("", "x = 'number'"));
    log.teach_two_sides(&json!({}));
    log.rule(json!({"when": [{"feature": "x", "below": 2.5}], "never": ["right"]}));
    let mut host = log.host();
    assert_eq!(host.observe(json!({"x": 2.4991})), does("left"));
    for x in [2.4995, 2.4990, 2.4993] {
        host.line(json!({"state": {"x": x}, "failed": true}));
    }
    let asked = host.host_state.oldest_question().unwrap().clone();
    assert_eq!(host.observe(json!({"x": 2.5001})), Reply::Asks(Reason::Failed));
    assert_eq!(host.host_state.oldest_question(), Some(&asked));
}

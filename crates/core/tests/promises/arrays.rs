//! Scans and vectors: what they accept, when two are the same situation, and what is learned.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value as Json, from_value, json};
use tutela_core::policy::Reason;
use tutela_core::task::{Role, Task};
use tutela_core::{Moment, State};

use crate::rig::{Log, Reply, does, task};

/// Its beams are a degree apart, and the first points straight ahead.
const SCAN: &str = "scan = { type = 'scan', beams = 360, max = 4, unit = 'm', tolerance = 0.02 }";
const VECTOR: &str = "look = { type = 'vector', length = 32 }";

fn role(observes: &str) -> Role {
    task("", observes).parse::<Task>().unwrap().roles.remove(0)
}

fn observed(role: &Role, state: Json) -> Result<State, String> {
    let readings = from_value(state).map_err(|error| error.to_string())?;
    role.observation(&readings).map_err(|misfit| misfit.0)
}

/// A round room, with something at `distance` in these beams.
fn room(beams: impl IntoIterator<Item = usize>, distance: f64) -> Vec<f64> {
    let mut scan = vec![3.0; 360];
    beams.into_iter().for_each(|beam| scan[beam % 360] = distance);
    scan
}

/// As a real lidar gives it. JSON has NaN as null.
fn noisy(scan: &[f64], rng: &mut impl Rng) -> Json {
    let mut beam = |distance: &f64| match rng.random_range(0..100) {
        0..5 => f64::NAN,
        _ => distance + rng.random_range(-0.03..0.03),
    };
    json!({"scan": Vec::from_iter(scan.iter().map(&mut beam))})
}

#[test]
fn a_task_file_names_what_is_wrong_with_an_array() {
    let five = (0..5).map(|at| format!("v{at} = {{ type = 'vector', length = 4096 }}\n"));
    let cases = [
        ("", "s = 'scan'", "how many beams"),
        ("", "s = { type = 'scan' }", "`beams` is missing"),
        ("", "s = { type = 'scan', beams = 4097 }", "limit of 4096"),
        ("", "s = { type = 'scan', beams = 9, to_deg = 90 }", "needs `from_deg`"),
        ("", "s = { type = 'scan', beams = 9, from_deg = 0, to_deg = 500 }", "a full circle"),
        ("", "s = { type = 'scan', beams = 9, min = 2, max = 1 }", "must be above 2"),
        ("", "s = { type = 'scan', beams = 9, before = 0 }", "write \"nan\""),
        ("", "v = { type = 'vector', length = 1 }", "at least 2"),
        ("", &five.collect::<String>(), "limit of 16384"),
        ("shares = ['scan']", SCAN, "teammates cannot hear a scan"),
        ("learner = 'q'", VECTOR, "`look` is a vector"),
    ];
    for (settings, observes, cause) in cases {
        let error = task(settings, observes).parse::<Task>().unwrap_err().to_string();
        assert!(error.contains(cause), "{observes}: {error}");
    }
}

#[test]
fn a_reading_that_is_no_such_array_is_refused_by_name() {
    let role = role(&format!("{VECTOR}\nx = 'number'"));
    let error = |look: Json, x: Json| observed(&role, json!({"look": look, "x": x})).unwrap_err();
    assert_eq!(
        error(json!([1, 2]), json!(0)),
        "feature `look`: expected an array of 32 numbers, found an array of 2"
    );
    assert!(error(json!(1), json!(0)).contains("`look`: expected an array of 32 numbers, found 1"));
    assert!(error(Json::Null, json!([1, 2])).contains("`x`: expected a number, found an array"));
    assert!(error(json!([1, true]), json!(0)).contains("expected a number, null"));
    assert!(error(json!(vec![0; 4097]), json!(0)).contains("at most 4096 values"));
}

#[test]
fn beams_are_written_back_as_they_were_read() {
    let sent = json!({"x": 1.0, "s": [0.1, "inf", "-inf", null, "nan", 2.0, 7.5, 1.0], "y": true});
    for (bounds, far, wall, near) in
        [("", json!("inf"), 7.5, 0.0), (", min = 0.05, max = 4", json!(4.0), 4.0, 0.05)]
    {
        let role =
            role(&format!("x = 'number'\ns = {{ type = 'scan', beams = 8{bounds} }}\ny = 'bool'"));
        let state = observed(&role, sent.clone()).unwrap();
        let written =
            json!({"x": 1.0, "s": [0.1, far, near, null, null, 2.0, wall, 1.0], "y": true});
        assert_eq!(json!(role.readings(&state)), written);
        assert_eq!(observed(&role, written).unwrap(), state);
        assert!(role.admits(&state));
        let mut altered = state.clone();
        altered[4] = 1.5.into();
        assert!(!role.admits(&altered) && !role.admits(&state[..3]));
    }
}

#[test]
fn a_few_dropped_beams_are_nothing_and_a_dark_wedge_is_unknown() {
    let mut log = Log::new(&task("", SCAN));
    log.teach(json!({"scan": room([], 0.0)}), "left");
    let mut host = log.host();
    let mut without = |beams: Vec<usize>| host.observe(json!({"scan": room(beams, f64::NAN)}));
    assert_eq!(without((0..360).step_by(10).collect()), does("left"));
    assert_eq!(without((100..114).collect()), does("left"));
    assert_eq!(without((100..115).collect()), Reply::Asks(Reason::Missing));
    assert_eq!(without((352..368).collect()), Reply::Asks(Reason::Missing));
    assert_eq!(without((0..360).filter(|at| at % 3 > 0).collect()), Reply::Asks(Reason::Missing));
}

#[test]
fn a_robot_at_rest_has_one_question_and_one_answer_frees_it() {
    let (mut log, mut rng) = (Log::new(&task("", SCAN)), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut host = log.host();
    let mut seen = || {
        // An edge flickers, and one beam meets dust.
        let mut scan = room(40..60 + rng.random_range(0..2), 1.0);
        scan[100 + 2 * rng.random_range(0..100)] = 0.4;
        noisy(&scan, &mut rng)
    };
    for robot in 0..100 {
        let reply = host.line(json!({"robot": format!("r{robot}"), "state": seen()}));
        assert_eq!(reply, Reply::Asks(Reason::New));
    }
    let reports = host.host_state.tell(Moment(1000));
    let questions = reports.iter().filter_map(|up| match up {
        tutela_core::wire::Up::Report(report) => Some(report.questions.len()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(questions), [1]);
    log.teach(seen(), "left");
    host.follow(&log);
    (0..100).for_each(|_| assert_eq!(host.observe(seen()), does("left")));
}

#[test]
fn a_leg_or_a_wall_that_has_come_nearer_is_another_situation() {
    let mut log = Log::new(&task("", SCAN));
    log.teach(json!({"scan": room(90..92, 1.0)}), "left");
    let mut host = log.host();
    let mut with = |beams: &[usize], distance| {
        let mut scan = room(90..92, 1.0);
        beams.iter().for_each(|&beam| scan[beam] = distance);
        host.observe(json!({"scan": scan}))
    };
    assert_eq!(with(&[200], 0.5), does("left"));
    assert_eq!(with(&[200, 201], f64::MAX), does("left"), "two beams have lost their echo");
    for (beams, distance) in [(&[200, 201], 2.8), (&[359, 0], 0.5), (&[90, 91], 3.0)] {
        assert_eq!(with(beams, distance), Reply::Asks(Reason::New), "{beams:?}");
    }
    assert_eq!(with(&Vec::from_iter(180..240), 2.95), Reply::Asks(Reason::New));
}

#[test]
fn in_a_ring_of_sonars_one_beam_is_enough_to_differ() {
    let role = role("s = { type = 'scan', beams = 8, tolerance = 0.05 }");
    let with = |front: f64| observed(&role, json!({"s": [front, 2, 2, 2, 2, 2, 2, 2]})).unwrap();
    assert!(role.same_situation(&with(2.0), &with(1.85)));
    assert!(!role.same_situation(&with(2.0), &with(0.5)));
}

#[test]
fn the_index_finds_exactly_the_scans_that_match() {
    let source =
        task("", "s = { type = 'scan', beams = 32, from_deg = 0, to_deg = 31, tolerance = 0.1 }");
    let (mut log, mut rng) = (Log::new(&source), Xoshiro256PlusPlus::seed_from_u64(2));
    let mut draw = || {
        let mut beam =
            |_| [f64::NAN, f64::NAN, 1.0, 1.7].get(rng.random_range(0..16)).map_or(2.0, |it| *it);
        json!({"s": Vec::from_iter((0..32).map(&mut beam))})
    };
    let ids = Vec::from_iter((0..120).map(|_| log.teach(draw(), "left")));
    ids.iter().step_by(3).for_each(|&id| log.undo(id));
    let role = &log.log_state.task().roles[0];
    let policy = log.log_state.policy(&tutela_core::PolicyKey { role: role.id, owner: None });
    let mut matches = 0;
    for _ in 0..100 {
        let state = observed(role, draw()).unwrap();
        let is_same = |lesson: &&std::sync::Arc<tutela_core::Taught>| {
            role.same_situation(&state, &lesson.situation.state)
        };
        let expected = policy.lessons().filter(is_same).count();
        assert_eq!(policy.matching(role, &state).flatten().count(), expected);
        matches += expected;
    }
    assert!((100..7000).contains(&matches), "{matches}");
}

#[test]
fn scans_teach_which_side_is_blocked_and_something_nearer_than_ever_is_new() {
    let (mut log, mut rng) = (Log::new(&task("", SCAN)), Xoshiro256PlusPlus::seed_from_u64(3));
    let mut draw = |at: usize| {
        let (middle, action) = [(60, "right"), (300, "left")][at % 2];
        let first = middle - 30 + rng.random_range(0..40);
        (noisy(&room(first..first + 20, rng.random_range(0.8..1.6)), &mut rng), action)
    };
    for (state, action) in (0..80).map(&mut draw) {
        log.teach(state, action);
    }
    let mut host = log.host();
    let mut acted = 0;
    for (state, action) in (0..100).map(&mut draw) {
        if let Reply::Does(done) = host.observe(state) {
            assert_eq!(done, action);
            acted += 1;
        }
    }
    assert!(acted >= 85, "{acted}");
    assert_eq!(host.observe(json!({"scan": room(50..70, 0.15)})), Reply::Asks(Reason::New));
}

/// A vector of one of several kinds of thing.
fn look(kind: usize, rng: &mut impl Rng) -> Vec<f64> {
    Vec::from_iter((0..32).map(|at| f64::from(at / 4 == kind) + rng.random_range(-0.3..0.3)))
}

#[test]
fn vectors_teach_kinds_of_thing_and_an_unfamiliar_kind_is_new() {
    let (mut log, mut rng) = (Log::new(&task("", VECTOR)), Xoshiro256PlusPlus::seed_from_u64(4));
    let bins = ["left", "right", "left"];
    for at in 0..60 {
        log.teach(json!({"look": look(at % 3, &mut rng)}), bins[at % 3]);
    }
    let mut host = log.host();
    let mut acted = 0;
    for at in 0..100 {
        if let Reply::Does(done) = host.observe(json!({"look": look(at % 3, &mut rng)})) {
            assert_eq!(done, bins[at % 3]);
            acted += 1;
        }
    }
    assert!(acted >= 75, "{acted}");
    for kind in 3..8 {
        assert_eq!(host.observe(json!({"look": look(kind, &mut rng)})), Reply::Asks(Reason::New));
    }
    let mut broken = look(0, &mut rng);
    broken[7] = f64::NAN;
    assert_eq!(host.observe(json!({"look": broken})), Reply::Asks(Reason::Missing));
}

#[test]
fn another_feature_can_change_what_a_vector_means() {
    let mut log = Log::new(&task("", &format!("{VECTOR}\nswapped = 'bool'")));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut draw = |at: usize| {
        let state = json!({"look": look(at % 2, &mut rng), "swapped": at % 4 >= 2});
        (state, ["left", "right", "right", "left"][at % 4])
    };
    for (state, action) in (0..120).map(&mut draw) {
        log.teach(state, action);
    }
    let mut host = log.host();
    let replies = (0..100).map(&mut draw).map(|(state, action)| (host.observe(state), action));
    let acted = replies.filter(|(reply, _)| matches!(reply, Reply::Does(_)));
    let acted = acted.inspect(|(reply, action)| assert_eq!(*reply, does(action))).count();
    assert!(acted >= 70, "{acted}");
}

#[test]
fn vectors_within_their_tolerance_are_one_situation() {
    let role = role("v = { type = 'vector', length = 2, tolerance = 0.1 }");
    let with = |y: f64| observed(&role, json!({"v": [100, y]})).unwrap();
    assert!(role.same_situation(&with(0.0), &with(9.0)));
    assert!(!role.same_situation(&with(0.0), &with(11.0)));
}

#[test]
fn lessons_keep_their_arrays_when_features_come_and_go_but_an_array_keeps_its_shape() {
    let mut log = Log::new(&task("", &format!("{VECTOR}\n{SCAN}")));
    let scan = room(10..20, 1.0);
    log.teach(json!({"look": vec![1; 32], "scan": scan}), "left");
    let rear = "rear = { type = 'scan', beams = 5, before = 'nan' }";
    log.retask(&task("retired = ['look']", &format!("{SCAN}\n{rear}"))).unwrap();
    assert_eq!(log.host().observe(json!({"scan": scan})), does("left"));
    let turned = SCAN.replace("360", "360, from_deg = -180");
    let refused = log.retask(&task("retired = ['look']", &format!("{turned}\n{rear}")));
    assert!(
        refused.unwrap_err().to_string().contains("scan of 360 beams from 0° to 359° and is now")
    );
}

#[test]
fn an_action_that_keeps_failing_is_asked_about_although_the_scan_is_noisy() {
    let mut log = Log::new(&task("", "scan = { type = 'scan', beams = 360, max = 4 }"));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    let mut seen = || noisy(&room(0..20, 1.0), &mut rng);
    (0..30).for_each(|_| _ = log.teach(seen(), "left"));
    let mut host = log.host();
    assert_eq!(host.observe(seen()), does("left"));
    let replies =
        Vec::from_iter((0..3).map(|_| host.line(json!({"state": seen(), "failed": true}))));
    assert_eq!(replies, [does("left"), does("left"), Reply::Asks(Reason::Failed)]);
}

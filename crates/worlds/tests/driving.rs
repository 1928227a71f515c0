//! The driving world's promises, and that a robot can be taught to drive in it.

#![allow(clippy::unwrap_used)]

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tutela_core::log::{Change, Entry, LogState};
use tutela_core::policy::Verdict;
use tutela_core::task::Task;
use tutela_core::{ActionSet, EntryId, Lesson, PolicyKey, Reading, Revision, Situation};
use tutela_worlds::driving::{
    Driving, Features, Lane, ROLE, Road, Roads, SIGHT_M, Steer, TASK, Tally, advise,
};
use tutela_worlds::{Simulation, World};
use uuid::Uuid;

const PER_BOUNDARY: &str = "learner = 'mixture'\nmax_error = 1";
const ONE_THRESHOLD: &str = "learner = 'mixture'\nmax_error = 1\none_threshold = true";

fn drive(seed: u64, steps: u64, driver: impl Fn(Features) -> Steer) -> Tally {
    let mut world = Driving::new(seed);
    while world.tally().steps < steps {
        world.drive(driver(world.features()));
    }
    world.tally()
}

fn entry(revision: Revision, change: Change) -> Entry {
    let mark = EntryId { revision, stamp: 0 };
    Entry { mark, teacher: "script".into(), at: jiff::Timestamp::UNIX_EPOCH, change }
}

/// A robot that the scripted teacher answers, checks and corrects.
struct Pupil(LogState);

impl Pupil {
    fn taught(settings: &str, seed: u64, lessons: u64) -> Self {
        let task = TASK.replace("while_waiting", &format!("{settings}\nwhile_waiting"));
        let mut pupil = Self(LogState::read([&entry(Revision(0), Change::Task(task))]).unwrap());
        let (mut world, mut rng) = (Driving::new(seed), ChaCha8Rng::seed_from_u64(seed));
        while pupil.0.head().revision.0 < lessons {
            world.drive(pupil.learn(world.features(), &mut rng));
        }
        pupil
    }

    fn situation(&self, features: Features) -> Situation {
        let policy = PolicyKey { role: self.0.task().roles[0].id, owner: None };
        Situation { policy, state: features.state(), barred: ActionSet::default() }
    }

    fn learn(&mut self, features: Features, rng: &mut impl Rng) -> Steer {
        let (situation, right) = (self.situation(features), advise(features));
        let Verdict::Sure(guess) = self.0.judge(&situation) else {
            self.teach(&situation, right, Some(Lesson::ASKED), None);
            return right;
        };
        let chose = Steer::ALL[guess.action.index()];
        if rng.random_bool(self.0.policy(&situation.policy).check_rate(&self.0.task().roles[0])) {
            self.teach(&situation, right, None, Some(chose));
        } else if chose != right {
            self.teach(&situation, right, None, None);
        }
        chose
    }

    fn teach(
        &mut self,
        situation: &Situation,
        steer: Steer,
        question: Option<&str>,
        checked: Option<Steer>,
    ) {
        let (task, revision) = (self.0.task(), self.0.head().revision.next());
        let lesson = Lesson {
            id: Some(Uuid::from_u128(revision.0.into())),
            question: question.map(Into::into),
            chose: checked.map(|chose| chose.name().into()),
            ..situation.lesson(task, task.roles[0].action_named(steer.name()).unwrap())
        };
        self.0.apply(&entry(revision, Change::Teach(Box::new(lesson)))).unwrap();
        self.0.fit_all();
    }

    fn guess(&self, features: Features) -> Steer {
        Steer::ALL[self.0.judge(&self.situation(features)).guess().unwrap().action.index()]
    }
}

/// On fresh traffic, by best guesses alone, after 350 lessons.
fn median_collision_share(settings: &str, seeds: u64) -> f64 {
    let share = |seed| {
        let pupil = Pupil::taught(settings, seed, 350);
        drive(1000 + seed, 10_000, |features| pupil.guess(features)).collision_share()
    };
    let mut shares: Vec<f64> = (1..=seeds).map(share).collect();
    shares.sort_by(f64::total_cmp);
    println!("{settings}: {shares:?}");
    shares[(shares.len() - 1) / 2].midpoint(shares[shares.len() / 2])
}

#[test]
fn the_default_learner_drives_safely_after_350_lessons() {
    assert!(median_collision_share("", 10) <= 0.001);
}

#[test]
fn the_mixture_learns_to_miss_most_cars() {
    let untaught = drive(1, 20_000, |_| Steer::Forward).collision_share();
    for settings in [PER_BOUNDARY, ONE_THRESHOLD] {
        assert!(median_collision_share(settings, 3) < untaught / 2.0, "{settings}");
    }
}

#[test]
fn one_threshold_overrules_those_of_the_boundaries() {
    let acts_below_sure_above = |settings, seed| {
        let (pupil, mut world) = (Pupil::taught(settings, seed, 200), Driving::new(seed + 1));
        (0..5000).any(|_| {
            world.drive(advise(world.features()));
            let verdict = pupil.0.judge(&pupil.situation(world.features()));
            matches!(verdict, Verdict::Sure(guess) if guess.confidence < 0.8)
        })
    };
    // Not every pupil has a boundary with a low threshold among the states that were taught.
    let seed = (1..=10).find(|&seed| acts_below_sure_above(PER_BOUNDARY, seed)).unwrap();
    assert!(!acts_below_sure_above(ONE_THRESHOLD, seed));
}

#[test]
fn a_road_holds_still_until_its_robot_acts() {
    let roads = Roads::default();
    let mut road = roads.world(0, 1).unwrap();
    let steps_after_ticks = |road: &mut Road, ticks| {
        (0..ticks).for_each(|_| road.tick().unwrap());
        road.scene(0).unwrap()["steps"].clone()
    };
    assert_eq!(steps_after_ticks(&mut road, 3), 0);
    road.act(0, roads.task().roles[0].action_named("left").unwrap());
    assert_eq!(steps_after_ticks(&mut road, 3), 3);
    assert!(road.observe(0).is_none());
    assert_eq!(steps_after_ticks(&mut road, 3), 4);
    assert_eq!(Features::of(&road.observe(0).unwrap().observed).unwrap().lane, Lane::Left);
    assert_eq!(road.scene(0).unwrap()["world"], "driving");
}

#[test]
fn the_task_file_names_what_the_world_means() {
    let task: Task = TASK.parse().unwrap();
    let role = task.role_or_only(Some(ROLE)).unwrap();
    for (index, steer) in Steer::ALL.into_iter().enumerate() {
        assert_eq!(role.action_named(steer.name()).unwrap().index(), index);
    }
    for lane in Lane::ALL {
        let features = Features { lane, cars_m: [1.0, 2.0, 3.0] };
        let readings = role.readings(&features.state()).0;
        assert_eq!(readings["lane"], serde_json::from_value(serde_json::json!(lane)).unwrap());
        let cars = ["car_left", "car_centre", "car_right"].map(|name| readings[name].clone());
        assert_eq!(cars, features.cars_m.map(Reading::Number));
        assert_eq!(Features::of(&features.state()), Some(features));
    }
}

#[test]
fn the_scripted_teacher_misses_the_cars_that_a_straight_drive_hits() {
    let (taught, straight) = (drive(1, 500_000, advise), drive(1, 20_000, |_| Steer::Forward));
    println!("{taught:?} {straight:?}");
    assert!(taught.collision_share() < 0.0001, "{taught:?}");
    assert!(straight.collision_share() > 0.1, "{straight:?}");
    // Driving through a car takes from five to ten time steps, and counts once.
    assert!((5..=10).contains(&(straight.collision_steps / straight.collisions)), "{straight:?}");
}

#[test]
fn a_seed_gives_the_same_traffic_to_any_driver() {
    let [mut straight, mut weaving, mut other] = [7, 7, 8].map(Driving::new);
    for _ in 0..500 {
        if !weaving.is_shifting() {
            weaving.begin(advise(weaving.features()));
        }
        [&mut straight, &mut weaving, &mut other].into_iter().for_each(Driving::advance);
        assert_eq!(straight.scene().cars, weaving.scene().cars);
    }
    assert_ne!(straight.scene().cars, other.scene().cars);
}

#[test]
fn cars_come_into_sight_from_afar_and_never_overlap() {
    let mut world = Driving::new(3);
    for _ in 0..50_000 {
        let before = world.scene().cars;
        world.advance();
        let cars = world.scene().cars;
        for (index, car) in cars.iter().enumerate() {
            assert!((20.0..40.0).contains(&car.speed_mph));
            let was_seen = before.iter().any(|seen| seen.speed_mph == car.speed_mph);
            assert!(was_seen || car.ahead_m > SIGHT_M - 2.0, "{car:?}");
            let mut in_lane = cars[..index].iter().filter(|other| other.lane == car.lane);
            assert!(in_lane.all(|other| (other.ahead_m - car.ahead_m).abs() > 4.5), "{cars:?}");
        }
    }
}

#[test]
fn a_change_of_lane_takes_time_and_ends_at_the_shoulder() {
    let mut world = Driving::new(1);
    for (lane, steps) in [(Lane::Left, 4), (Lane::LeftShoulder, 8), (Lane::LeftShoulder, 9)] {
        world.drive(Steer::Left);
        assert_eq!((world.features().lane, world.tally().steps), (lane, steps));
    }
    world.begin(Steer::Right);
    world.advance();
    assert_eq!(serde_json::to_value(world.scene()).unwrap()["across"], -1.75);
}

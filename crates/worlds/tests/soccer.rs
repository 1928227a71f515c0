//! The soccer world and its scripted teacher, as a simulation drives them.

use std::f64::consts::PI;
use std::ops::Range;

use tutela_worlds::soccer::{
    BALL, Behaviour, Features, GOAL, Play, ROLE, Soccer, Step, TASK, Teacher, pitch,
};

/// Seeds below 1,000 are kept for studies.
const SEEDS: Range<u64> = 1000..1010;
const MAX_STEPS: usize = 2000;

fn guided(play: Play, seed: u64) -> (Soccer, Vec<Step>) {
    let (mut world, mut teacher) = (Soccer::new(play, seed), Teacher::new(seed));
    let mut steps = Vec::new();
    while !world.scored() && steps.len() < MAX_STEPS {
        steps.push(world.step(teacher.guide(world.features(), &world.frame())));
    }
    (world, steps)
}

#[track_caller]
fn run_until(world: &mut Soccer, behaviour: Behaviour, done: fn(Features) -> bool) {
    let reached = (0..500).any(|_| {
        world.step(behaviour);
        done(world.features())
    });
    assert!(reached, "{behaviour:?} ended in {:?}", world.features());
}

fn lined_up(play: Play, seed: u64) -> Soccer {
    let mut world = Soccer::new(play, seed);
    run_until(&mut world, Behaviour::FindBall, |state| state.ball_found);
    run_until(&mut world, Behaviour::ChaseBall, |state| state.ball_near && state.behind_ball);
    run_until(&mut world, Behaviour::AlignWithGoal, |state| state.values() == [true; 4]);
    world
}

/// How far the robot and the ball go in `steps` of `behaviour`.
fn moved_m(mut world: Soccer, behaviour: Behaviour, steps: usize) -> (f64, f64) {
    let before = world.frame();
    for _ in 0..steps {
        world.step(behaviour);
    }
    let after = world.frame();
    (after.robot.position.distance(before.robot.position), after.ball.distance(before.ball))
}

#[test]
fn the_task_names_what_the_world_does() {
    let task: toml::Table = TASK.parse().unwrap();
    let role = &task["roles"][ROLE];
    let behaviour = |name: &toml::Value| Behaviour::named(name.as_str().unwrap()).unwrap();
    let actions: Vec<_> = role["actions"].as_array().unwrap().iter().map(behaviour).collect();
    assert_eq!(actions, [&Behaviour::ALLOWED[..], &[Behaviour::Stand]].concat());
    assert_eq!(behaviour(&role["while_waiting"]), Behaviour::Stand);

    let observes = role["observes"].as_table().unwrap();
    assert_eq!(observes.len(), Features::NAMES.len());
    assert!(Features::NAMES.iter().all(|&name| observes.contains_key(name)));
    assert_eq!(role["rewards"]["goal"]["event"].as_str(), Some(GOAL));
    assert_eq!(role["rewards"]["approach"]["closer_to"].as_str(), Some(BALL));
}

#[test]
fn a_seed_gives_the_same_trial_again() {
    assert_eq!(guided(Play::Wing, 1000).1, guided(Play::Wing, 1000).1);
    assert_ne!(guided(Play::Wing, 1000).1, guided(Play::Wing, 1001).1);
}

#[test]
fn the_teacher_scores_in_every_play_and_the_goal_is_told_once() {
    for play in Play::ALL {
        for seed in SEEDS {
            let (mut world, mut steps) = guided(play, seed);
            steps.extend((0..20).map(|_| world.step(Behaviour::DribbleBall)));
            let goals = steps.iter().flat_map(|step| step.frames).filter(|frame| frame.goal);
            assert_eq!(goals.count(), 1, "{play:?}, seed {seed}");
        }
    }
}

#[test]
fn no_behaviour_scores_alone_or_leaves_the_pitch() {
    for behaviour in Behaviour::ALLOWED {
        let mut world = Soccer::new(Play::Turn, 1000);
        for frame in (0..MAX_STEPS).flat_map(|_| world.step(behaviour).frames) {
            assert!(!frame.goal, "{behaviour:?}");
            for place in [frame.robot.position, frame.ball] {
                assert!(place.x.abs() < pitch::LENGTH_M / 2.0, "{behaviour:?}");
                assert!(place.y.abs() < pitch::WIDTH_M / 2.0, "{behaviour:?}");
            }
        }
    }
}

#[test]
fn a_ball_behind_the_robot_is_found_only_by_looking_for_it() {
    for seed in SEEDS {
        let mut world = Soccer::new(Play::Turn, seed);
        for _ in 0..50 {
            world.step(Behaviour::ChaseBall);
            assert!(!world.features().ball_found);
        }
        run_until(&mut world, Behaviour::FindBall, |state| state.ball_found);
    }
}

#[test]
fn finding_chasing_and_aligning_put_the_robot_behind_the_ball() {
    for play in Play::ALL {
        for seed in SEEDS {
            let frame = lined_up(play, seed).frame();
            let to_ball = frame.ball - frame.robot.position;
            assert!(to_ball.x > 0.0 && to_ball.length() < 0.5, "{play:?}, seed {seed}");
        }
    }
}

#[test]
fn a_kick_sends_the_ball_further_than_a_dribble() {
    for seed in SEEDS {
        let world = lined_up(Play::Turn, seed);
        let (_, kicked_m) = moved_m(world.clone(), Behaviour::KickBall, 50);
        let (_, dribbled_m) = moved_m(world, Behaviour::DribbleBall, 50);
        assert!(0.1 < dribbled_m && dribbled_m < kicked_m, "{dribbled_m} and {kicked_m}");
    }
}

#[test]
fn standing_and_kicking_with_no_ball_move_nothing() {
    for behaviour in [Behaviour::Stand, Behaviour::KickBall] {
        let (robot_m, ball_m) = moved_m(Soccer::new(Play::Straight, 1000), behaviour, 200);
        assert!(robot_m < 0.02 && ball_m < 0.02, "{behaviour:?}");
    }
}

#[test]
fn the_angle_reward_pays_for_progress_and_cannot_be_farmed() {
    let mut world = Soccer::new(Play::Turn, 1000);
    let mut earned = 0.0;
    // Spinning finds and loses the ball again and again.
    for _ in 0..MAX_STEPS {
        earned += world.step(Behaviour::FindBall).reward;
    }
    while !world.features().ball_found {
        earned += world.step(Behaviour::FindBall).reward;
    }
    for _ in 0..MAX_STEPS {
        earned += world.step(Behaviour::ChaseBall).reward;
    }
    assert!((PI - 0.3..=PI).contains(&earned), "{earned}");
}

#[test]
fn the_teacher_is_late_and_wrong_by_the_stated_amounts() {
    let frame = Soccer::new(Play::Straight, 1000).frame();
    let ball_far_off = Features { ball_found: true, ..Features::default() };
    let mut teacher = Teacher::new(1000);
    let (mut late, mut noticed) = (Vec::new(), Vec::new());
    for _ in 0..1000 {
        let keys: Vec<_> = (0..200).map(|_| teacher.guide(ball_far_off, &frame)).collect();
        let runs: Vec<_> = keys.chunk_by(|a, b| a == b).collect();
        // A wrong key that is the one already held looks like a long delay.
        let wrong = runs[0].len() > 9 || runs[1][0] != Behaviour::ChaseBall;
        if wrong {
            noticed.push(keys.iter().position(|&key| key == Behaviour::ChaseBall).unwrap());
        } else {
            late.push(runs[0].len());
        }
        while teacher.guide(Features::default(), &frame) != Behaviour::FindBall {}
        teacher.guide(Features::default(), &frame);
    }
    assert_eq!((late.iter().min(), late.iter().max()), (Some(&3), Some(&9)));
    assert!((115..185).contains(&noticed.len()), "{} wrong keys in 1,000", noticed.len());
    assert!(noticed.iter().all(|&steps| steps >= 3 + 10));
}

#[test]
fn a_mistake_is_what_the_teacher_never_means() {
    let meant = |state: [bool; 4]| -> Vec<_> {
        let is_meant = |&behaviour: &Behaviour| !Teacher::is_mistake(state.into(), behaviour);
        Behaviour::ALLOWED.into_iter().filter(is_meant).collect()
    };
    assert_eq!(meant([true, false, true, true]), [Behaviour::ChaseBall]);
    assert_eq!(meant([true; 4]), [Behaviour::KickBall, Behaviour::DribbleBall]);
}

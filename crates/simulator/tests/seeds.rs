//! The simulator, as every test run has it.

use tutela_simulator::{Seen, run};

#[test]
fn every_promise_holds_through_300_storms() {
    let mut seen = Seen::new();
    for seed in 0..300 {
        if let Err(breach) = run(seed, false, &mut seen) {
            panic!("{breach}\nTo see it: cargo run -p tutela-simulator -- --replay {seed}");
        }
    }
    // Storms in which robots never act would keep every promise.
    let needed = [
        "answers repeated",
        "answers that contradict",
        "batches refused by a full disk",
        "decisions by a fitted policy",
        "decisions by a matching lesson",
        "decisions that are disputed",
        "decisions while paused",
        "lines refused for a name that is taken",
        "lines timed out",
        "logs followed anew",
        "messages to teams",
        "replacements stored",
        "task changes stored",
        "undos stored",
        "writes refused by a full disk",
        "writes stored but never acknowledged",
    ];
    for what in needed {
        assert!(seen.get(what).is_some_and(|count| *count > 0), "there were no {what}");
    }
}

#[test]
fn a_seed_gives_the_same_run_again() {
    for seed in 0..10 {
        let (mut first, mut second) = (Seen::new(), Seen::new());
        assert_eq!(run(seed, false, &mut first), run(seed, false, &mut second));
        assert_eq!(first, second);
    }
}

//! The simulator, as every test run has it.

use tutela_simulator::run;

#[test]
fn every_promise_holds_through_300_storms() {
    let summary = run(0..300, false);
    if let Some((seed, breach)) = summary.breaches.first_key_value() {
        panic!("{breach}\nTo see it: cargo run -p tutela-simulator -- --replay {seed}");
    }
    // Runs in which robots never act would keep every promise.
    let needed = [
        "actions that a pause did not reach",
        "answers repeated",
        "answers that contradict",
        "batches refused by a full disk",
        "confirmations stored",
        "connections timed out",
        "decisions by a fitted policy",
        "decisions by a guide",
        "decisions by a lesson",
        "decisions by a q role",
        "decisions by a rule",
        "decisions that are disputed",
        "decisions while paused",
        "drives that taught",
        "guesses",
        "lines refused for a name that is taken",
        "links cut while catching up",
        "logs followed anew",
        "losses discarded",
        "losses taken back",
        "matches in shadow mode",
        "replacements stored",
        "robots retired",
        "rules moved",
        "rules replaced",
        "sets of actions stored",
        "tables relearned",
        "task changes stored",
        "trials brought back",
        "trials on a provisional table",
        "trials recorded",
        "trials undone",
        "undos stored",
        "writes refused by a full disk",
        "writes stored but never acknowledged",
    ];
    for what in needed {
        assert!(summary.counts.contains_key(what), "there were no {what}");
    }
}

#[test]
fn a_seed_gives_the_same_run_again() {
    assert_eq!(run(0..10, false), run((0..10).rev(), false));
    assert_ne!(run(0..1, false).digest, run(1..2, false).digest);
}

//! An agent's line is refused, or else a robot can decide on it.

#![no_main]

use tutela_fuzz::{Rig, TASK};
use tutela_runtime::agent::{Line, Request};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let lines = input.split(|byte| *byte == b'\n').filter_map(|line| Line::parse(line).ok());
    let mut rig = None;
    for line in lines {
        let rig = rig.get_or_insert_with(|| Rig::new(TASK));
        for role in 0..rig.deciders.len() {
            if let Ok(Request::Decide(observation)) = line.request(&rig.task().roles[role]) {
                rig.decide(role, observation);
                rig.beat();
            }
        }
    }
});

//! No message that can be decoded brings down a hub or an agent.

#![no_main]

use tutela_fuzz::{BETWEEN_MESSAGES, Rig, TASK};
use tutela_runtime::bus::decode;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut rig = None;
    for bytes in input.split(|byte| *byte == BETWEEN_MESSAGES) {
        let (up, down) = (decode(bytes).ok(), decode(bytes).ok());
        if up.is_some() || down.is_some() {
            let rig = rig.get_or_insert_with(|| Rig::new(TASK));
            up.into_iter().for_each(|up| rig.up(up));
            down.into_iter().for_each(|down| drop(rig.down(down)));
            rig.beat();
        }
    }
});

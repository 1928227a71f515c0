//! Records a short run's messages in the folder given, for the `wire` target to start from.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use tutela_core::wire::{Run, Up};
use tutela_fuzz::{BETWEEN_MESSAGES, Rig, TASK};
use tutela_runtime::bus::encode;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args().nth(1).ok_or("usage: wire_seeds FOLDER")?);
    let (mut rig, mut messages) = (Rig::new(TASK), vec![encode(&Up::Bye(Run(1)))]);
    rig.up(Up::Fetch(None));
    for _ in 0..4 {
        let (mut ups, downs) = rig.beat();
        for up in &mut ups {
            // A host ignores its own team updates.
            let Up::TeamUpdates(said) = up else { continue };
            for update in &mut said.updates {
                (update.run, update.robot) = (Run(2), format!("{}/twin", update.robot).into());
            }
        }
        messages.extend(ups.iter().map(encode).chain(downs.iter().map(encode)));
    }
    fs::create_dir_all(&folder)?;
    for (number, pair) in messages.windows(2).enumerate() {
        fs::write(folder.join(format!("seed-{number}")), pair.join(&BETWEEN_MESSAGES))?;
    }
    Ok(())
}

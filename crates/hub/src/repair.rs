//! Making a damaged folder one that a hub starts on.

use std::fs;
use std::path::PathBuf;

use tutela_runtime::store::formats::LOG;
use tutela_runtime::store::{StoreError, entries};

use crate::error::At;
use crate::folder::{FILES, UNFINISHED};
use crate::{Error, Folder};

/// A file that was damaged, and has been replaced by what was intact of it.
#[derive(Debug)]
pub struct Repaired {
    /// Its name in the folder.
    pub name: &'static str,
    /// What was wrong with it, and what is lost.
    pub damage: String,
    /// The folder that has it as it was, unless it was missing.
    pub set_aside: Option<PathBuf>,
}

impl Folder {
    /// Repairs each damaged database, and touches no other. No hub may be running in the folder.
    pub fn repair(&self) -> Result<Vec<Repaired>, Error> {
        let _lock = self.lock()?;
        let mut repaired = Vec::new();
        for format in FILES.into_iter().filter(|format| self.should_have(format)) {
            let file = self.file(format);
            let checked = match format.name == LOG.name {
                true => file.read(entries::log_state).map(drop),
                false => file.check(),
            };
            if let Err(damage @ StoreError::Damaged { .. }) = checked {
                let set_aside = file.repair(|_| Ok(()))?;
                repaired.push(Repaired {
                    name: format.name,
                    damage: damage.to_string(),
                    set_aside,
                });
            } else {
                checked?;
            }
        }
        let unfinished = self.path().join(UNFINISHED);
        if unfinished.exists() {
            fs::remove_file(&unfinished).at(&unfinished)?;
        }
        Ok(repaired)
    }
}

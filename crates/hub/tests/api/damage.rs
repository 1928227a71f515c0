//! Damage all over a log's file is either noticed or harmless, and a repair keeps only what was
//! written.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tutela_core::Lesson;
use tutela_hub::{Error, Folder};

use crate::rig::{Rig, lesson};

const PAGE_BYTES: usize = 4096;
const LESSONS: u32 = 50;

fn lessons(folder: &Path) -> Result<Vec<Lesson>, Error> {
    let log_state = Folder::open(folder)?.log_state()?;
    Ok(log_state.live().map(|taught| taught.lesson(log_state.task())).collect())
}

/// The file cut short, with a page zeroed, and with one bit changed, each in many places.
fn damaged_copies(file: &[u8]) -> Vec<Vec<u8>> {
    let mut copies = Vec::new();
    for length in (0..file.len()).step_by(PAGE_BYTES / 2) {
        copies.push(file[..length].to_vec());
    }
    for page in (0..file.len()).step_by(PAGE_BYTES) {
        let mut copy = file.to_vec();
        copy[page..page + PAGE_BYTES].fill(0);
        copies.push(copy);
    }
    let headers = (PAGE_BYTES..file.len()).step_by(PAGE_BYTES).flat_map(|page| [page, page + 4]);
    for place in (0..file.len()).step_by(251).chain(headers) {
        let mut copy = file.to_vec();
        copy[place] ^= 1;
        copies.push(copy);
    }
    copies
}

#[actix::test]
async fn no_damage_to_a_log_changes_its_lessons_unnoticed() {
    let rig = Rig::new().await;
    for front in 0..LESSONS {
        rig.owner.teach(&lesson(front.into(), "left")).await;
    }
    rig.hub.stop().await;
    let written = lessons(rig.dir.path()).unwrap();
    let mut partly_kept = 0;
    for (number, copy) in
        damaged_copies(&fs::read(rig.dir.path().join("log.sqlite")).unwrap()).iter().enumerate()
    {
        // With no witness, so that the file's own checks are all there is.
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("log.sqlite"), copy).unwrap();
        match lessons(dir.path()) {
            Ok(read) => assert_eq!(read, written, "copy {number}"),
            Err(Error::Damaged(..)) => {
                let repaired = Folder::open(dir.path()).unwrap().repair().unwrap();
                let aside = repaired[0].set_aside.as_ref().unwrap().join("log.sqlite");
                assert!(fs::read(aside).unwrap() == *copy, "copy {number}");
                let kept = match lessons(dir.path()) {
                    Err(Error::NotFound(_)) => Vec::new(),
                    kept => kept.unwrap(),
                };
                assert!(written.starts_with(&kept), "copy {number}");
                partly_kept += usize::from(!kept.is_empty());
            }
            Err(error) => panic!("copy {number}: {error}"),
        }
    }
    assert!(partly_kept > 0);
}

//! A stand-in for the hub's disk.

use super::folder::Folder;

pub struct Disk {
    pub folder: Folder,
    pub full_until: u64,
}

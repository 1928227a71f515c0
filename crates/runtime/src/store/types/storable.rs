//! Turning a value into its stored shape, and that into JSON or MessagePack.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::error::damage;

/// Something that has a shape for the disk.
pub trait Storable {
    /// That shape.
    type Stored: Serialize + DeserializeOwned;

    /// What is to be written.
    fn to_stored(&self) -> Self::Stored;

    /// What was written.
    fn from_stored(stored: Self::Stored) -> Self;
}

impl<T: Storable> Storable for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::from_stored).collect()
    }
}

/// The stored shape as JSON.
pub fn to_json(value: &impl Storable) -> String {
    serde_json::to_string(&value.to_stored()).expect("stored types hold nothing that JSON cannot")
}

/// Reads what [`to_json`] wrote.
pub fn from_json<T: Storable>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json).map(T::from_stored).map_err(unreadable)
}

/// The stored shape as MessagePack, with the names of its fields.
pub fn to_blob(value: &impl Storable) -> Vec<u8> {
    pack(&value.to_stored())
}

fn pack(stored: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(stored).expect("stored types hold nothing that MessagePack cannot")
}

/// Reads what [`to_blob`] wrote to a column.
pub fn from_blob<T: Storable>(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<T> {
    rmp_serde::from_slice(row.get_ref(column)?.as_blob()?).map(T::from_stored).map_err(unreadable)
}

/// A stored shape as MessagePack, compressed with DEFLATE.
pub fn compress(stored: &impl Serialize) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    let compressed = encoder.write_all(&pack(stored)).and_then(|()| encoder.finish());
    compressed.expect("writing to memory does not fail")
}

/// Reads what [`compress`] wrote to a column.
pub fn decompress<T: DeserializeOwned>(
    row: &rusqlite::Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    let mut packed = Vec::new();
    let mut decoder = DeflateDecoder::new(row.get_ref(column)?.as_blob()?);
    decoder.read_to_end(&mut packed).map_err(unreadable)?;
    rmp_serde::from_slice(&packed).map_err(unreadable)
}

fn unreadable(cause: impl std::fmt::Display) -> rusqlite::Error {
    damage(format!("a row cannot be read ({cause})"))
}

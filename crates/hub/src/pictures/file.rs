//! Lessons' context and pictures on disk. The file is made at its first write.

use rusqlite::{Connection, OptionalExtension, params};
use tutela_core::gateway::{Attachment, PictureId};
use tutela_core::wire::Picture;
use tutela_runtime::store::{Database, StoreError, StoreFile, put};
use uuid::Uuid;

use crate::Error;

/// What one write adds.
#[derive(Default)]
pub struct Additions {
    pub attachments: Vec<(Uuid, Attachment)>,
    pub pictures: Vec<(PictureId, Picture)>,
}

pub struct PictureFile {
    file: StoreFile,
    durable: bool,
    max_bytes: i64,
    database: Option<Database>,
}

impl PictureFile {
    /// `file` has been checked, if it exists.
    pub fn new(file: StoreFile, durable: bool, max_bytes: i64) -> Self {
        Self { file, durable, max_bytes, database: None }
    }

    fn open(&mut self) -> Result<&mut Database, StoreError> {
        let database = match self.database.take() {
            Some(database) => database,
            None => self.file.open_checked(self.durable)?,
        };
        Ok(self.database.insert(database))
    }

    pub fn close(&mut self) {
        self.database = None;
    }

    pub fn attachments(&mut self) -> Result<Vec<(Uuid, Attachment)>, Error> {
        if !self.file.was_made() {
            return Ok(Vec::new());
        }
        Ok(self.open()?.read(attachments)?)
    }

    pub fn picture(&mut self, lesson: Uuid) -> Result<Option<Vec<u8>>, Error> {
        if !self.file.was_made() {
            return Ok(None);
        }
        Ok(self.open()?.read(|database| picture(database, lesson))?)
    }

    /// Removes the attachments of `unused` and adds `new`, unless the file would be over its limit.
    /// Says whether it has.
    pub fn try_add(&mut self, new: &Additions, unused: &[Uuid]) -> Result<bool, Error> {
        let max_bytes = self.max_bytes;
        let mut fits = true;
        let write = |database: &Connection| {
            replace_attachments(database, new, unused)?;
            for (id, file) in &new.pictures {
                put(database, "INSERT OR IGNORE INTO pictures", params![id, file.as_slice()])?;
            }
            fits = used_bytes(database)? <= max_bytes;
            // Any error rolls the transaction back.
            if fits { Ok(()) } else { Err(rusqlite::Error::InvalidQuery) }
        };
        match self.open().and_then(|database| database.write(write)) {
            Err(error) if fits => Err(Error::unwritable(error)),
            _ => Ok(fits),
        }
    }
}

fn replace_attachments(
    database: &Connection,
    new: &Additions,
    unused: &[Uuid],
) -> rusqlite::Result<()> {
    let mut delete = database.prepare_cached("DELETE FROM attachments WHERE lesson = ?")?;
    for lesson in unused {
        delete.execute([lesson.to_string()])?;
    }
    for (lesson, Attachment { context, picture }) in &new.attachments {
        put(database, "REPLACE INTO attachments", params![lesson.to_string(), context, picture])?;
    }
    if !unused.is_empty() {
        let used = "SELECT picture FROM attachments WHERE picture NOT NULL";
        database.execute(&format!("DELETE FROM pictures WHERE id NOT IN ({used})"), [])?;
    }
    Ok(())
}

fn used_bytes(database: &Connection) -> rusqlite::Result<i64> {
    let get = |name| database.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    Ok((get("page_count")? - get("freelist_count")?) * get("page_size")?)
}

/// Every lesson's attachment. A picture that a repair has dropped is not named.
pub fn attachments(database: &Connection) -> rusqlite::Result<Vec<(Uuid, Attachment)>> {
    let mut select = database.prepare(
        "SELECT lesson, context, id FROM attachments LEFT JOIN pictures ON picture = id",
    )?;
    let rows = select.query_map([], |row| {
        let (lesson, context, picture): (String, _, _) = row.try_into()?;
        Ok((lesson.parse().unwrap_or_default(), Attachment { context, picture }))
    })?;
    rows.collect()
}

pub fn picture(database: &Connection, lesson: Uuid) -> rusqlite::Result<Option<Vec<u8>>> {
    let select = "SELECT file FROM attachments JOIN pictures ON picture = id WHERE lesson = ?";
    database.prepare_cached(select)?.query_row([lesson.to_string()], |row| row.get(0)).optional()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use tutela_runtime::store::formats::PICTURES;

    use super::*;

    const PICTURE_BYTES: usize = 100_000;

    fn lesson(number: u8) -> Uuid {
        Uuid::from_bytes([number; 16])
    }

    fn additions(number: u8, picture: u8) -> Additions {
        let attachment = Attachment { context: None, picture: Some([picture; 32]) };
        Additions {
            attachments: vec![(lesson(number), attachment)],
            pictures: vec![([picture; 32], Arc::new(vec![picture; PICTURE_BYTES].into()))],
        }
    }

    #[test]
    fn a_full_file_takes_a_picture_only_in_place_of_one_that_no_lesson_uses() -> Result<(), Error> {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut file = PictureFile::new(StoreFile::new(folder.path(), &PICTURES), false, 280_000);
        for (number, picture) in [(1, 1), (2, 2), (3, 2)] {
            assert!(file.try_add(&additions(number, picture), &[])?);
        }
        assert!(!file.try_add(&additions(4, 4), &[])?);
        assert!(!file.try_add(&additions(4, 4), &[lesson(2)])?, "lesson 3 shares that picture");
        assert_eq!(file.attachments()?.len(), 3);

        assert!(file.try_add(&additions(4, 4), &[lesson(1), lesson(2)])?);
        let mut first_byte = |number| Ok(file.picture(lesson(number))?.map(|bytes| bytes[0]));
        let kept: Result<Vec<_>, Error> = (1..=4).map(&mut first_byte).collect();
        assert_eq!(kept?, [None, None, Some(2), Some(4)]);
        Ok(())
    }
}

//! The context and the picture that a lesson keeps of its question, on the hub only.

mod file;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};
use tutela_core::gateway::{Attachment, Attachments, PictureId};
use tutela_core::{Moment, Shown};
use tutela_runtime::store::StoreFile;
use tutela_runtime::store::formats::PICTURES;
use tutela_sheet::PictureSource;
use uuid::Uuid;

use crate::gateway::messages::CommitFailed;
use crate::gateway::{GatewayHandle, Request, TeacherGateway};
use crate::limits::MAX_STORED_MIB;
use crate::{Error, Folder};
use file::{Additions, PictureFile};

/// What a lesson is about to keep.
pub struct NewAttachment {
    lesson: Uuid,
    own: Shown,
    inherited: Attachment,
}

impl NewAttachment {
    /// What the lesson brings goes before what it inherits. With neither, there is nothing to keep.
    pub fn new(lesson: Uuid, own: Shown, inherited: Attachment) -> Option<Self> {
        (!own.is_empty() || !inherited.is_empty()).then_some(Self { lesson, own, inherited })
    }
}

/// The handle to the file of pictures. Its methods wait for the disk.
#[derive(Clone)]
pub struct Pictures {
    file: Arc<Mutex<PictureFile>>,
    is_full: Arc<AtomicBool>,
}

impl Pictures {
    /// `file` has been checked, if it exists.
    pub fn new(file: StoreFile, durable: bool) -> Self {
        let file = PictureFile::new(file, durable, MAX_STORED_MIB << 20);
        Self { file: Arc::new(file.into()), is_full: Arc::default() }
    }

    fn file(&self) -> MutexGuard<'_, PictureFile> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn attachments(&self) -> Result<Vec<(Uuid, Attachment)>, Error> {
        self.file().attachments()
    }

    pub fn of(&self, lesson: Uuid) -> Result<Option<Vec<u8>>, Error> {
        self.file().picture(lesson)
    }

    /// Whether the last answer's attachment found no room.
    pub fn is_full(&self) -> bool {
        self.is_full.load(Ordering::Relaxed)
    }

    pub fn close(&self) {
        self.file().close();
    }

    /// Stores an answer's attachment if there is room. Teaching goes on if there is none.
    pub async fn offer(&self, new: NewAttachment, gateway: &GatewayHandle) -> Result<(), Error> {
        match self.add(vec![new], gateway).await {
            Err(Error::PicturesFull) if self.is_full.swap(true, Ordering::Relaxed) => {}
            Err(Error::PicturesFull) => tracing::warn!(
                "lessons' pictures fill their {MAX_STORED_MIB} MiB, so new lessons keep none"
            ),
            result => self.is_full.store(result.map(|()| false)?, Ordering::Relaxed),
        }
        Ok(())
    }

    /// Stores all of `new` or none. Only if there is no room do undone lessons lose theirs.
    pub async fn add(&self, new: Vec<NewAttachment>, gateway: &GatewayHandle) -> Result<(), Error> {
        if new.is_empty() {
            return Ok(());
        }
        let additions = additions(new);
        let try_add = |unused: &[Uuid]| {
            let added = self.file().try_add(&additions, unused);
            added.inspect_err(|error| gateway.tell(CommitFailed(error.to_string())))
        };
        let mut removed = Vec::new();
        if !try_add(&removed)? {
            removed =
                gateway.read(|gateway, _| gateway.attachments().unused(gateway.log())).await?;
            if removed.is_empty() || !try_add(&removed)? {
                return Err(Error::PicturesFull);
            }
        }
        gateway.ask(Stored { removed, added: additions.attachments }).await
    }
}

fn additions(new: Vec<NewAttachment>) -> Additions {
    let mut additions = Additions::default();
    for NewAttachment { lesson, own: Shown { context, picture }, inherited } in new {
        let picture = picture.map(|file| (PictureId::from(Sha256::digest(file.as_slice())), file));
        let own = Attachment { context, picture: picture.as_ref().map(|(id, _)| *id) };
        additions.attachments.push((lesson, own.or(&inherited)));
        additions.pictures.extend(picture);
    }
    additions
}

/// Tells the gateway what the file has lost and gained.
struct Stored {
    removed: Vec<Uuid>,
    added: Vec<(Uuid, Attachment)>,
}

impl Request for Stored {
    type Reply = ();

    fn handle(self, actor: &mut TeacherGateway, _: Moment) {
        actor.gateway.update_attachments(&self.removed, self.added);
    }
}

impl Folder {
    /// Gives `work` every lesson's attachment, and a way to read its picture.
    pub fn read_pictures<T>(
        &self,
        work: impl FnOnce(&Attachments, PictureSource<'_>) -> T,
    ) -> Result<T, Error> {
        if !self.should_have(&PICTURES) {
            return Ok(work(&Attachments::default(), &|_| Ok(None)));
        }
        Ok(self.file(&PICTURES).read(|database| {
            let picture = |lesson| file::picture(database, lesson).map_err(std::io::Error::other);
            Ok(work(&file::attachments(database)?.into_iter().collect(), &picture))
        })?)
    }
}

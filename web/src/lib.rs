//! The dashboard's files, embedded so that the hub needs nothing beside its binary.

/// The files of `page/`, by their path in it. The page itself is `index.html`.
///
/// A debug build reads them from disk, so an edit shows at the next reload.
#[derive(rust_embed::Embed)]
#[folder = "page/"]
pub struct Assets;

//! The hub's port, with the owner's token and the routes on it.

use std::sync::Arc;

use actix::ArbiterHandle;
use actix_web::web::Data;

use super::port::Port;
use super::version::VersionCheck;
use super::{Listen, routes};
use crate::auth::Authenticator;
use crate::login::Login;
use crate::tls::Identity;
use crate::{Contact, Error, Folder, Hub, Tokens};

/// A bound port that is not served yet.
pub struct Listener {
    pub auth: Arc<Authenticator>,
    pub login: Arc<Login>,
    port: Port,
    folder: Folder,
}

impl Listener {
    pub fn open(listen: &Listen, folder: &Folder) -> Result<Self, Error> {
        let mut pin = String::new();
        let port = Port::bind(listen, || {
            let own = Identity::own(folder)?;
            pin = format!(".{}", own.fingerprint);
            Ok(own.config)
        })?;
        let tokens = Tokens::open(folder)?;
        tokens.set_pins_certificate(listen.tls.is_none())?;
        let token = tokens.owner_secret()? + &pin;
        let auth = Arc::new(Authenticator::new(tokens, &token));
        let login = Arc::new(Login::new(Contact { url: port.url.clone(), token }));
        Ok(Self { auth, login, port, folder: folder.clone() })
    }

    /// Serves `hub`, with `thread` for the tasks in the background, and tells the folder where.
    pub fn serve(self, hub: &Hub, thread: &ArbiterHandle) -> Result<(), Error> {
        let Self { auth, login, port, folder } = self;
        thread.spawn(auth.clone().keep_cutting_revoked());
        thread.spawn(hub.parts.revocations.clone().keep_freeing_shares());
        let contact = login.contact.clone();
        let data = Data::new(hub.clone());
        let versions = Data::new(VersionCheck::new("hub"));
        let server = port.serve(move |config| {
            config.app_data(data.clone()).app_data(versions.clone());
            config.app_data(Data::from(auth.clone())).app_data(Data::from(login.clone()));
            config.configure(routes::configure);
        })?;
        hub.parts.server.set(server.handle()).ok();
        thread.spawn(async move {
            if let Err(error) = server.await {
                tracing::error!(%error, "the hub's server has ended");
            }
        });
        tracing::debug!(url = contact.url, data = %folder.path().display(), "the hub listens");
        folder.set_contact(&contact)
    }
}

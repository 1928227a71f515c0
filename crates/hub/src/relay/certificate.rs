//! A relay's TLS: a key that never leaves its memory, under a certificate from the hub.

use std::sync::Arc;

use rcgen::{KeyPair, PublicKeyData};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::{CertifiedKey, SigningKey};
use serde_bytes::ByteBuf;
use tokio::sync::watch;
use tutela_runtime::link::crypto;

use crate::tls::RELAY_KEY;

/// Handshakes fail until the hub has signed, and agents try again.
#[derive(Debug)]
pub struct RelayCertificate {
    pub public_key: ByteBuf,
    key: Arc<dyn SigningKey>,
    certified: watch::Sender<Option<Arc<CertifiedKey>>>,
}

impl RelayCertificate {
    pub fn new() -> Self {
        let pair = KeyPair::generate_for(RELAY_KEY).expect("the system has random numbers");
        let secret = PrivatePkcs8KeyDer::from(pair.serialize_der());
        let key = crypto().key_provider.load_private_key(secret.into());
        let key = key.expect("ring reads the keys that it makes");
        Self { public_key: ByteBuf::from(pair.der_bytes()), key, certified: Default::default() }
    }

    pub fn config(self: Arc<Self>) -> ServerConfig {
        ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .expect("ring has the default protocol versions")
            .with_no_client_auth()
            .with_cert_resolver(self)
    }

    pub fn install(&self, chain: &[ByteBuf]) {
        let chain: Vec<_> = chain.iter().map(|der| der.to_vec().into()).collect();
        if !chain.is_empty() {
            self.certified.send_replace(Some(Arc::new(CertifiedKey::new(chain, self.key.clone()))));
        }
    }
}

impl ResolvesServerCert for RelayCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.certified.borrow().clone()
    }
}

//! The hub's certificate: its own, or one that it is given.

use std::fmt::Display;
use std::path::Path;

use rcgen::{CertificateParams, DnType, Issuer, KeyPair, PublicKeyData, SignatureAlgorithm};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, DnsName, PrivateKeyDer};
use sha2::{Digest, Sha256};

use crate::folder::CERTIFICATE;
use crate::{Error, Folder};

const OWN_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// The names under which clients that check one may reach this machine.
fn own_names() -> Vec<String> {
    let mut names = Vec::from(OWN_NAMES.map(String::from));
    if let Ok(host) = sysinfo::System::host_name()
        && DnsName::try_from(host.as_str()).is_ok()
    {
        let short = host.split('.').next().unwrap_or(&host);
        names.extend([short.to_owned(), format!("{short}.local"), host.clone()]);
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// A certificate chain with its key.
pub struct Identity {
    pub fingerprint: String,
    pub config: ServerConfig,
}

impl Identity {
    /// The folder's own, made on first use. Agents know it by its fingerprint, not by a name.
    pub fn own(folder: &Folder) -> Result<Self, Error> {
        let path = folder.path().join(CERTIFICATE);
        folder.secret(CERTIFICATE, || {
            let made = rcgen::generate_simple_self_signed(own_names()).map_err(unusable(&path))?;
            Ok(made.cert.pem() + &made.signing_key.serialize_pem())
        })?;
        Self::read(&path, &path)
    }

    /// The one in these PEM files.
    pub fn read(certificate: &Path, key: &Path) -> Result<Self, Error> {
        let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
        let chain: Vec<_> = chain.map_err(unusable(certificate))?;
        let first =
            chain.first().ok_or("it holds no certificate").map_err(unusable(certificate))?;
        let fingerprint = hex::encode(Sha256::digest(first));
        let secret = PrivateKeyDer::from_pem_file(key).map_err(unusable(key))?;
        let config = ServerConfig::builder_with_provider(tutela_runtime::link::crypto())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
        Ok(Self { fingerprint, config: config.map_err(unusable(key))? })
    }
}

/// The kind of key that a relay makes.
pub static RELAY_KEY: &SignatureAlgorithm = &rcgen::PKCS_ECDSA_P256_SHA256;

/// The public half of a relay's key.
struct RelayKey<'a>(&'a [u8]);

impl PublicKeyData for RelayKey<'_> {
    fn der_bytes(&self) -> &[u8] {
        self.0
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        RELAY_KEY
    }
}

/// A chain for a relay's key that agents accept as the hub's. Neither private key travels.
pub fn certify(folder: &Folder, public_key: &[u8]) -> Result<[Vec<u8>; 2], Error> {
    Identity::own(folder)?;
    let path = folder.path().join(CERTIFICATE);
    let own = CertificateDer::from_pem_file(&path).map_err(unusable(&path))?;
    let secret = PrivateKeyDer::from_pem_file(&path).map_err(unusable(&path))?;
    let sign = || {
        let mut params = CertificateParams::new(OWN_NAMES.map(String::from))?;
        let issuer = Issuer::new(params.clone(), KeyPair::try_from(&secret)?);
        params.distinguished_name.push(DnType::CommonName, "Tutela relay");
        params.signed_by(&RelayKey(public_key), &issuer)
    };
    Ok([sign().map_err(unusable(&path))?.der().to_vec(), own.to_vec()])
}

fn unusable<E: Display>(path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| Error::Certificate(path.into(), cause.to_string())
}

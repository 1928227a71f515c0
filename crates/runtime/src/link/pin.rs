//! Trusting one certificate, by its fingerprint, and those that it has signed for relays.

use std::sync::Arc;
use std::time::Duration;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use sha2::{Digest, Sha256};

/// Stands in for the robot's clock. A hub's certificates hold from 1975 to 4096.
const SOME_DAY: Duration = Duration::from_secs(1 << 31);

/// Ignores names and dates, so a hub may change its address and a robot's clock may be wrong.
#[derive(Debug)]
pub(super) struct Pin {
    /// The SHA-256 of the certificate, in hex.
    pub fingerprint: String,
    pub provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        issuers: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_pinned =
            |it: &CertificateDer<'_>| hex::encode(Sha256::digest(it)) == self.fingerprint;
        if is_pinned(certificate) {
            return Ok(ServerCertVerified::assertion());
        }
        let Some(hub) = issuers.iter().find(|issuer| is_pinned(issuer)) else {
            let cause = "its certificate is not the one that the token was made for \
                         (behind a proxy, use the part of the token before the dot)";
            return Err(Error::General(cause.into()));
        };
        let mut roots = RootCertStore::empty();
        roots.add(hub.clone())?;
        verify_server_cert_signed_by_trust_anchor(
            &ParsedCertificate::try_from(certificate)?,
            &roots,
            &[],
            UnixTime::since_unix_epoch(SOME_DAY),
            self.provider.signature_verification_algorithms.all,
        )?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signed, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

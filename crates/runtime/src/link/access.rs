//! Where a hub is, and what lets a client in.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use sha2::{Digest, Sha256};
use url::{Host, Url};

use super::LinkError;
use super::pin::Pin;

/// The addresses of a hub or its relays, and a token.
#[derive(Clone)]
pub struct Access {
    urls: Vec<Url>,
    token: String,
}

impl Access {
    /// Checks the addresses and the token. A token never crosses a network in the clear.
    pub fn new(urls: &[String], token: &str) -> Result<Self, LinkError> {
        let token = token.trim().to_owned();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let cause = "the token should be one word, as `tutela token add` prints it";
            return Err(LinkError::Access(cause.into()));
        }
        let urls = urls.iter().map(|url| parse(url)).collect::<Result<Vec<_>, _>>()?;
        if urls.is_empty() {
            return Err(LinkError::Access("the hub's address is missing".into()));
        }
        Ok(Self { urls, token })
    }

    /// The addresses, of which there is at least one.
    pub fn urls(&self) -> &[Url] {
        &self.urls
    }

    /// The token.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Tells this token from another without giving it away.
    pub fn token_hash(&self) -> String {
        hex::encode(Sha256::digest(&self.token))
    }

    /// TLS settings that trust the certificate whose fingerprint is in the token or, if it has
    /// none, the system's authorities.
    pub fn tls(&self) -> Arc<ClientConfig> {
        let provider = crypto();
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .expect("ring has the default protocol versions");
        let builder = if let Some((_, fingerprint)) = self.token.split_once('.') {
            let pin = Pin { fingerprint: fingerprint.to_owned(), provider };
            builder.dangerous().with_custom_certificate_verifier(Arc::new(pin))
        } else {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            builder.with_root_certificates(roots)
        };
        Arc::new(builder.with_no_client_auth())
    }
}

/// The cryptography for TLS, on both ends.
#[allow(deprecated, reason = "the other provider takes minutes to build on a robot's computer")]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn parse(text: &str) -> Result<Url, LinkError> {
    // A login link has a token in its fragment, which must stay out of every message.
    let text = text.split('#').next().unwrap_or_default();
    let refused = |cause: &str| LinkError::Access(format!("the hub's address `{text}` {cause}"));
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| refused("should look like https://hub.example:7878"))?;
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if url.scheme() == "http" && !is_loopback {
        return Err(refused("must start with https://, since a hub speaks only TLS off loopback"));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_never_leaves_the_machine_in_the_clear() {
        let accepts = |url: &str| Access::new(&[url.into()], "secret").is_ok();
        assert!(accepts("http://127.0.0.1:7878") && accepts("http://[::1]:1"));
        assert!(accepts("https://hub.example:7878"));
        assert!(!accepts("http://hub.example:7878") && !accepts("hub.example:7878"));
    }
}

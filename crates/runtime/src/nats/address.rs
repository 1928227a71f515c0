//! Where a bus is, and what lets a process in. No error here repeats what the user typed, since
//! that may hold a password.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use async_nats::ConnectOptions;
use percent_encoding::percent_decode_str;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use url::Url;

/// Why a bus cannot be used as the user gave it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BusError(pub(super) String);

/// The PEM files for TLS to a bus.
#[derive(Clone, Debug, Default)]
pub struct Tls {
    /// The authority that signed the servers' certificates, in place of the system's.
    pub authority: Option<PathBuf>,
    /// A certificate and its key, for servers that ask clients for one.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// A user and a password, or a token alone.
type Login = (String, Option<String>);

/// The servers of a bus, and the way in. It is displayed without its secrets.
#[derive(Clone)]
pub struct Bus {
    pub(super) servers: Vec<String>,
    login: Option<Login>,
    tls: Tls,
    needs_tls: bool,
}

impl Bus {
    /// Checks the addresses and the files. `credentials` are `USER:PASSWORD` or a token, and may be
    /// in an address instead. They never cross a network in the clear.
    pub fn new(urls: &[String], credentials: Option<&str>, tls: Tls) -> Result<Self, BusError> {
        let mut login = credentials.map(read_login).transpose()?;
        let (mut servers, mut is_local) = (Vec::new(), true);
        let mut needs_tls = tls.authority.is_some() || tls.identity.is_some();
        for (number, text) in (1..).zip(urls) {
            let url = parse(text).ok_or_else(|| {
                BusError(format!(
                    "address {number} of the bus should look like nats://HOST:4222 or \
                     tls://USER:PASSWORD@HOST:4222, with the password percent-encoded"
                ))
            })?;
            if let Some(own) = login_of(&url)
                && *login.get_or_insert_with(|| own.clone()) != own
            {
                let cause = "the bus is given different credentials; give them once";
                return Err(BusError(cause.into()));
            }
            let host = url.host_str().unwrap_or_default();
            let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
            is_local &= host == "localhost" || address.is_ok_and(|ip| ip.is_loopback());
            needs_tls |= url.scheme() == "tls";
            servers.push(format!("{}://{host}:{}", url.scheme(), url.port().unwrap_or(4222)));
        }
        if servers.is_empty() {
            return Err(BusError("the bus's address is missing".into()));
        }
        tls.check()?;
        needs_tls |= login.is_some() && !is_local;
        Ok(Self { servers, login, tls, needs_tls })
    }

    pub(super) fn options(&self) -> ConnectOptions {
        let mut options = match self.login.clone() {
            Some((user, Some(password))) => ConnectOptions::with_user_and_password(user, password),
            Some((token, None)) => ConnectOptions::with_token(token),
            None => ConnectOptions::new(),
        };
        if let Some(authority) = self.tls.authority.clone() {
            options = options.add_root_certificates(authority);
        }
        if let Some((certificate, key)) = self.tls.identity.clone() {
            options = options.add_client_certificate(certificate, key);
        }
        match (self.needs_tls, &self.login) {
            (true, _) => options.require_tls(true),
            // The servers that one on loopback tells of may be on other machines.
            (false, Some(_)) => options.ignore_discovered_servers(),
            (false, None) => options,
        }
    }
}

impl fmt::Display for Bus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.servers.join(", "))
    }
}

impl Tls {
    fn check(&self) -> Result<(), BusError> {
        let unusable = |path: &Path, what, cause| {
            BusError(format!("{}: cannot read a PEM {what}: {cause}", path.display()))
        };
        for path in
            self.authority.iter().chain(self.identity.as_ref().map(|(certificate, _)| certificate))
        {
            CertificateDer::from_pem_file(path)
                .map_err(|why| unusable(path, "certificate", why))?;
        }
        if let Some((_, path)) = &self.identity {
            PrivateKeyDer::from_pem_file(path).map_err(|why| unusable(path, "key", why))?;
        }
        Ok(())
    }
}

fn parse(text: &str) -> Option<Url> {
    let url = Url::parse(text.trim()).ok()?;
    // A raw `/`, `?` or `#` in a password would leave its start where the host should be.
    let is_bare = matches!(url.path(), "" | "/") && url.query().or(url.fragment()).is_none();
    (matches!(url.scheme(), "nats" | "tls") && url.has_host() && is_bare).then_some(url)
}

fn login_of(url: &Url) -> Option<Login> {
    let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    (!url.username().is_empty()).then(|| (plain(url.username()), url.password().map(plain)))
}

fn read_login(text: &str) -> Result<Login, BusError> {
    let text = text.trim();
    if text.lines().count() != 1 {
        let cause = "the bus's credentials should be one line: USER:PASSWORD, or a token";
        return Err(BusError(cause.into()));
    }
    let pair = text.split_once(':').map(|(user, password)| (user.into(), Some(password.into())));
    Ok(pair.unwrap_or((text.into(), None)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bus(url: &str) -> Result<Bus, BusError> {
        Bus::new(&[url.into()], None, Tls::default())
    }

    #[test]
    fn a_password_is_never_shown() {
        let good = ["nats://u:4321@localhost", "tls://4321@localhost:1"];
        let bad = ["nats://u:4321/x@localhost", "nats://u:4321#@localhost", "u:4321@localhost"];
        for url in good.into_iter().chain(bad) {
            assert_eq!(bus(url).is_ok(), good.contains(&url), "{url}");
            let shown = bus(url).map_or_else(|error| error.to_string(), |bus| bus.to_string());
            assert!(!shown.contains("4321"), "{shown}");
        }
    }

    #[test]
    fn a_password_never_leaves_the_machine_in_the_clear() {
        assert!(bus("nats://u:p@bus.example").unwrap().needs_tls);
        assert!(!bus("nats://u:p@127.0.0.1").unwrap().needs_tls);
        assert!(!bus("nats://u:p@[::1]:4222").unwrap().needs_tls);
    }

    #[test]
    fn a_password_may_hold_any_character() {
        let expected = Some(("u".into(), Some("a:b/c".into())));
        assert_eq!(bus("nats://u:a%3Ab%2Fc@localhost").unwrap().login, expected);
        assert_eq!(read_login("u:a:b/c\r\n").ok(), expected);
    }
}

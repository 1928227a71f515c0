//! Who is calling, and whether they may.

use std::future::{Ready, ready};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix_web::body::MessageBody;
use actix_web::dev::{Extensions, Payload, ServiceRequest, ServiceResponse};
use actix_web::http::header;
use actix_web::middleware::Next;
use actix_web::{FromRequest, HttpRequest, web};
use dashmap::DashMap;
use tokio::sync::watch;

use super::Problem;
use super::connection::Connection;
use crate::tokens::{Hash, hash};
use crate::{Access, Error, Hub, OWNER, Token, Tokens};

/// How often the tokens of open sockets are looked up again. Another process may revoke one.
const RECHECK: Duration = Duration::from_millis(200);

/// The tokens, and which of them have sockets open.
pub struct Keys {
    tokens: Tokens,
    owner: Hash,
    /// Dropping a sender cuts the sockets of its token.
    in_use: DashMap<Hash, watch::Sender<()>>,
}

impl Keys {
    pub fn new(tokens: Tokens, owner_token: &str) -> Self {
        Self { tokens, owner: hash(owner_token), in_use: DashMap::new() }
    }

    pub fn tokens(&self) -> &Tokens {
        &self.tokens
    }

    /// A future that ends when the caller's token is revoked.
    pub fn revocation(&self, caller: &Caller) -> impl Future<Output = ()> + use<> {
        let mut valid = self.in_use.entry(caller.hash).or_default().subscribe();
        async move { valid.changed().await.unwrap_or_default() }
    }

    pub async fn keep_cutting_revoked(self: Arc<Self>) {
        loop {
            tokio::time::sleep(RECHECK).await;
            // Listed first, so that a token that is added meanwhile is not taken for a revoked one.
            let in_use = self.in_use.iter().map(|entry| *entry.key());
            let in_use: Vec<_> = in_use.filter(|hash| *hash != self.owner).collect();
            if in_use.is_empty() {
                continue;
            }
            match self.tokens.hashes() {
                Ok(valid) => {
                    let revoked = in_use.iter().filter(|hash| !valid.contains(*hash));
                    revoked.for_each(|hash| drop(self.in_use.remove(hash)));
                }
                Err(error) => tracing::warn!(%error, "the tokens cannot be read"),
            }
        }
    }

    fn find(&self, hash: Hash) -> Result<Option<Token>, Error> {
        if hash == self.owner {
            return Ok(Some(Token { name: OWNER.into(), role: Access::Owner, added: None }));
        }
        self.tokens.find(hash)
    }
}

/// The token that a request came with, to be checked again when the request takes effect.
#[derive(Clone)]
pub struct Credential {
    pub keys: web::Data<Keys>,
    pub hash: Hash,
}

impl Credential {
    pub fn of(request: &HttpRequest) -> Option<Self> {
        let keys = request.app_data::<web::Data<Keys>>()?.clone();
        Some(Self { keys, hash: hash(bearer(request)?) })
    }

    pub fn check(&self) -> Result<(), Error> {
        self.keys.find(self.hash)?.map(drop).ok_or(Error::Revoked)
    }
}

/// Gives the handler a [`Hub`] that writes only while the request's token is valid, so that no
/// route can forget to check.
pub async fn bind_hub_to_token(
    mut request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    if let Some(hub) = request.app_data::<web::Data<Hub>>() {
        let mut data = Extensions::new();
        data.insert(web::Data::new(Hub(hub.0.clone(), Credential::of(request.request()))));
        request.add_data_container(Rc::new(data));
    }
    next.call(request).await
}

/// Someone with a valid token.
pub struct Caller {
    pub token: Token,
    hash: Hash,
}

impl Caller {
    /// The sender of `request`, who must be the owner or have one of `roles`.
    fn of(request: &HttpRequest, roles: &[Access], source: &str) -> Result<Self, Problem> {
        let unknown = Problem::unauthorized;
        let token =
            bearer(request).ok_or(unknown("send a token as `Authorization: Bearer TOKEN`"))?;
        let keys = request.app_data::<web::Data<Keys>>().expect("the server has its keys");
        let hash = hash(token);
        let token = keys.find(hash)?.ok_or(unknown("this token is wrong, or was revoked"))?;
        Connection::of(request).assign(hash);
        if token.role != Access::Owner && !roles.contains(&token.role) {
            return Err(Problem::forbidden(format!(
                "a {} token cannot {source}",
                token.role.word()
            )));
        }
        Ok(Self { token, hash })
    }
}

/// A browser cannot set a header on a WebSocket, so there the token may come as a subprotocol.
pub fn bearer(request: &HttpRequest) -> Option<&str> {
    let text = |name| request.headers().get(name)?.to_str().ok();
    let in_header = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let in_header = in_header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    in_header.map(|(_, token)| token.trim()).or_else(|| {
        let mut offered = text(header::SEC_WEBSOCKET_PROTOCOL)?.split(',');
        offered.find_map(|protocol| protocol.trim().strip_prefix("bearer."))
    })
}

/// Declares an extractor that lets through the owner and some roles.
macro_rules! gate {
    ($name:ident, $source:literal, $($role:ident),+) => {
        #[doc = concat!("A caller who may ", $source, ".")]
        pub struct $name(pub Caller);

        impl FromRequest for $name {
            type Error = Problem;
            type Future = Ready<Result<Self, Problem>>;

            fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
                ready(Caller::of(request, &[$(Access::$role),+], $source).map(Self))
            }
        }
    };
}

gate!(Reader, "read the API", Teacher, Viewer);
gate!(Teacher, "teach or pause", Teacher);
gate!(Tracker, "post tracking", Teacher, Tracker, Robot);
gate!(Owner, "choose about missing entries", Owner);
gate!(Agent, "connect robots", Robot);

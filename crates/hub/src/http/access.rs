//! Who is calling, and whether they may.

use std::future::{Ready, ready};
use std::rc::Rc;

use actix_web::body::MessageBody;
use actix_web::dev::{Extensions, Payload, ServiceRequest, ServiceResponse};
use actix_web::http::header;
use actix_web::middleware::Next;
use actix_web::{FromRequest, HttpRequest, web};

use super::Problem;
use super::connection::Connection;
use crate::auth::{Authenticator, Credential};
use crate::tokens::{Hash, hash};
use crate::{Access, Hub, Token};

/// The token that `request` came with, valid or not.
pub fn credential(request: &HttpRequest) -> Option<Credential> {
    let auth = request.app_data::<web::Data<Authenticator>>()?.clone().into_inner();
    Some(Credential { auth, hash: hash(bearer(request)?) })
}

/// Gives the handler a [`Hub`] that writes only while the request's token is valid, so that no
/// route can forget to check.
pub async fn bind_hub_to_token(
    mut request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    if let Some(hub) = request.app_data::<web::Data<Hub>>() {
        let mut data = Extensions::new();
        data.insert(web::Data::new(Hub {
            credential: credential(request.request()),
            ..Hub::clone(hub)
        }));
        request.add_data_container(Rc::new(data));
    }
    next.call(request).await
}

/// Someone with a valid token.
pub struct Caller {
    pub token: Token,
    pub hash: Hash,
}

impl Caller {
    /// The sender of `request`, who must be the owner or have one of `roles`.
    fn of(request: &HttpRequest, roles: &[Access], activity: &str) -> Result<Self, Problem> {
        let unknown = Problem::unauthorized;
        let token =
            bearer(request).ok_or(unknown("send a token as `Authorization: Bearer TOKEN`"))?;
        let auth = request.app_data::<web::Data<Authenticator>>().expect("the server has one");
        let hash = hash(token);
        let token = auth.find(hash)?.ok_or(unknown("this token is wrong, or was revoked"))?;
        Connection::of(request).assign(hash);
        if token.role != Access::Owner && !roles.contains(&token.role) {
            return Err(Problem::forbidden(format!(
                "a {} token cannot {activity}",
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
    ($name:ident, $activity:literal, $($role:ident),+) => {
        #[doc = concat!("A caller who may ", $activity, ".")]
        pub struct $name(pub Caller);

        impl FromRequest for $name {
            type Error = Problem;
            type Future = Ready<Result<Self, Problem>>;

            fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
                ready(Caller::of(request, &[$(Access::$role),+], $activity).map(Self))
            }
        }
    };
}

gate!(Reader, "read the API", Teacher, Viewer);
gate!(Teacher, "teach or pause", Teacher);
gate!(Tracker, "post tracking", Teacher, Tracker, Robot);
gate!(Owner, "choose about missing entries", Owner);
gate!(Agent, "connect robots", Robot);

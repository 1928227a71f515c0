//! Keeps other web sites that are open in the teacher's browser away from the hub.

use std::net::IpAddr;

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header;
use actix_web::http::uri::{Authority, Uri};
use actix_web::middleware::{DefaultHeaders, Next};

use super::Problem;
use super::connection::Connection;

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn headers() -> DefaultHeaders {
    DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, POLICY))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .add((header::REFERRER_POLICY, "no-referrer"))
        .add((header::CROSS_ORIGIN_RESOURCE_POLICY, "same-origin"))
        .add((header::CACHE_CONTROL, "no-store"))
}

pub async fn refuse_other_sites(
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    match check(&request) {
        Ok(()) => Ok(next.call(request).await?.map_into_boxed_body()),
        Err(problem) => Ok(request.error_response(problem)),
    }
}

fn check(request: &ServiceRequest) -> Result<(), Problem> {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).and_then(|host| host.parse::<Authority>().ok());
    // A site can point its own name at loopback. With TLS, the certificate gives that away.
    if !Connection::of(request.request()).is_tls && !host.as_ref().is_some_and(is_loopback) {
        return Err(Problem::forbidden(
            "this hub answers only to localhost and loopback addresses; \
             a proxy must set `Host` to the address that it connects to",
        ));
    }
    let is_own =
        |origin: &str| origin.parse::<Uri>().is_ok_and(|uri| uri.authority() == host.as_ref());
    if !text(header::ORIGIN).is_none_or(is_own) {
        return Err(Problem::forbidden("pages of other sites may not use this hub"));
    }
    Ok(())
}

fn is_loopback(authority: &Authority) -> bool {
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
}

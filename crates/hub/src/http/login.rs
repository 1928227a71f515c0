//! Logging in the browser that the hub opens.
//!
//! A browser gets its address on a command line, which every user of the machine can read, and a
//! sandboxed one cannot read a private file. So the address holds a code that soon is worthless.

use std::sync::{Mutex, PoisonError};

use actix_web::HttpRequest;
use actix_web::web::{Data, Json};
use serde::Serialize;
use tutela_core::Moment;
use uuid::Uuid;

use super::access::bearer;
use super::{Problem, Reply};
use crate::Hub;
use crate::tokens::{Hash, hash};

/// Long enough for a slow machine to start a browser.
const LIFETIME_MS: u64 = 120_000;

/// The one code that can be traded for the owner's token, and when it lapses.
#[derive(Default)]
pub struct LoginCode(Mutex<Option<(Hash, Moment)>>);

impl LoginCode {
    /// Makes a code, in place of any earlier one.
    pub fn issue(&self, now: Moment) -> String {
        let code = Uuid::new_v4().simple().to_string();
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) =
            Some((hash(&code), now + LIFETIME_MS));
        code
    }

    fn redeem(&self, code: &str, now: Moment) -> bool {
        let mut issued = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        issued.take_if(|(known, _)| *known == hash(code)).is_some_and(|(_, lapses)| now < lapses)
    }
}

#[derive(Serialize)]
pub struct Login {
    token: String,
}

/// Trades the code, sent as a token is, for the owner's token. It is the page's, and no part of
/// the API.
pub async fn log_in(hub: Data<Hub>, request: HttpRequest) -> Reply<Login> {
    let is_valid =
        bearer(&request).is_some_and(|code| hub.0.login_code.redeem(code, hub.0.clock.now()));
    match hub.0.contact.as_ref().filter(|_| is_valid) {
        Some(contact) => Ok(Json(Login { token: contact.token.clone() })),
        None => Err(Problem::unauthorized("this link works only once, and for two minutes")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_works_once_and_not_for_long() {
        let login = LoginCode::default();
        let now = Moment(0);
        let code = login.issue(now);
        assert!(!login.redeem("wrong", now));
        assert!(login.redeem(&code, now));
        assert!(!login.redeem(&code, now));
        assert!(!login.redeem(&login.issue(now), now + LIFETIME_MS));
    }
}

//! Logging in the browser that the hub opens.
//!
//! A browser gets its address on a command line, which every user of the machine can read, and a
//! sandboxed one cannot read a private file. So the address holds a code that soon is worthless.

use std::sync::{Mutex, PoisonError};

use tutela_core::Moment;
use tutela_runtime::Clock;
use uuid::Uuid;

use crate::Contact;
use crate::tokens::{Hash, hash};

/// Long enough for a slow machine to start a browser.
const LIFETIME_MS: u64 = 120_000;

/// How the owner gets in to a hub that listens.
pub struct Login {
    pub contact: Contact,
    code: LoginCode,
    clock: Clock,
}

impl Login {
    pub fn new(contact: Contact) -> Self {
        Self { contact, code: LoginCode::default(), clock: Clock::start() }
    }

    pub fn one_time_link(&self) -> String {
        format!("{}/#code={}", self.contact.url, self.code.issue(self.clock.now()))
    }

    /// Trades a code for the owner's token.
    pub fn redeem(&self, code: &str) -> Option<&str> {
        self.code.redeem(code, self.clock.now()).then_some(&self.contact.token)
    }
}

/// The one code that can be traded for the owner's token, and when it lapses.
#[derive(Default)]
struct LoginCode(Mutex<Option<(Hash, Moment)>>);

impl LoginCode {
    /// Makes a code, in place of any earlier one.
    fn issue(&self, now: Moment) -> String {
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

//! Letting close calls go ahead, or not.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::Error;
use crate::gateway::TeacherGateway;
use crate::write::{Planned, QuickWrite};

/// Whether unsure robots act on their best guess.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetCloseCalls {
    /// By default, every role.
    pub role: Option<String>,
    /// Whether they go ahead.
    pub guess: bool,
}

impl QuickWrite for SetCloseCalls {
    type Reply = ();

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        Ok((actor.gateway.log().plan_close_calls(self.role, self.guess)?.into(), ()))
    }
}

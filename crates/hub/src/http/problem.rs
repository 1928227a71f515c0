//! Errors as the API gives them.

use std::fmt::Display;

use actix_web::http::{StatusCode, header};
use actix_web::web::Json;
use actix_web::{HttpResponse, ResponseError};
use serde::Serialize;
use tutela_core::rules::RuleRefusal;
use tutela_core::task::Misfit;
use tutela_core::{Lesson, log};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Error;

/// A handler's JSON, or its error.
pub type Reply<T> = Result<Json<T>, Problem>;

/// Why a request was refused.
#[derive(Clone, Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    code: &'static str,
    message: String,
    /// The live lessons that a lesson contradicts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Uuid>,
    /// The first of them, in full.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lessons: Vec<Lesson>,
}

/// The body of every error.
#[derive(Serialize, ToSchema)]
pub struct Refusal {
    error: Problem,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl Display) -> Self {
        let message = message.to_string();
        Self { status, code, message, conflicts: Vec::new(), lessons: Vec::new() }
    }

    pub fn unreadable(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "unreadable", message)
    }

    pub fn unauthorized(message: impl Display) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", message)
    }

    pub fn forbidden(message: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn misfit(message: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "misfit", message)
    }
}

impl From<Misfit> for Problem {
    fn from(misfit: Misfit) -> Self {
        Self::misfit(misfit)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let conflict = |code| Self::new(StatusCode::CONFLICT, code, &error);
        match &error {
            Error::Refused(log::Refusal::Conflict(ids)) => {
                Self { conflicts: ids.clone(), ..conflict("conflict") }
            }
            Error::Refused(log::Refusal::Undone(_)) => conflict("undone"),
            Error::Refused(log::Refusal::Reused(_)) => conflict("reused"),
            Error::Refused(log::Refusal::Rule(refusal)) => match refusal {
                RuleRefusal::Undone(_) => conflict("undone"),
                RuleRefusal::Reused(_) => conflict("reused"),
                RuleRefusal::Full => conflict("full"),
                RuleRefusal::Unknown(_) => Self::not_found(error),
            },
            Error::NotNow(_) => conflict("not_now"),
            Error::Refused(log::Refusal::Full) | Error::PicturesFull => conflict("full"),
            Error::Refused(log::Refusal::Misfit(_)) | Error::Invalid(_) => Self::misfit(error),
            Error::Refused(log::Refusal::NoLesson(_)) | Error::NotFound(_) => {
                Self::not_found(error)
            }
            Error::Unwritable(_) => {
                Self::new(StatusCode::INSUFFICIENT_STORAGE, "unwritable", error)
            }
            Error::Revoked => Self::unauthorized(error),
            Error::Stopped => Self::new(StatusCode::SERVICE_UNAVAILABLE, "stopped", error),
            _ => {
                tracing::error!(%error, "a request failed");
                let message = "the hub has a fault of its own; its log says which";
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", message)
            }
        }
    }
}

impl ResponseError for Problem {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        if self.status == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        }
        response.json(Refusal { error: self.clone() })
    }
}

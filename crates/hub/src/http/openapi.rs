//! The API's description, made from its code.

use actix_web::get;
use actix_web::web::Json;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};
use utoipa::{Modify, OpenApi};

use super::Api;
use super::access::Reader;

/// This description.
#[utoipa::path(responses((status = 200, body = Object)))]
#[get("/api/openapi.json")]
pub async fn description(_reader: Reader) -> Json<openapi::OpenApi> {
    Json(Api::openapi())
}

/// Adds what all routes share: the token, and the shape of an error.
pub struct Conventions;

impl Modify for Conventions {
    fn modify(&self, api: &mut openapi::OpenApi) {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components.get_or_insert_default().add_security_scheme("token", bearer);
        api.security = Some(vec![SecurityRequirement::new("token", Vec::<String>::new())]);
        let body = Content::new(Some(Ref::from_schema_name("Refusal")));
        let error =
            ResponseBuilder::new().description("An error").content("application/json", body);
        let error = error.build();
        for path in api.paths.paths.values_mut() {
            let operations = [&mut path.get, &mut path.put, &mut path.post, &mut path.delete];
            for operation in operations.into_iter().flatten() {
                operation.responses.responses.insert("default".into(), error.clone().into());
            }
        }
    }
}

//! Every route of the hub.

use std::sync::LazyLock;

use actix_web::get;
use actix_web::web::{self, Json, ServiceConfig};
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::access::Reader;
use super::{
    Problem, close_calls, export, history, imports, lessons, link, live, metrics, openapi, page,
    pictures, policy, pool, practice, problem, questions, recovery, results, robots, rules,
    second_looks, shadow, showing, status, tracking,
};

/// Makes both the routes and their description from one list, so that they cannot differ.
macro_rules! api {
    ($($($name:ident)::+),* $(,)?) => {
        #[derive(utoipa::OpenApi)]
        #[openapi(
            info(title = "Tutela"),
            paths($($($name)::+),*),
            components(schemas(problem::Refusal)),
        )]
        struct Api;

        fn routes(config: &mut ServiceConfig) {
            $(config.service($($name)::+);)*
        }
    };
}

api![
    status::health,
    status::me,
    status::task,
    status::status,
    questions::questions,
    questions::next,
    pictures::picture,
    pictures::lesson_picture,
    lessons::lessons,
    lessons::lesson,
    lessons::teach,
    lessons::undo_one,
    lessons::undo,
    lessons::disputes,
    history::history,
    history::undo_event,
    history::standings,
    second_looks::doubts,
    second_looks::confirm,
    rules::rules,
    rules::suggested,
    rules::rule,
    rules::teach_rule,
    rules::move_rule,
    rules::undo_rule,
    imports::import,
    imports::imports,
    export::export,
    close_calls::set_close_calls,
    policy::explain,
    policy::policy,
    robots::robots,
    robots::robot,
    robots::retire,
    robots::pause,
    shadow::disagreements,
    shadow::clear_shadow,
    showing::guide,
    showing::demonstrate,
    showing::showings,
    recovery::recover,
    results::results,
    practice::stage,
    practice::trials,
    practice::trajectory,
    practice::undo_trial,
    practice::redo_trial,
    practice::table,
    practice::roll_back,
    pool::pool,
    pool::take_share_out,
    pool::put_share_back,
    tracking::track,
    tracking::teams,
    live::live,
    link::link,
    metrics::metrics,
    description,
];

pub fn configure(config: &mut ServiceConfig) {
    let query = web::QueryConfig::default();
    let path = web::PathConfig::default();
    config
        .app_data(query.error_handler(|cause, _| Problem::unreadable(cause).into()))
        .app_data(path.error_handler(|cause, _| Problem::unreadable(cause).into()))
        .configure(routes)
        .route("/login", web::post().to(page::log_in))
        .default_service(web::to(page::page));
}

/// This description.
#[utoipa::path(tag = "openapi", responses((status = 200, body = Object)))]
#[get("/api/openapi.json")]
async fn description(_reader: Reader) -> Json<&'static Value> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| openapi::complete(json!(Api::openapi())));
    Json(&DOCUMENT)
}

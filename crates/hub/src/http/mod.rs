//! The hub's one port: the API, the agents' links, the live feed and the page.

mod access;
mod body;
mod connection;
mod door;
mod export;
mod files;
mod guard;
mod lessons;
mod link;
mod live;
mod login;
mod metrics;
mod occupancy;
mod openapi;
mod page;
mod policy;
mod practice;
mod problem;
mod questions;
mod recovery;
pub mod relay;
mod robots;
mod server;
mod socket;
mod status;
mod tracking;
pub mod version;

pub use access::{Credential, Keys};
use actix_web::web::{self, ServiceConfig};
pub use door::{Listener, reachable, refusal};
pub use files::MAX_IMPORT_BYTES;
pub use login::LoginCode;

use self::problem::Problem;

/// A handler's JSON, or its error.
type Reply<T> = Result<web::Json<T>, Problem>;

/// Makes both the routes and their description from one list, so that they cannot differ.
macro_rules! api {
    ($($module:ident::$handler:ident),* $(,)?) => {
        #[derive(utoipa::OpenApi)]
        #[openapi(
            info(title = "Tutela"),
            paths($($module::$handler),*),
            components(schemas(problem::Refusal)),
        )]
        struct Api;

        fn routes(config: &mut ServiceConfig) {
            $(config.service($module::$handler);)*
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
    questions::picture,
    lessons::lessons,
    lessons::lesson,
    lessons::teach,
    lessons::undo_one,
    lessons::undo,
    lessons::disputes,
    files::import,
    files::imports,
    export::export,
    policy::explain,
    policy::policy,
    robots::robots,
    robots::robot,
    robots::retire,
    robots::pause,
    recovery::recover,
    practice::stage,
    practice::guide,
    practice::trials,
    practice::trajectory,
    practice::undo_trial,
    practice::table,
    practice::roll_back,
    tracking::track,
    tracking::teams,
    live::live,
    link::link,
    metrics::metrics,
    openapi::description,
];

fn configure(config: &mut ServiceConfig) {
    let query = web::QueryConfig::default();
    let path = web::PathConfig::default();
    config
        .app_data(query.error_handler(|cause, _| Problem::unreadable(cause).into()))
        .app_data(path.error_handler(|cause, _| Problem::unreadable(cause).into()))
        .configure(routes)
        .route("/login", web::post().to(login::log_in))
        .default_service(web::to(page::page));
}

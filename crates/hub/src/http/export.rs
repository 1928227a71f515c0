//! The route that gives the lessons as a file, written only as fast as it is read.

use std::sync::Arc;

use actix_web::http::header::ContentDisposition;
use actix_web::web::{Bytes, Data, Query};
use actix_web::{HttpRequest, HttpResponse, get};
use futures_util::stream;
use serde::Deserialize;
use tokio_util::sync::{CancellationToken, DropGuard};
use tutela_core::Taught;
use tutela_core::gateway::{Attachments, Gateway};
use tutela_core::task::RoleId;
use tutela_sheet::{Format, LessonWriter, RuleWriter};
use utoipa::IntoParams;

use super::Problem;
use super::access::Reader;
use super::connection::Connection;
use super::imports::{format, given};
use crate::Hub;
use crate::auth::Authenticator;
use crate::pictures::Pictures;
use crate::views::Lessons;

/// The header that says what an export leaves out.
pub const NOTICE_HEADER: &str = "tutela-notice";
const LESSONS_PER_CHUNK: usize = 256;
const PICTURES_PER_CHUNK: usize = 4;

#[derive(Deserialize, IntoParams)]
struct ExportQuery {
    /// `csv`, the default, or `jsonl`.
    format: Option<String>,
    /// Only the lessons of this role.
    role: Option<String>,
}

/// The live lessons, as a file. JSON Lines has the rules and the pictures too.
#[utoipa::path(
    params(ExportQuery),
    responses((status = 200, content((String = "text/csv"), (String = "application/jsonl")))),
)]
#[get("/api/export")]
pub async fn export(
    reader: Reader,
    hub: Data<Hub>,
    auth: Data<Authenticator>,
    query: Query<ExportQuery>,
    request: HttpRequest,
) -> Result<HttpResponse, Problem> {
    let ExportQuery { format: word, role } = query.into_inner();
    let format = format(word)?.unwrap_or(Format::Csv);
    let lessons = hub.parts.lessons.live().await?;
    let role = given(role).map(|name| lessons.task.role_named(&name).map(|role| role.id));
    let role = role.transpose()?;
    let beside =
        |gateway: &Gateway, _| (gateway.log().rules().clone(), gateway.attachments().clone());
    let (rules, attachments) = hub.gateway.read(beside).await?;
    let pictures = hub.parts.pictures.clone();
    let watch = close_on(auth.revocation(reader.0.hash), &request);
    let file = hub
        .parts
        .lessons
        .in_background(move || {
            let rules = RuleWriter::new(&rules, role);
            File::new(lessons, rules, attachments, pictures, role, format, watch)
        })
        .await?;
    let mut response = HttpResponse::Ok();
    if let Some(notice) = file.rules.notice(format, file.attached) {
        response.insert_header((NOTICE_HEADER, notice));
    }
    let chunks = stream::try_unfold(file, move |file| {
        let hub = hub.clone();
        async move { hub.parts.lessons.in_background(|| file.next_chunk()).await? }
    });
    let (kind, name) = match format {
        Format::Csv => ("text/csv; charset=utf-8", "lessons.csv"),
        Format::Jsonl => ("application/jsonl", "lessons.jsonl"),
    };
    Ok(response
        .content_type(kind)
        .insert_header(ContentDisposition::attachment(name))
        .streaming::<_, Problem>(chunks))
}

/// Closes the connection at `revocation`, unless the result has been dropped. The reply itself
/// cannot watch for that, since it is not polled while nobody reads it.
fn close_on(revocation: impl Future<Output = ()> + 'static, request: &HttpRequest) -> DropGuard {
    let connection = Connection::of(request).clone();
    let finished = CancellationToken::new();
    let guard = finished.clone().drop_guard();
    actix_web::rt::spawn(async move {
        if finished.run_until_cancelled(revocation).await.is_some() {
            connection.close();
        }
    });
    guard
}

/// An export that is under way.
struct File {
    lessons: Arc<Lessons>,
    rules: RuleWriter,
    attachments: Attachments,
    /// How many of its lessons have an attachment.
    attached: usize,
    pictures: Pictures,
    role: Option<RoleId>,
    format: Format,
    writer: LessonWriter,
    /// The position in `lessons` to go on from, or `None` before the header.
    next: Option<usize>,
    _watch: DropGuard,
}

fn is_of(role: Option<RoleId>, lesson: &Taught) -> bool {
    role.is_none_or(|role| role == lesson.situation.policy.role)
}

impl File {
    fn new(
        lessons: Arc<Lessons>,
        rules: RuleWriter,
        attachments: Attachments,
        pictures: Pictures,
        role: Option<RoleId>,
        format: Format,
        watch: DropGuard,
    ) -> Self {
        let mut writer = LessonWriter::new(format);
        let mut attached = 0;
        for lesson in lessons.live.iter().filter(|lesson| is_of(role, lesson)) {
            attached += usize::from(attachments.get(lesson.id).is_some());
            writer.expect(
                lesson.situation.policy.role,
                !lesson.also.is_empty(),
                !lesson.situation.barred.is_empty(),
            );
        }
        Self {
            lessons,
            rules,
            attachments,
            attached,
            pictures,
            role,
            format,
            writer,
            next: None,
            _watch: watch,
        }
    }

    fn next_chunk(mut self) -> Result<Option<(Bytes, Self)>, Problem> {
        let Lessons { task, live } = &*self.lessons;
        let mut chunk = Vec::new();
        if self.next.is_none() {
            self.writer.write_header(task, &mut chunk).map_err(Problem::misfit)?;
        }
        let mut next = self.next.unwrap_or(0);
        let mut lessons = Vec::new();
        let mut pictures = 0;
        while lessons.len() < LESSONS_PER_CHUNK
            && pictures < PICTURES_PER_CHUNK
            && let Some(taught) = live.get(next)
        {
            if is_of(self.role, taught) {
                let mut lesson = taught.lesson(task);
                self.attachments.describe(&mut lesson);
                pictures += usize::from(lesson.picture);
                lessons.push(lesson);
            }
            next += 1;
        }
        let picture = |lesson| self.pictures.of(lesson).map_err(std::io::Error::other);
        self.next = Some(next);
        let written = match self.format {
            Format::Csv => self.writer.write(task, &lessons, &mut chunk),
            Format::Jsonl => self.rules.write(&lessons, &picture, &mut chunk),
        };
        written.map_err(Problem::misfit)?;
        Ok((!chunk.is_empty()).then(|| (chunk.into(), self)))
    }
}

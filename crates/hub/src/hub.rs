//! The handle to a running hub.

use std::sync::{Arc, OnceLock};

use actix::{Addr, ArbiterHandle};
use actix_web::dev::ServerHandle;
use tutela_core::gateway::Question;
use tutela_core::practice::{Stage, Trial};
use tutela_core::rules::Rule;
use tutela_core::wire::{Guide, Progress};
use tutela_core::{Lesson, Name, Revision};
use tutela_runtime::bus::{self, HostEnd};
use tutela_sheet::LessonFile;
use uuid::Uuid;

use crate::auth::Credential;
use crate::fleet_file::FleetFile;
use crate::gateway::GatewayHandle;
use crate::gateway::messages::{ConnectLocal, GetStatus};
use crate::lesson_reader::LessonReader;
use crate::login::Login;
use crate::pictures::Pictures;
use crate::practice::monitor::Monitor;
use crate::practice::results::ResultsReader;
use crate::practice::writes::SetStage;
use crate::practice::{Pools, Relearner, Trials, guides};
use crate::revocations::Revocations;
use crate::shadow::Scorer;
use crate::showing::Drives;
use crate::views::{Status, TrialList, TrialQuery};
use crate::write::{Author, Write, WriterHandle};
use crate::writes::close_calls::SetCloseCalls;
use crate::writes::import::ImportLessons;
use crate::writes::lesson::Teach;
use crate::writes::pause::{SavePauses, SetPaused};
use crate::writes::rule::TeachRule;
use crate::writes::undo::UndoLessons;
use crate::{Error, Imported, Undo, Undone};

/// A running hub. It has threads of its own, so busy hosts never delay it.
#[derive(Clone)]
pub struct Hub {
    pub(crate) gateway: GatewayHandle,
    pub(crate) parts: Arc<Parts>,
    /// The token that must still be valid when a write through this handle commits.
    pub(crate) credential: Option<Credential>,
}

pub(crate) struct Parts {
    pub writer: WriterHandle,
    pub lessons: Arc<LessonReader>,
    pub pictures: Pictures,
    pub shadow: Scorer,
    pub trials: Trials,
    pub relearner: Relearner,
    pub pools: Pools,
    pub results: ResultsReader,
    pub drives: Drives,
    pub monitor: Addr<Monitor>,
    pub revocations: Revocations,
    pub fleet_file: FleetFile,
    pub threads: [ArbiterHandle; 2],
    /// A hub has these two if it listens.
    pub login: Option<Arc<Login>>,
    pub server: OnceLock<ServerHandle>,
}

/// The link that logs a browser in. Browsers send no part after `#` to any server.
pub fn login_link(url: &str, token: &str) -> String {
    format!("{}/#token={token}", url.trim_end_matches('/'))
}

impl Hub {
    /// Where it listens, if it does.
    pub fn url(&self) -> Option<&str> {
        Some(&self.parts.login.as_ref()?.contact.url)
    }

    /// The link that logs the owner in, if it listens. It holds the owner's token, so show it
    /// only on a terminal.
    pub fn login_link(&self) -> Option<String> {
        Some(login_link(self.url()?, &self.parts.login.as_ref()?.contact.token))
    }

    /// A link that logs the owner in once, within two minutes, for a browser's command line.
    pub fn one_time_link(&self) -> Option<String> {
        Some(self.parts.login.as_ref()?.one_time_link())
    }

    /// A connection for a host in this process.
    pub fn connect(&self) -> HostEnd {
        let (host_end, hub_end) = bus::connection();
        self.gateway.tell(ConnectLocal(hub_end));
        host_end
    }

    /// The first `limit` questions, as of all that hosts in this process sent before the call.
    pub async fn questions(&self, limit: usize) -> Result<Vec<Question>, Error> {
        self.gateway.read(move |gateway, now| gateway.questions(limit, now)).await
    }

    /// How the fleet and the teaching are going.
    pub async fn status(&self) -> Result<Status, Error> {
        self.gateway.ask(GetStatus).await
    }

    /// Lists recorded trials.
    pub async fn trials(&self, query: TrialQuery) -> Result<TrialList, Error> {
        self.parts.trials.list(query).await
    }

    /// A recorded trial, with its trajectory if that is kept.
    pub async fn trial(&self, id: Uuid) -> Result<Trial, Error> {
        self.parts.trials.get(id).await
    }

    /// Teaches `lesson` under `id`, and returns its revision once it is stored.
    pub async fn teach(&self, teacher: &str, id: Uuid, lesson: Lesson) -> Result<Revision, Error> {
        Ok(self.write(teacher, Teach(id, lesson)).await?.0)
    }

    /// Adds `rule` under `id`, and returns its revision once it is stored.
    pub async fn add_rule(&self, teacher: &str, id: Uuid, rule: Rule) -> Result<Revision, Error> {
        Ok(self.write(teacher, TeachRule(id, rule)).await?.0)
    }

    /// Lets unsure robots act on their best guess, or not, and returns the revision of that.
    pub async fn set_close_calls(
        &self,
        teacher: &str,
        set: SetCloseCalls,
    ) -> Result<Revision, Error> {
        Ok(self.write(teacher, set).await?.0)
    }

    /// Undoes lessons, all or none.
    pub async fn undo(&self, teacher: &str, which: Undo, dry_run: bool) -> Result<Undone, Error> {
        let (revision, undone) = self.write(teacher, UndoLessons { which, dry_run }).await?;
        Ok(Undone { revision, ..undone })
    }

    /// Imports lessons, all or none. Unlike answers, they may contradict each other.
    pub async fn import(&self, teacher: &str, lessons: Vec<Lesson>) -> Result<Imported, Error> {
        self.write_import(teacher, ImportLessons::new(Uuid::new_v4(), lessons)).await
    }

    /// Adds one row of a log to the import `import`. It may contradict or repeat another.
    pub async fn import_row(
        &self,
        teacher: &str,
        import: Uuid,
        row: Lesson,
    ) -> Result<Revision, Error> {
        let mut import = ImportLessons::new(import, vec![row]);
        import.plan.keeps_repeats = true;
        Ok(self.write(teacher, import).await?.0)
    }

    /// Imports a file's lessons and rules, all or none. `on_progress` gets the share that is done.
    pub async fn import_file(
        &self,
        teacher: &str,
        LessonFile { mut lessons, lines, shown, rules, notes }: LessonFile,
        dry_run: bool,
        on_progress: impl Fn(f64) + Send + 'static,
    ) -> Result<Imported, Error> {
        // A file cannot answer a check, and so cannot sway the error rate.
        lessons.iter_mut().for_each(|lesson| (lesson.chose, lesson.question) = (None, None));
        let import = ImportLessons::new(Uuid::new_v4(), lessons);
        let import = ImportLessons {
            rules,
            lines,
            shown,
            dry_run,
            on_progress: Box::new(on_progress),
            ..import
        };
        let mut imported = self.write_import(teacher, import).await?;
        imported.notes.splice(..0, notes.iter().map(ToString::to_string));
        Ok(imported)
    }

    async fn write_import(&self, teacher: &str, import: ImportLessons) -> Result<Imported, Error> {
        let (revision, imported) = self.write(teacher, import).await?;
        Ok(Imported { revision, ..imported })
    }

    /// Pauses or resumes `robot`, or else the fleet. A pause holds at once, even if it cannot be
    /// stored or a long write is under way; then it has no revision yet.
    pub async fn pause(
        &self,
        teacher: &str,
        robot: Option<Name>,
        paused: bool,
    ) -> Result<Option<Revision>, Error> {
        SetPaused { robot, paused, teacher: teacher.into() }
            .run(self.author(teacher), &self.gateway, &self.parts.writer)
            .await
    }

    /// Sets the stage of a `q` role, and returns the revision from which it holds.
    pub async fn set_stage(
        &self,
        teacher: &str,
        role: Option<String>,
        stage: Stage,
    ) -> Result<Revision, Error> {
        Ok(self.write(teacher, SetStage(role, stage)).await?.0)
    }

    /// Has a robot in `imitate` run `action`, and returns once its host has heard. With `renew`, this only
    /// prolongs a guide to that action which still holds.
    pub async fn guide(
        &self,
        teacher: &str,
        robot: &str,
        action: &str,
        for_ms: u64,
        renew: bool,
    ) -> Result<Progress, Error> {
        let guide = Guide { action: action.into(), for_ms, permit: (!renew).then(Uuid::new_v4) };
        guides::send(guide, robot.into(), self.author(teacher), &self.gateway, &self.parts.trials)
            .await
    }

    /// Finishes the writes under way, hangs up on everyone, and frees the folder and the port.
    pub async fn stop(&self) {
        let Parts { writer, trials, fleet_file, shadow, threads, server, .. } = &*self.parts;
        if let Some(server) = server.get() {
            server.stop(false).await;
        }
        writer.write(Author::owner(), SavePauses).await.ok();
        trials.close().await;
        fleet_file.close().await;
        shadow.close().await;
        writer.close().await;
        for thread in threads {
            thread.stop();
        }
    }

    /// Does any kind of write, and gives the revision from which it holds.
    pub(crate) async fn write<W: Write>(
        &self,
        teacher: &str,
        write: W,
    ) -> Result<(Revision, W::Reply), Error> {
        self.parts.writer.write(self.author(teacher), write).await
    }

    pub(crate) fn author(&self, teacher: &str) -> Author {
        Author { teacher: teacher.into(), credential: self.credential.clone() }
    }
}

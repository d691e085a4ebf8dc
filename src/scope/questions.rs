//! Answers what a shim asks. A question reaches only that host's own pillar and grains, and the file roots.

use std::fs::{self, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;

use brine_shim::Controller;
use brine_shim::controller::{Ask, Awaited};
use brine_shim::source::is_no_template;
use brine_wire::{Answer, Blob, CallError, Context, Question, Result, Template, TemplateSource, Tree, fail};
use parking_lot::Mutex;

use super::{Role, Scope};
use crate::fileserver::Url;
use crate::render::{Purpose, Source};
use crate::session::Listener;

/// Salt's default for `file_recv_max_size`, in megabytes.
const MAX_PUSH: u64 = 100;

#[derive(Clone)]
pub struct Answerer(pub(super) Scope);

impl Answerer {
    pub fn new(scope: &Scope) -> Result<Self> {
        Ok(Self(Scope {
            role: Role::Host,
            opts: Arc::default(),
            changed_grains: scope.fork_grains(),
            ..scope.deeper()?
        }))
    }

    pub fn reply_to(&self, question: Question) -> Result<Answer> {
        let Self(scope) = self;
        match question {
            Question::Call { function, args } => {
                let returned = scope.call_for_shim(&function, args);
                if crate::wrapper::traits(&function).renews_pillar {
                    Ok(Answer::Renewed(returned))
                } else {
                    returned.map(Answer::Returned)
                }
            }
            Question::Find { url, saltenv } => {
                let path = scope.project().files.find(&Url::parse(&url, &saltenv)?)?;
                path.map_or(Ok(Answer::Absent), |path| self.offer(&path).map(Answer::Blob))
            }
            Question::List { url, saltenv } => self.list(&Url::parse(&url, &saltenv)?),
            Question::Render(template) => self.render(template).map(Answer::Blob),
            Question::Read { digest, offset, length } => scope.offers.read(&digest, offset, length).map(Answer::Bytes),
            Question::Python => Ok(Answer::Returned(scope.project().python.sources.clone().into())),
            Question::Push { path, offset, bytes, last } => {
                self.receive(&path, offset, &bytes, last).map(|()| Answer::Done)
            }
        }
    }

    fn offer(&self, path: &Path) -> Result<Blob> {
        Ok(self.0.offers.add_file(path, self.0.project().files.blob(path)?))
    }

    fn list(&self, url: &Url) -> Result<Answer> {
        let listing = self.0.project().files.list(url)?;
        // A host would take what is left out for removed, and `clean` it away.
        if let Some(path) = listing.forbidden.first() {
            fail!("cannot read {}: permission denied", path.display());
        }
        if !listing.exists {
            return Ok(Answer::Absent);
        }
        let files = listing.files.iter().map(|(name, path)| Ok((name.clone(), self.offer(path)?)));
        Ok(Answer::Tree(Tree {
            files: files.collect::<Result<_>>()?,
            folders: listing.folders.iter().cloned().collect(),
            symlinks: listing.symlinks.clone().into_iter().collect(),
        }))
    }

    fn render(&self, Template { source, engine, mut context, saltenv }: Template) -> Result<Blob> {
        if engine != "jinja" {
            return Err(CallError::unsupported(format_args!(
                "brine lacks the template engine '{engine}'; it has jinja"
            )));
        }
        // What one file's template does to pillar or grains is not for the next to see.
        let scope =
            Scope { pillar: self.0.pillar.fork(), changed_grains: self.0.fork_grains(), ..self.0.in_saltenv(&saltenv) };
        let (source, mode) = match source {
            TemplateSource::Text { name, text } => (Source::inline(&scope, &name, text), 0o644),
            TemplateSource::Url(written) => {
                let url = Url::parse(&written, &saltenv)?;
                let path = scope.project().files.find(&url)?;
                let path = path.context(|| format!("Source file {written} not found in saltenv '{}'", url.saltenv))?;
                let mode = path.metadata().context(|| path.display())?.permissions().mode() & 0o7777;
                match Source::read_whole(&url.saltenv, &url.path, &path) {
                    Err(_) if fs::read(&path).is_ok_and(|bytes| is_no_template(&bytes)) => return self.offer(&path),
                    source => (source?, mode),
                }
            }
        };
        context.set_ordered(false);
        let text = scope.project().renderers.jinja.render(&scope, &source, &source.text, Purpose::File, context)?;
        scope.offers.add_rendered(&text, mode)
    }

    /// Stores part of a host's file below `CACHEDIR/minions/ID/files`.
    fn receive(&self, path: &str, offset: u64, bytes: &[u8], last: bool) -> Result<()> {
        let config = &self.0.project().config;
        if !self.0.fleet.accepts_pushes() {
            fail!("set file_recv: true in the master config to let states and modules push files");
        }
        let limit: u64 = config.get_or("file_recv_max_size", MAX_PUSH)?;
        if offset.saturating_add(bytes.len() as u64) > limit.saturating_mul(1 << 20) {
            fail!("the file is larger than file_recv_max_size, which is {limit} MB");
        }
        let own = config.cache_dir()?.join("minions").join(self.0.id().replace('/', "_"));
        let target = own.join("files").join(Url::new("", path)?.path);
        let partial = own.join(format!("partial-{}", brine_wire::Digest::of(path.as_bytes())));
        let store = || {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(target.parent().unwrap_or(&own))?;
            let file = OpenOptions::new().write(true).create(true).truncate(offset == 0).mode(0o600).open(&partial)?;
            file.write_all_at(bytes, offset)?;
            if last { fs::rename(&partial, &target) } else { Ok(()) }
        };
        store().context(|| format!("cannot write {}", target.display()))
    }
}

impl Listener for Answerer {
    fn answer(&mut self, question: Question) -> Result<Answer> {
        self.reply_to(question)
    }
}

/// Answers at once, for shim code that runs on the controller, and keeps the answers if given a place for them.
pub(super) struct InPlace {
    pub answerer: Answerer,
    pub kept: Option<Mutex<indexmap::IndexMap<brine_wire::Digest, Answer>>>,
}

impl Ask for InPlace {
    fn ask(&self, question: Question) -> Awaited {
        let kept = self.kept.as_ref().filter(|_| !matches!(question, Question::Read { .. }));
        let slot = kept.and_then(|kept| Some((kept, question.key()?)));
        let known = slot.and_then(|(kept, key)| kept.lock().get(&key).cloned());
        let answer = known.map_or_else(|| self.answerer.reply_to(question), Ok);
        if let (Some((kept, key)), Ok(answer)) = (slot, &answer) {
            kept.lock().entry(key).or_insert_with(|| answer.clone());
        }
        Box::new(move || answer)
    }
}

impl Scope {
    pub(super) fn as_controller(&self) -> Controller {
        Controller::new(Arc::new(InPlace { answerer: Answerer(self.clone()), kept: None }), &self.saltenv)
    }
}

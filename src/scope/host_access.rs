//! All that a host may ask of the controller. A host is not trusted, and has no other way in.
//!
//! | It may | As far as |
//! | --- | --- |
//! | Call a function, itself or from a template | The function says `for_hosts`: [`check_call`] |
//! | Find and list files | They are in the file roots, and not private there: `fileserver` |
//! | Have a template rendered | Jinja, with its own grains and pillar; `gpg` and Python refuse its text: `render` |
//! | Have one in Python run | A state that the operator gave it names that file and that engine: `readable` |
//! | Have a secret read or decrypted | It is that host's own: `secrets` |
//! | Read bytes | It was told of them by one of the above: `readable` |
//! | Fetch Python code | The site's modules, states, grains and utils, and all of `python_packages` |
//! | Be rebooted, and go on with its run | A state of that run says so: `run/rebooting` |
//! | Push a file | The operator allows it, and only into the host's own folder: `pushed` |

use std::path::Path;
use std::sync::Arc;

use brine_shim::source::is_no_template;
use brine_wire::{Answer, Args, Blob, Context, Question, Result, Template, TemplateSource, Tree, fail};

use super::{Role, Scope, pushed, registry};
use crate::Function;
use crate::fileserver::Url;
use crate::render::{self, Source};
use crate::session::Listener;

/// The mode of what is rendered from text, which has no file to take one from.
const TEXT_MODE: u32 = 0o644;

/// A host can send a template that calls anything, so this holds for every call on its behalf, however deep.
pub fn check_call(scope: &Scope, name: &str, function: &Function) -> Result<()> {
    if scope.serves_host() && !function.traits.for_hosts {
        fail!("{name}: a host may not ask for this, as it acts on the whole fleet or reads what is not the host's own");
    }
    Ok(())
}

impl Scope {
    /// From now on the host may read this file.
    pub fn let_read(&self, path: &Path) -> Result<Blob> {
        let kept = self.project().files.kept(path)?;
        let blob = kept.blob;
        self.readable.add_file(path, kept);
        Ok(blob)
    }
}

/// Answers a shim's questions.
pub struct Answerer {
    pub(super) scope: Scope,
}

impl Answerer {
    /// For the shim on a host, which gets a host's rights whoever started its work.
    pub fn for_host(scope: &Scope) -> Result<Self> {
        let scope = &scope.with_only_own_secrets();
        let changed_grains = scope.fork_grains();
        Ok(Self {
            scope: Scope {
                role: Role::Host,
                opts: Arc::default(),
                changed_grains,
                read_ahead: None,
                ..scope.deeper()?
            },
        })
    }

    /// For the shim's code on the controller, which keeps the rights of its caller.
    pub fn for_controller(scope: &Scope) -> Self {
        Self { scope: scope.clone() }
    }

    pub fn reply_to(&self, question: Question) -> Result<Answer> {
        self.reply_under_review(question).0
    }

    /// Also says whether the answer is a template that the plan does not have.
    pub(super) fn reply_under_review(&self, question: Question) -> (Result<Answer>, bool) {
        self.scope.note_answer(question, |question| self.reply(question))
    }

    fn reply(&self, question: Question) -> Result<Answer> {
        let scope = &self.scope;
        let python = &scope.project().python;
        match question {
            Question::Call { function, args } => self.call(&function, args),
            Question::Find { url, saltenv } => self.find(&Url::parse(&url, &saltenv)?),
            Question::List { url, saltenv } => self.list(&Url::parse(&url, &saltenv)?),
            Question::Render(template) => self.render(template).map(Answer::Blob),
            Question::Read { digest, offset, length } => {
                scope.readable.read(&digest, offset, length).map(Answer::Bytes)
            }
            Question::MayReboot => fail!("only the run of a host can go on after a reboot"),
            Question::Python if scope.serves_host() => Ok(Answer::Returned(python.host_sources.clone().into())),
            Question::Python => Ok(Answer::Returned(python.sources.clone().into())),
            Question::Lenders(kind) => Ok(Answer::Modules(python.packages.lenders(kind)?.to_vec())),
            Question::Packages(wanted) => python.packages.offer(&wanted).map(Answer::Packages),
            Question::PackageFiles(name) => python.packages.gzipped(&name).map(Answer::Bytes),
            Question::Push { path, offset, bytes, last } => {
                pushed::store(scope, &pushed::Part { path: &path, offset, bytes: &bytes, is_last: last })?;
                Ok(Answer::Done)
            }
        }
    }

    /// The shim has already looked among its own functions and the site's.
    fn call(&self, name: &str, args: Args) -> Result<Answer> {
        let function = registry::function(name).ok_or_else(|| self.scope.unknown_function(name))?;
        let mut scope = self.scope.clone();
        // A host's template must not change the pillar or the grains from which later ones make the path of a secret.
        if scope.serves_host() && !function.traits.renews_pillar {
            scope.pillar = scope.pillar.fork();
            scope.changed_grains = scope.fork_grains();
        }
        let returned = scope.call_function(name, function, args);
        if function.traits.renews_pillar { Ok(Answer::Renewed(returned)) } else { returned.map(Answer::Returned) }
    }

    fn find(&self, url: &Url) -> Result<Answer> {
        match self.scope.find_file(url)? {
            Some(path) => Ok(Answer::Blob(self.scope.let_read(&path)?)),
            None => Ok(Answer::Absent),
        }
    }

    fn list(&self, url: &Url) -> Result<Answer> {
        let listing = self.scope.project().files.list(url)?;
        // A host would take what is left out for removed, and `clean` it away.
        if let Some(path) = listing.forbidden.first() {
            fail!("cannot read {}: permission denied", path.display());
        }
        if !listing.exists {
            return Ok(Answer::Absent);
        }
        if self.scope.review.is_some() {
            for name in listing.files.keys() {
                self.scope.note_use(&Url::new(&url.saltenv, &format!("{}/{name}", url.path))?)?;
            }
        }
        let files = listing.files.iter().map(|(name, path)| Ok((name.clone(), self.scope.let_read(path)?)));
        Ok(Answer::Tree(Tree {
            files: files.collect::<Result<_>>()?,
            folders: listing.folders.iter().cloned().collect(),
            symlinks: listing.symlinks.clone().into_iter().collect(),
        }))
    }

    fn render(&self, template: Template) -> Result<Blob> {
        let scope = self.scope.for_template(&template);
        let Template { source, engine, context: mut variables, saltenv } = template;
        render::check_engine(&engine, self.scope.python().borrows)?;
        // What one file's template does to pillar or grains is not for the next to see.
        let mut scope = scope.in_saltenv(&saltenv);
        scope.pillar = scope.pillar.fork();
        scope.changed_grains = scope.fork_grains();

        let (source, mode) = match source {
            TemplateSource::Text { .. } if engine != "jinja" => {
                fail!("a {engine} template runs on the controller, so it must be a salt:// file")
            }
            TemplateSource::Text { name, text } => (scope.inline_source(&name, text), TEXT_MODE),
            TemplateSource::Url(written) => {
                let url = Url::parse(&written, &saltenv)?;
                let path = scope.find_file(&url)?;
                let path = path.context(|| format!("Source file {written} not found in saltenv '{}'", url.saltenv))?;
                if engine != "jinja" && scope.serves_host() && !scope.readable.may_run(&url, &engine) {
                    fail!(
                        "{written} would run on the controller, and no state of this run has it as a {engine} template"
                    );
                }
                let files = &scope.project().files;
                let mode = files.blob(&path)?.mode;
                match Source::of_template(files, &url, &path) {
                    // A folder of templates may hold a picture too, which goes as it is.
                    Err(_) if files.bytes(&path).is_ok_and(|bytes| is_no_template(&bytes)) => {
                        return self.scope.let_read(&path);
                    }
                    source => (source?, mode),
                }
            }
        };
        let settings = match scope.remote() {
            Some(remote) => &remote.entry()?.jinja,
            None => &scope.config().jinja,
        };
        variables.set_ordered(false);
        let text = if engine == "jinja" {
            let jinja = &scope.project().renderers.jinja;
            scope.reading_ahead(|scope| jinja.render_file(scope, settings, &source, variables))?
        } else {
            render::python_template(&scope, &source, &engine, variables)?
        };
        scope.readable.add_rendered(&text, mode)
    }
}

impl Listener for Answerer {
    fn answer(&mut self, question: Question) -> Result<Answer> {
        self.reply_to(question)
    }
}

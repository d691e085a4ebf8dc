//! The content of a `source`: a `salt://` file, a file on the host, or a download. See [`fetch`].

pub mod cache;
pub mod checksum;
mod content;
pub mod http;
mod signature;
mod template_args;
pub(crate) mod upload;
pub mod url;

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{CallError, Context, FromArg, Result, TemplateSource, fail};

use checksum::Checksum;
pub use content::Content;
pub use signature::Signing;
pub use template_args::TemplateArgs;
use url::redact;

use crate::host::files;
use crate::{Controller, Host, Probe};

/// Where a source lies, which its URL tells.
pub enum Location {
    Controller,
    Host(PathBuf),
    Web,
}

impl Location {
    pub fn of(url: &str) -> Result<Self> {
        // A path may hold `://` too.
        if url.starts_with('/') {
            return Ok(Self::Host(url.into()));
        }
        match url.split_once("://") {
            Some(("salt", _)) => Ok(Self::Controller),
            Some(("http" | "https" | "ftp", _)) => Ok(Self::Web),
            Some(("file", path)) => Ok(Self::Host(path.into())),
            Some((scheme, _)) => Err(CallError::unsupported(format_args!("brine cannot fetch {scheme}:// sources"))),
            None => Ok(Self::Host(files::expand_home(url))),
        }
    }
}

pub fn is_on_controller(url: &str) -> bool {
    url.starts_with("salt://")
}

/// The arguments that say how a source is checked. A `salt://` source needs none.
#[derive(Clone, Params)]
pub struct Verification {
    pub source_hash: Option<String>,
    pub source_hash_name: Option<String>,
    #[default(false)]
    pub skip_verify: bool,
    #[default(true)]
    pub verify_ssl: bool,
    #[default(false)]
    pub use_etag: bool,
    #[flatten]
    pub signing: Signing,
}

impl Verification {
    /// Takes whatever the source holds.
    pub const NONE: Self = Self {
        source_hash: None,
        source_hash_name: None,
        skip_verify: true,
        verify_ssl: true,
        use_etag: false,
        signing: Signing::NONE,
    };

    /// Checks against `source_hash` if there is one.
    pub fn optional(source_hash: Option<String>) -> Self {
        Self { skip_verify: source_hash.as_deref().is_none_or(str::is_empty), source_hash, ..Self::NONE }
    }

    /// The hash that `url` must have. A list of hashes is searched for the name of `destination` too.
    pub fn expected(&self, probe: &Probe, url: &str, destination: &Path) -> Result<Option<Checksum>> {
        self.signing.validate()?;
        let location = Location::of(url)?;
        if matches!(location, Location::Controller) || self.skip_verify {
            return Ok(None);
        }
        if let Some(hash) = self.source_hash.as_deref()
            && !hash.is_empty()
        {
            return Checksum::resolve(probe, hash, self, url, destination).map(Some);
        }

        if self.signing.covers_hash_list() {
            fail!("source_hash_sig needs a source_hash");
        }
        if matches!(location, Location::Web) && !self.use_etag {
            fail!("cannot verify {}: set source_hash, or set skip_verify to True", redact(url));
        }
        Ok(None)
    }

    /// Checks the hash and the signature. A refusal is a `Blocked` error.
    pub fn check(&self, probe: &Probe, content: &Content, url: &str, expected: Option<&Checksum>) -> Result<()> {
        if let Some(expected) = expected {
            expected.check(probe, content, url)?;
        }
        self.signing.check_source(probe, content, url, self.verify_ssl)
    }
}

/// A state's `template`, with the variables that it adds.
#[derive(Clone)]
pub struct Templating {
    pub engine: String,
    pub variables: Dict,
}

impl Templating {
    /// `None` without an engine. A key of `context` replaces that of `defaults` whole.
    pub fn new(engine: Option<&str>, defaults: Option<&Dict>, context: Option<&Dict>) -> Option<Self> {
        let variables = defaults.into_iter().chain(context).flatten().collect();
        Some(Self { engine: engine.filter(|engine| !engine.is_empty())?.into(), variables })
    }

    /// Adds variables that the user's own override.
    pub fn over(mut self, mut given: Dict) -> Self {
        given.extend(std::mem::take(&mut self.variables));
        Self { variables: given, ..self }
    }

    pub fn render_text(&self, controller: &Controller, name: &str, text: String) -> Result<Content> {
        self.render(controller, TemplateSource::Text { name: name.into(), text })
    }

    fn render(&self, controller: &Controller, source: TemplateSource) -> Result<Content> {
        controller.render(source, &self.engine, self.variables.clone()).map(Content::Blob)
    }
}

/// The content of any source, checked and then rendered. To prefetch it, call [`from_controller`].
pub fn fetch(probe: &Probe, url: &str, template: Option<&Templating>, verification: &Verification) -> Result<Content> {
    let expected = verification.expected(probe, url, Path::new(""))?;
    if is_on_controller(url) {
        if verification.signing.covers_source() {
            verification.check(probe, &from_controller(probe.controller(), url, None)?, url, None)?;
        }
        return from_controller(probe.controller(), url, template);
    }
    let content = from_host(probe, url, verification.verify_ssl)?;
    verification.check(probe, &content, url, expected.as_ref())?;
    rendered(probe, url, content, template)
}

/// The part of [`fetch`] that needs no host.
pub fn from_controller(controller: &Controller, url: &str, template: Option<&Templating>) -> Result<Content> {
    match template {
        Some(template) => template.render(controller, TemplateSource::Url(url.into())),
        None => controller.find(url)?.map(Content::Blob).context(|| not_found(controller, url)),
    }
}

pub fn not_found(controller: &Controller, url: &str) -> String {
    format!("Source file {url} not found in saltenv '{}'", controller.saltenv())
}

/// A local file or a download, unchecked.
pub fn from_host(probe: &Probe, url: &str, verify_ssl: bool) -> Result<Content> {
    match Location::of(url)? {
        Location::Host(path) if !path.exists() => fail!("Local file source {} does not exist", path.display()),
        Location::Host(path) => Content::of_file(&path),
        _ => http::download(probe, url, verify_ssl).map(Content::spooled),
    }
}

/// Binary data is copied as it is, whatever `template` says. Text in another encoding is an error.
pub fn is_no_template(bytes: &[u8]) -> bool {
    const SEARCHED_FOR_NUL: usize = 2048;
    let looks_binary = crate::text::is_binary(bytes) || bytes.iter().take(SEARCHED_FOR_NUL).any(|byte| *byte == 0);
    looks_binary && std::str::from_utf8(bytes).is_err()
}

/// Has the controller render a template that the host has fetched itself.
pub fn rendered(probe: &Probe, url: &str, content: Content, template: Option<&Templating>) -> Result<Content> {
    let Some(template) = template else { return Ok(content) };
    let bytes = content.read(probe.controller())?;
    if is_no_template(&bytes) {
        return Ok(content);
    }
    let name = redact(url);
    let text = String::from_utf8(bytes).context(|| format!("the template {name}"))?;
    template.render_text(probe.controller(), &name, text)
}

/// A `source` argument: one URL, or a list of which the first that exists counts. An item may be `{url: hash}`.
#[derive(Clone, Default)]
pub struct Sources {
    /// Each URL, with its own hash if it has one.
    pub candidates: Vec<(String, Option<String>)>,
    /// A URL that stands alone is used without asking whether it exists.
    is_list: bool,
}

impl FromArg for Sources {
    fn from_arg(value: Value) -> Result<Self, String> {
        let candidate = |item: &Value| match item.as_single_entry() {
            Some((url, hash)) => Ok((url.to_string(), hash.is_truthy().then(|| hash.to_string()))),
            None => String::from_arg(item.clone()).map(|url| (url, None)),
        };
        let items = if value.is_truthy() { value.as_items() } else { &[] };
        Ok(Self {
            candidates: items.iter().map(candidate).collect::<Result<_, _>>()?,
            is_list: value.as_list().is_some(),
        })
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The URL to use, and how to check it. With no `probe`, as while prefetching, it stops where it needs the host.
    pub fn choose(
        &self,
        controller: &Controller,
        probe: Option<&Probe>,
        verification: &Verification,
    ) -> Result<(String, Verification)> {
        let exists = |url: &str| match (Location::of(url)?, probe) {
            (Location::Controller, _) => Ok(controller.find(url)?.is_some()),
            (_, None) => Err(CallError::blocked("only the host can tell whether a source exists")),
            (Location::Host(path), Some(_)) => Ok(path.exists()),
            (Location::Web, Some(probe)) => http::exists(probe, url, verification.verify_ssl),
        };
        for (url, hash) in &self.candidates {
            if !self.is_list || exists(url)? {
                let source_hash = hash.clone().or_else(|| verification.source_hash.clone());
                return Ok((url.clone(), Verification { source_hash, ..verification.clone() }));
            }
        }
        let tried: Vec<_> = self.candidates.iter().map(|(url, _)| redact(url)).collect();
        fail!("none of the specified sources were found: {}", tried.join(", "))
    }
}

/// With a `template` argument, a function's paths are themselves templates.
pub fn rendered_path(host: &Host, path: String, template: Option<&Templating>) -> Result<String> {
    let Some(template) = template else { return Ok(path) };
    let rendered = template.render_text(host.controller(), "a path", path)?.read(host.controller())?;
    Ok(String::from_utf8_lossy(&rendered).into_owned())
}

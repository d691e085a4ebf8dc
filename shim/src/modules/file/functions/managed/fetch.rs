//! `file.get_managed`, and the content of a source for the functions beside it.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Context, ErrorKind, Kwargs, Result, fail};

use super::Ownership;
use crate::host::files::{self, Perms};
use crate::modules::file::states::wanted::mode_to_keep;
use crate::registry::module;
use crate::source::checksum::{Checksum, HashKind};
use crate::source::{self, Content, Location, Signing, Templating, Verification, cache};
use crate::{Host, Probe};

module!(Function "file" contends Nothing: get_managed);

/// One source of a file, with what is to be done to it.
pub struct Origin {
    pub url: String,
    pub verification: Verification,
    pub expected: Option<Checksum>,
    pub template: Option<Templating>,
}

impl Origin {
    pub fn new(
        probe: &Probe,
        destination: &Path,
        url: String,
        verification: Verification,
        template: Option<Templating>,
    ) -> Result<Self> {
        if let Location::Host(local) = Location::of(&url)?
            && template.is_some()
            && files::is_same(&local, destination)
        {
            fail!("the template {} is its own destination, and rendering would destroy it", local.display());
        }
        let expected = verification.expected(probe, &url, destination)?;
        Ok(Self { url, verification, expected, template })
    }

    /// Checked, and then rendered.
    fn content(&self, probe: &Probe) -> Result<Content> {
        if source::is_on_controller(&self.url) {
            return source::fetch(probe, &self.url, self.template.as_ref(), &self.verification);
        }
        let content = source::from_host(probe, &self.url, self.verification.verify_ssl)?;
        self.verification.check(probe, &content, &self.url, self.expected.as_ref())?;
        source::rendered(probe, &self.url, content, self.template.as_ref())
    }

    /// A file that has the expected hash is its own content, and needs no download.
    pub fn content_for(&self, probe: &Probe, destination: &Path) -> Result<Content> {
        match &self.expected {
            Some(hash) if self.template.is_none() && hash.is_of_file(destination)? => Content::of_file(destination),
            _ => self.content(probe),
        }
    }

    /// The path of a file that holds the content, and its hash.
    fn on_disk(&self, host: &Host) -> Result<(PathBuf, Checksum)> {
        let location = Location::of(&self.url)?;
        if matches!(location, Location::Web) && self.template.is_none() {
            let path = cache::download(host, &self.url, &self.verification)?;
            let actual = Checksum { kind: HashKind::Sha256, hex: HashKind::Sha256.of_file(&path)? };
            return Ok((path, self.expected.clone().unwrap_or(actual)));
        }

        let content = self.content(host)?;
        let actual = Checksum { kind: HashKind::Sha256, hex: content.hash(host.controller(), HashKind::Sha256)? };
        match location {
            // The janitor removes it when the shim ends.
            _ if self.template.is_some() => {
                Ok((content.to_scratch(host, None, "")?.keep().context(|| "cannot keep the rendered file")?, actual))
            }
            Location::Host(path) => Ok((path, self.expected.clone().unwrap_or(actual))),
            _ => Ok((PathBuf::new(), actual)),
        }
    }
}

/// For `keep_mode`: with the mode of the source. A download has none.
pub fn with_mode_of(probe: &Probe, perms: Perms, url: &str) -> Result<Perms> {
    if url.is_empty() || matches!(Location::of(url)?, Location::Web) {
        return Ok(perms);
    }
    let mode = mode_to_keep(&perms, &source::fetch(probe, url, None, &Verification::NONE)?);
    Ok(perms.with_mode(mode))
}

/// What a template sees beside `context` and `defaults`.
pub fn variables(name: &str, url: &str, ownership: &Ownership, Kwargs(mut extra): Kwargs) -> Dict {
    let Ownership { user, group, mode, attrs } = ownership;
    extra.extend(dict! {
        "name" => name,
        "source" => url,
        "user" => user.clone(),
        "group" => group.clone(),
        "mode" => mode.clone(),
        "attrs" => attrs.clone(),
    });
    extra
}

pub fn templating(
    engine: Option<Value>,
    defaults: Option<Value>,
    context: Option<Value>,
) -> Result<Option<Templating>> {
    let engine = engine.filter(Value::is_truthy).map(|engine| engine.to_string());
    let defaults: Option<Dict> = super::typed("defaults", &defaults)?;
    let context: Option<Dict> = super::typed("context", &context)?;
    Ok(Templating::new(engine.as_deref(), defaults.as_ref(), context.as_ref()))
}

/// Fetch a source and render it. Return the path of a copy, its hash, and why that failed or else empty text.
///
/// A `salt://` file that is no template gets no copy, as `file.manage_file` fetches it when it must.
#[function]
fn get_managed(
    host: &Host,
    name: String,
    template: Option<Value>,
    source: Option<String>,
    source_hash: Option<String>,
    source_hash_name: Option<String>,
    #[flatten] ownership: Ownership,
    saltenv: Option<String>,
    context: Option<Value>,
    defaults: Option<Value>,
    #[default(false)] skip_verify: bool,
    #[default(true)] verify_ssl: bool,
    #[default(false)] use_etag: bool,
    #[keyword]
    #[flatten]
    signing: Signing,
    extra: Kwargs,
) -> Result<Vec<Value>> {
    let host = &host.in_saltenv(saltenv.as_deref());
    let without_file = |comment: String| vec!["".into(), Dict::new().into(), comment.into()];
    let Some(url) = source.filter(|url| !url.is_empty()) else { return Ok(without_file(String::new())) };

    let verification = Verification { source_hash, source_hash_name, skip_verify, verify_ssl, use_etag, signing };
    let template = templating(template, defaults, context)?;
    let template = template.map(|template| template.over(variables(&name, &url, &ownership, extra)));
    let origin = Origin::new(host, &files::expand_home(&name), url, verification, template);
    match origin.and_then(|origin| origin.on_disk(host)) {
        Ok((path, hash)) => Ok(vec![path.into(), hash.to_dict().into(), "".into()]),
        Err(error) if matches!(error.kind, ErrorKind::Failed | ErrorKind::Blocked) => Ok(without_file(error.message)),
        Err(error) => Err(error),
    }
}

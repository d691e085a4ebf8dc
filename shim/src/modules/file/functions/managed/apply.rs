//! `file.manage_file`.

use std::path::Path;

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::{Kwargs, Result, Verdict};

use super::fetch::{Origin, with_mode_of};
use super::{Ownership, Selinux, run_mode, typed, with_outcome};
use crate::host::files::{self, AbsPath};
use crate::modules::file::states::cosmetics::Cosmetics;
use crate::modules::file::states::wanted::WantedFile;
use crate::modules::file::states::writing::Writing;
use crate::registry::module;
use crate::source::checksum::Checksum;
use crate::source::{self, Content, Signing, Verification};
use crate::text::encoding::Encoding;
use crate::{Host, Plan, Probe, plan};

module!(Function "file": manage_file);

/// What `file.get_managed` made of a source.
pub struct Fetched<'a> {
    pub copy: &'a str,
    pub url: &'a str,
    pub sum: Option<&'a Value>,
}

impl Fetched<'_> {
    /// `None` with neither a copy nor a source.
    pub fn content(&self, probe: &Probe, destination: &Path, verification: Verification) -> Result<Option<Content>> {
        let Some(url) = [self.copy, self.url].into_iter().find(|url| !url.is_empty()) else { return Ok(None) };
        let is_checked = !verification.skip_verify && !source::is_on_controller(self.url);
        let origin = match self.sum.and_then(|sum| sum.get("hsum")).filter(|_| is_checked) {
            Some(digits) => {
                let expected = Some(Checksum::parse(&digits.to_string())?);
                Origin { url: url.into(), verification, expected, template: None }
            }
            None => Origin::new(probe, destination, url.into(), verification, None)?,
        };
        origin.content_for(probe, destination).map(Some)
    }
}

/// Exactly as it is given: unlike the state's, it gets no newline at its end.
pub fn inline(contents: Value) -> Content {
    match contents {
        Value::Bytes(bytes) => Content::Bytes(bytes),
        text => Content::Bytes(text.to_string().into_bytes()),
    }
}

#[derive(Params)]
struct Request {
    name: AbsPath,
    sfn: Option<String>,
    ret: Option<Value>,
    source: Option<String>,
    source_sum: Option<Value>,
    #[flatten]
    ownership: Ownership,
    saltenv: Option<String>,
    backup: Option<String>,
    #[default(false)]
    makedirs: bool,
    _template: Option<Value>,
    #[default(true)]
    show_changes: bool,
    contents: Option<Value>,
    dir_mode: Option<Value>,
    #[default(true)]
    follow_symlinks: bool,
    #[default(false)]
    skip_verify: bool,
    #[default(false)]
    keep_mode: bool,
    encoding: Option<Encoding>,
    #[default("strict")]
    encoding_errors: String,
    #[flatten]
    selinux: Selinux,
    #[default(true)]
    verify_ssl: bool,
    #[default(false)]
    use_etag: bool,
    #[keyword]
    #[flatten]
    signing: Signing,
    #[flatten]
    cosmetics: Cosmetics,
    #[default(false)]
    new_file_diff: bool,
    test: Option<bool>,
    _others: Kwargs,
}

impl Request {
    fn content(&self, probe: &Probe, url: &str) -> Result<Option<Content>> {
        match (&self.contents, self.encoding) {
            (Some(Value::Str(text)), Some(encoding)) => {
                Ok(Some(Content::Bytes(encoding.encode(text, &self.encoding_errors)?)))
            }
            (Some(contents), _) => Ok(Some(inline(contents.clone()))),
            (None, _) => {
                let Self { skip_verify, verify_ssl, use_etag, .. } = *self;
                let signing = self.signing.clone();
                let verification = Verification { skip_verify, verify_ssl, use_etag, signing, ..Verification::NONE };
                let copy = self.sfn.as_deref().unwrap_or_default();
                Fetched { copy, url, sum: self.source_sum.as_ref() }.content(probe, &self.name.0, verification)
            }
        }
    }

    fn plan(&self, probe: &Probe) -> Result<Plan> {
        let url = self.source.as_deref().unwrap_or_default();
        let perms = self.ownership.perms()?;
        let mut writing = Writing::plain(self.follow_symlinks, self.new_file_diff, self.cosmetics.clone());
        writing.backup = self.backup.clone().unwrap_or_default();
        writing.show_changes = self.show_changes;
        let wanted = WantedFile {
            path: self.name.0.clone(),
            content: self.content(probe, url)?,
            has_source: !url.is_empty(),
            perms: if self.keep_mode { with_mode_of(probe, perms, url)? } else { perms },
            attrs: self.ownership.attrs()?,
            makedirs: self.makedirs,
            dir_mode: typed("dir_mode", &self.dir_mode)?,
            writing,
        };
        Ok(self.selinux.label().after(wanted.plan(probe)?, &self.name.0))
    }
}

/// Bring a file in line with `contents`, or with what `file.get_managed` returned. Return `ret` with the outcome.
///
/// In a dry run it changes nothing, and the result is None.
#[function]
fn manage_file(host: &Host, #[flatten] request: Request) -> Result<Dict> {
    let host = &host.in_saltenv(request.saltenv.as_deref());
    let mode = run_mode(host, request.test)?;
    let outcome = plan::settle(request.plan(host).unwrap_or_else(Plan::from), mode, host);

    let name = files::shown(&request.name.0);
    let mut ret = with_outcome(request.ret, name.clone(), &outcome);
    if outcome.verdict != Verdict::Succeeded || !outcome.changes.is_empty() {
        ret.insert("comment", outcome.comment);
    } else if ret.flag("changes") {
        ret.insert("comment", format!("File {name} updated"));
    } else if ret.flag("result") {
        ret.insert("comment", format!("File {name} is in the correct state"));
    }
    ret.extend(outcome.extra);
    Ok(ret)
}

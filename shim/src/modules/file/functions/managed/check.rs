//! The functions that say what `file.manage_file` would change.

use std::path::Path;

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::{ErrorKind, Kwargs, Mode, Outcome, Result, Verdict, fail};

use super::apply::{Fetched, inline};
use super::fetch::{Origin, templating, variables, with_mode_of};
use super::{Ownership, Selinux};
use crate::host::files::{self, AbsPath, Attributes, Perms};
use crate::modules::file::states::cosmetics::Cosmetics;
use crate::modules::file::states::wanted::WantedFile;
use crate::modules::file::states::writing::Writing;
use crate::registry::module;
use crate::source::{Content, Signing, Sources, Verification};
use crate::{Host, plan};

module!(Function "file": check_managed, check_managed_changes, check_file_meta);

/// The last arguments of each.
#[derive(Params)]
struct Comparison {
    /// Salt compares the content behind a link unless told otherwise, and `file.manage_file` writes there.
    follow_symlinks: Option<bool>,
    #[flatten]
    cosmetics: Cosmetics,
    #[default(false)]
    new_file_diff: bool,
}

impl Comparison {
    /// What a dry run of the state reports.
    fn forecast(
        &self,
        host: &Host,
        path: &Path,
        content: Option<Content>,
        perms: Perms,
        attrs: Option<Attributes>,
        selinux: &Selinux,
    ) -> Result<Outcome> {
        let writing = Writing::plain(self.follow_symlinks != Some(false), self.new_file_diff, self.cosmetics.clone());
        let has_source = content.is_some();
        let wanted = WantedFile {
            path: path.into(),
            content,
            has_source,
            perms,
            attrs,
            makedirs: true,
            dir_mode: None,
            writing,
        };
        let outcome = plan::settle(selinux.label().after(wanted.plan(host)?, path), Mode::Test, host);
        if outcome.verdict == Verdict::Failed {
            fail!("{}", outcome.comment);
        }
        Ok(outcome)
    }

    /// With an `ignore_*` argument, they come after whether any is more than cosmetic.
    fn changes(&self, outcome: Outcome) -> Value {
        if !self.cosmetics.is_on() {
            return outcome.changes.into();
        }
        let matters = !outcome.changes.is_empty() && !outcome.extra.flag("skip_req");
        vec![Value::from(matters), outcome.changes.into()].into()
    }
}

/// The first arguments of the two that fetch the source themselves.
#[derive(Params)]
struct Declared {
    name: AbsPath,
    source: Sources,
    source_hash: Option<String>,
    source_hash_name: Option<String>,
    #[flatten]
    ownership: Ownership,
    template: Option<Value>,
    context: Option<Value>,
    defaults: Option<Value>,
    saltenv: Option<String>,
    contents: Option<Value>,
    #[default(false)]
    skip_verify: bool,
}

#[derive(Params)]
struct Keywords {
    #[default(false)]
    use_etag: bool,
    #[flatten]
    signing: Signing,
    extra: Kwargs,
}

impl Declared {
    fn forecast(
        self,
        host: &Host,
        keep_mode: bool,
        verify_ssl: bool,
        comparison: &Comparison,
        selinux: &Selinux,
        Keywords { use_etag, signing, extra }: Keywords,
    ) -> Result<Outcome> {
        let Self { name: AbsPath(path), source_hash, source_hash_name, skip_verify, ownership, .. } = self;
        let host = &host.in_saltenv(self.saltenv.as_deref());
        let mut perms = ownership.perms()?;
        let mut content = self.contents.map(inline);
        if content.is_none() && !self.source.is_empty() {
            let given = Verification { source_hash, source_hash_name, skip_verify, verify_ssl, use_etag, signing };
            let (url, verification) = self.source.choose(host.controller(), Some(host), &given)?;
            let template = templating(self.template, self.defaults, self.context)?;
            let template =
                template.map(|template| template.over(variables(&files::shown(&path), &url, &ownership, extra)));
            let origin = Origin::new(host, &path, url, verification, template)?;
            content = Some(origin.content_for(host, &path)?);
            if keep_mode {
                perms = with_mode_of(host, perms, &origin.url)?;
            }
        }
        comparison.forecast(host, &path, content, perms, ownership.attrs()?, selinux)
    }
}

/// Salt gives False and a comment for a source that it cannot use.
fn or_refusal(value: Result<Value>) -> Result<Value> {
    match value {
        Err(error) if matches!(error.kind, ErrorKind::Failed | ErrorKind::Blocked) => {
            Ok(vec![Value::from(false), error.message.into()].into())
        }
        other => other,
    }
}

/// Return a state's result and comment for a file: True if it is in line, None if not, and False if its source fails.
#[function]
fn check_managed(
    host: &Host,
    #[flatten] declared: Declared,
    #[flatten] selinux: Selinux,
    #[flatten] comparison: Comparison,
    #[keyword]
    #[default(true)]
    verify_ssl: bool,
    #[flatten] keywords: Keywords,
) -> Result<Value> {
    let name = files::shown(&declared.name.0);
    let outcome = declared.forecast(host, false, verify_ssl, &comparison, &selinux, keywords);
    or_refusal(outcome.map(|outcome| result_and_comment(&name, &outcome.changes).into()))
}

fn result_and_comment(name: &str, changes: &Dict) -> Vec<Value> {
    if changes.is_empty() {
        return vec![true.into(), format!("The file {name} is in the correct state").into()];
    }
    let lines: String = changes.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    vec![Value::None, format!("The following values are set to be changed:\n{lines}").into()]
}

/// Return the changes that would bring a file in line, or False and a comment if its source fails.
#[function]
fn check_managed_changes(
    host: &Host,
    #[flatten] declared: Declared,
    #[default(false)] keep_mode: bool,
    #[flatten] selinux: Selinux,
    #[default(true)] verify_ssl: bool,
    #[flatten] comparison: Comparison,
    #[keyword]
    #[flatten]
    keywords: Keywords,
) -> Result<Value> {
    let outcome = declared.forecast(host, keep_mode, verify_ssl, &comparison, &selinux, keywords);
    or_refusal(outcome.map(|outcome| comparison.changes(outcome)))
}

/// Return the changes that would bring a file in line with `contents`, or with what `file.get_managed` returned.
#[function]
fn check_file_meta(
    host: &Host,
    name: AbsPath,
    sfn: Option<String>,
    source: Option<String>,
    source_sum: Option<Value>,
    #[flatten] ownership: Ownership,
    saltenv: Option<String>,
    contents: Option<Value>,
    #[flatten] selinux: Selinux,
    #[default(true)] verify_ssl: bool,
    #[flatten] comparison: Comparison,
) -> Result<Value> {
    let host = &host.in_saltenv(saltenv.as_deref());
    let content = match contents {
        Some(contents) => Some(inline(contents)),
        None => {
            let sum = source_sum.as_ref().filter(|sum| sum.is_truthy());
            let fetched = Fetched { copy: &sfn.unwrap_or_default(), url: &source.unwrap_or_default(), sum };
            let verification = Verification { skip_verify: sum.is_none(), verify_ssl, ..Verification::NONE };
            fetched.content(host, &name.0, verification)?
        }
    };
    let outcome = comparison.forecast(host, &name.0, content, ownership.perms()?, ownership.attrs()?, &selinux)?;
    Ok(comparison.changes(outcome))
}

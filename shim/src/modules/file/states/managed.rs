//! `file.managed`.

use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{ErrorKind, Kwargs, Result, fail};

use super::Owner;
use super::accumulated::Accumulators;
use super::contents::Contents;
use super::wanted::{ModeChoice, WantedFile, mode_to_keep};
use super::writing::Writing;
use crate::host::files::{self, AbsPath, Attributes, Mode};
use crate::modules::selinux::label::Label;
use crate::plan::shapes::{bind, blocked_if, warn_of_unused};
use crate::registry::module;
use crate::source::TemplateArgs;
use crate::source::{self, Content, Location, Sources, Templating, Verification, cache};
use crate::{Controller, Plan, Probe};

module!(State "file" contends FilesToReplace, undoable: managed);

#[derive(Params)]
struct Managed {
    name: AbsPath,
    source: Sources,
    #[flatten]
    verification: Verification,
    #[default(true)]
    keep_source: bool,
    #[flatten]
    contents: Contents,
    #[flatten]
    owner: Owner,
    mode: Option<ModeChoice>,
    attrs: Option<Attributes>,
    #[flatten]
    template: TemplateArgs,
    #[default(false)]
    makedirs: bool,
    dir_mode: Option<Mode>,
    #[default(true)]
    replace: bool,
    #[default(true)]
    create: bool,
    #[flatten]
    writing: Writing,
    #[default(())]
    selinux: Label,
    extra: Kwargs,
}

/// What a state's source or contents came to.
#[derive(Default)]
struct Fetched {
    /// With none, the file keeps its content.
    content: Option<Content>,
    /// That of the source, under `mode: keep`.
    mode: Option<Mode>,
    /// Why the content may not be used.
    mismatch: Option<String>,
    /// A download that the cache is to keep.
    fresh: Option<cache::Fresh>,
}

/// Make sure that a file has the given content, owner and mode.
///
/// The content comes from `source` (a `salt://` URL, a path on the host, an HTTP or FTP URL, or a list of which the
/// first that exists counts), `contents`, `contents_pillar` or `contents_grains`. With none of them, a missing file
/// is made empty. A template also sees any other argument as a variable.
///
/// With `use_etag`, a download is kept and fetched again only when it changes. `signature` and `source_hash_sig` name a
/// GPG signature of the source and of its list of hashes, or are True for an inline one.
///
/// `selinux` is a mapping with any of `seuser`, `serole`, `setype` and `serange`.
#[state(
    prefetch = prefetch,
    ignores(win_owner, win_perms, win_deny_perms, win_inheritance, win_perms_reset)
)]
fn managed(probe: &Probe, #[flatten] args: Managed) -> Result<Plan> {
    args.validate()?;
    let path = &args.name.0;
    let exists = path.exists();
    if !args.create && !path.is_file() {
        return Ok(Plan::settled(format!("File {} is not present and is not set for creation", path.display())));
    }

    // Inline contents are resolved even where they are not used, so a mistake in them always fails the state.
    let inline = args.inline(probe.controller())?;
    let fetched = if exists && !args.replace {
        Fetched::default()
    } else if args.source.is_empty() {
        Fetched { content: inline, ..Fetched::default() }
    } else {
        args.fetch(probe)?
    };

    let wanted = WantedFile {
        path: path.clone(),
        content: fetched.content,
        has_source: !args.source.is_empty(),
        perms: args.owner.perms(args.mode.and_then(ModeChoice::fixed).or(fetched.mode)),
        attrs: args.attrs,
        makedirs: args.makedirs,
        dir_mode: args.dir_mode,
        writing: args.writing,
    };
    let plan = blocked_if(args.selinux.after(wanted.plan(probe)?, path), fetched.mismatch);
    let plan = cache::keeping(plan, fetched.fresh);
    Ok(if args.template.is_on() { plan } else { warn_of_unused(plan, &args.extra.0, &managed::DEFINITION.signature) })
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Managed = bind(declared, &managed::DEFINITION.signature)?;
    if args.source.is_empty() {
        args.inline(controller)?;
        return Ok(());
    }
    let (url, _) = args.source.choose(controller, None, &args.verification)?;
    if source::is_on_controller(&url) {
        args.fetch_from_controller(controller, &url, args.templating(&url).as_ref())?;
    }
    Ok(())
}

/// What a template sees beside the user's own variables.
pub fn template_variables(path: &Path, url: &str, owner: &Owner, mode: Option<ModeChoice>, extra: &Dict) -> Dict {
    let mut variables = extra.clone();
    variables.extend(dict! {
        "name" => path,
        "source" => url,
        "user" => owner.user().map(|user| user.0),
        "group" => owner.group.as_ref().map(|group| &group.0),
        "mode" => mode.and_then(ModeChoice::fixed),
        "attrs" => Value::None,
    });
    variables
}

impl Managed {
    fn validate(&self) -> Result<()> {
        const INLINE: &str = "'contents', 'contents_pillar', or 'contents_grains'";
        if self.source.is_empty() && self.verification.signing.covers_source() {
            fail!("'signature' needs a 'source'");
        }

        let inline_count = self.contents.count();
        if inline_count > 0 && !self.source.is_empty() {
            fail!("'source' cannot be used in combination with {INLINE}");
        }
        if inline_count > 0 && self.mode == Some(ModeChoice::Keep) {
            fail!("'mode: keep' cannot be used in combination with {INLINE}");
        }
        if inline_count > 1 {
            fail!("Only one of {INLINE} is permitted");
        }
        Ok(())
    }

    fn inline(&self, controller: &Controller) -> Result<Option<Content>> {
        let name = format!("the contents of {}", self.name.0.display());
        self.contents.resolve(controller, &name, self.template.templating().as_ref())
    }

    fn templating(&self, url: &str) -> Option<Templating> {
        let mut variables = template_variables(&self.name.0, url, &self.owner, self.mode, &self.extra.0);
        variables.insert("attrs", self.attrs.map(|attrs| attrs.to_string()));
        Some(self.template.templating()?.over(variables))
    }

    fn fetch_from_controller(
        &self,
        controller: &Controller,
        url: &str,
        template: Option<&Templating>,
    ) -> Result<Fetched> {
        let content = Some(source::from_controller(controller, url, template)?);
        let keeps_mode = self.mode == Some(ModeChoice::Keep);
        let mode = if keeps_mode { source::from_controller(controller, url, None)?.mode() } else { None };
        Ok(Fetched { content, mode, ..Fetched::default() })
    }

    /// As [`Self::templating`], with what `file.accumulated` states have gathered for the file.
    fn templating_with_accumulators(&self, probe: &Probe, url: &str) -> Option<Templating> {
        let gathered = probe.memo::<Accumulators>().by_name(&self.name.0);
        let mut template = self.templating(url)?;
        if let Some(gathered) = gathered {
            template.variables.insert("accumulator", gathered);
        }
        Some(template)
    }

    /// Chooses a source, fetches it, verifies it and renders it, in that order.
    fn fetch(&self, probe: &Probe) -> Result<Fetched> {
        let path = &self.name.0;
        let controller = probe.controller();
        let (url, verification) = self.source.choose(controller, Some(probe), &self.verification)?;
        let template = self.templating_with_accumulators(probe, &url);
        let location = Location::of(&url)?;
        let expected = verification.expected(probe, &url, path)?;
        let is_signed = verification.signing.covers_source();

        match &location {
            Location::Controller if !is_signed => {
                return self.fetch_from_controller(controller, &url, template.as_ref());
            }
            Location::Host(local) if template.is_some() && self.would_replace(local) => {
                fail!("the template {} is its own destination, and rendering would destroy it", local.display())
            }
            Location::Web if template.is_none() => {
                // A file that has the expected hash needs no download.
                if let Some(hash) = &expected
                    && hash.is_of_file(path)?
                {
                    return Ok(Fetched::default());
                }
            }
            _ => {}
        }

        let (content, fresh) = match location {
            Location::Controller => (source::from_controller(controller, &url, None)?, None),
            _ => cache::revalidated(probe, &url, &verification)?,
        };
        let mode = if matches!(location, Location::Web) { None } else { self.kept_mode(&content) };

        // A signature vouches for a change, so a converged host needs no gpg.
        let is_in_place = is_signed
            && template.is_none()
            && expected.is_none()
            && path.is_file()
            && content.is_in(controller, path)?;
        // What fails its check is never rendered: a template can run commands.
        if !is_in_place && let Err(refusal) = verification.check(probe, &content, &url, expected.as_ref()) {
            if refusal.kind != ErrorKind::Blocked {
                return Err(refusal);
            }
            return Ok(Fetched { content: Some(content), mode, mismatch: Some(refusal.message), fresh: None });
        }

        let content = match location {
            Location::Controller => source::from_controller(controller, &url, template.as_ref())?,
            _ => source::rendered(probe, &url, content, template.as_ref())?,
        };
        let fresh = if self.keep_source { fresh } else { None };
        Ok(Fetched { content: Some(content), mode, mismatch: None, fresh })
    }

    /// Whether writing the file would overwrite `local`, a source on the host.
    fn would_replace(&self, local: &Path) -> bool {
        let path = &self.name.0;
        let replaces_link = path.is_symlink() && !self.writing.follow_symlinks;
        files::holds(path, local) || (!replaces_link && files::is_same(path, local))
    }

    /// What `mode: keep` takes from a source.
    fn kept_mode(&self, content: &Content) -> Option<Mode> {
        if self.mode != Some(ModeChoice::Keep) {
            return None;
        }
        mode_to_keep(&self.owner.perms(None), content)
    }
}

//! `file.managed`.

use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Kwargs, Result, fail};

use super::accumulated::Accumulators;
use super::contents::Contents;
use super::wanted::{ModeChoice, WantedFile, Writing};
use super::{Owner, TemplateArgs};
use crate::host::files::{self, AbsPath, Attributes, Mode};
use crate::registry::module;
use crate::source::{self, Content, Location, Sources, Templating, Verification};
use crate::states::files::plans::{bind, blocked_if, warn_of_unused};
use crate::{Controller, Plan, Probe};

module!(State "file" contends Nothing: managed);

#[derive(Params)]
struct Managed {
    name: AbsPath,
    source: Sources,
    #[flatten]
    verification: Verification,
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
    extra: Kwargs,
}

#[derive(Default)]
struct Fetched {
    content: Option<Content>,
    mode: Option<Mode>,
    /// Why the content may not be used.
    mismatch: Option<String>,
}

/// Make sure that a file has the given content, owner and mode.
///
/// The content comes from `source` (a `salt://` URL, a path on the host, an HTTP or FTP URL, or a list of which the
/// first that exists counts), `contents`, `contents_pillar` or `contents_grains`. With none of them, a missing file
/// is made empty. A template also sees any other argument as a variable.
#[state(
    foresee = foresee,
    lacks(selinux, signature, source_hash_sig, signed_by_any, signed_by_all),
    ignores(keep_source, keyring, gnupghome, sig_backend, win_owner, win_perms, win_deny_perms, win_inheritance,
        win_perms_reset)
)]
fn managed(probe: &Probe, #[flatten] args: Managed) -> Result<Plan> {
    args.validate()?;
    let (path, is_there) = (&args.name.0, args.name.0.exists());
    if !args.create && !path.is_file() {
        return Ok(Plan::settled(format!("File {} is not present and is not set for creation", path.display())));
    }
    let inline = args.inline(probe.controller())?;
    let fetched = match () {
        () if is_there && !args.replace => Fetched::default(),
        () if args.source.is_empty() => Fetched { content: inline, ..Fetched::default() },
        () => args.fetch(probe)?,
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
    let plan = blocked_if(wanted.plan(probe)?, fetched.mismatch);
    Ok(if args.template.is_on() { plan } else { warn_of_unused(plan, &args.extra.0, &managed::DEFINITION.signature) })
}

fn foresee(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Managed = bind(declared, &managed::DEFINITION.signature)?;
    if args.source.is_empty() {
        return args.inline(controller).map(drop);
    }
    let (url, _) = args.source.choose(controller, None, &args.verification)?;
    if source::is_on_controller(&url) {
        args.offered(controller, &url, args.templating(&url).as_ref())?;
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
        match self.contents.count() {
            0 => Ok(()),
            _ if !self.source.is_empty() => fail!("'source' cannot be used in combination with {INLINE}"),
            _ if self.mode == Some(ModeChoice::Keep) => {
                fail!("'mode: keep' cannot be used in combination with {INLINE}")
            }
            1 => Ok(()),
            _ => fail!("Only one of {INLINE} is permitted"),
        }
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

    fn offered(&self, controller: &Controller, url: &str, template: Option<&Templating>) -> Result<Fetched> {
        let content = Some(source::from_controller(controller, url, template)?);
        let keeps_mode = self.mode == Some(ModeChoice::Keep);
        let mode = if keeps_mode { source::from_controller(controller, url, None)?.mode() } else { None };
        Ok(Fetched { content, mode, mismatch: None })
    }

    fn fetch(&self, probe: &Probe) -> Result<Fetched> {
        let (path, controller) = (&self.name.0, probe.controller());
        let (url, verification) = self.source.choose(controller, Some(probe), &self.verification)?;
        let mut template = self.templating(&url);
        if let (Some(template), Some(gathered)) = (&mut template, probe.memo::<Accumulators>().by_name(path)) {
            template.variables.insert("accumulator", gathered);
        }
        let is_download = match Location::of(&url)? {
            Location::Controller => return self.offered(controller, &url, template.as_ref()),
            location => matches!(location, Location::Web),
        };
        let expected = verification.expected(probe, &url, path)?;
        if let Some(expected) = expected.as_ref().filter(|_| is_download && template.is_none())
            && files::stat(path)?.is_some_and(|found| found.is_file())
            && expected.kind.of_file(path)? == expected.hex
        {
            return Ok(Fetched::default());
        }
        let content = source::from_host(probe, &url, verification.verify_ssl)?;
        let mode = content.mode().filter(|_| self.mode == Some(ModeChoice::Keep) && !is_download);
        // What fails its check is never rendered: a template can run commands.
        Ok(match expected.map(|expected| expected.check(probe, &content, &url)) {
            Some(Err(mismatch)) => Fetched { content: Some(content), mode, mismatch: Some(mismatch.message) },
            _ => Fetched {
                content: Some(source::rendered(probe, &url, content, template.as_ref())?),
                mode,
                mismatch: None,
            },
        })
    }
}

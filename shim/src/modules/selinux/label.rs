//! The label of one file, as the file states and functions set it.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_wire::{Context, FromArg, Result};

use super::fcontexts::{Spec, Wanted};
use super::mode;
use crate::host::files::{self, Extent};
use crate::host::process::Command;
use crate::{Host, Plan, Report, text};

/// Each part's key in the argument `selinux`, its title in a report, and its option of `chcon`.
const PARTS: [(&str, &str, &str); 4] =
    [("seuser", "User", "-u"), ("serole", "Role", "-r"), ("setype", "Type", "-t"), ("serange", "Range", "-l")];

/// The user, role, type and range that are wanted.
#[derive(Clone, Default)]
pub struct Label(pub [Option<String>; 4]);

impl FromArg for Label {
    fn from_arg(value: Value) -> Result<Self, String> {
        let is_known = |key: &Value| PARTS.iter().any(|part| key == part.0);
        match value {
            Value::Dict(given) if given.keys().all(is_known) => {
                Ok(Self(PARTS.map(|(key, ..)| given.get(key).filter(|part| part.is_truthy()).map(Value::to_string))))
            }
            off if !off.is_truthy() => Ok(Self::default()),
            _ => Err("a mapping with any of seuser, serole, setype and serange".into()),
        }
    }
}

pub fn of(path: &Path) -> Option<String> {
    let mut label = [0; 4096];
    let length = rustix::fs::getxattr(path, "security.selinux", &mut label[..]).ok()?;
    Some(String::from_utf8_lossy(&label[..length]).trim_end_matches('\0').into())
}

/// The expression that matches a path. As in Salt, a dot stays as it is, so that both find the same rule.
fn pattern_for(path: &Path) -> String {
    let escaped = |byte: u8| match char::from(byte) {
        plain if plain.is_ascii_alphanumeric() || "/._-@:,=%~".contains(plain) => plain.to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    text::encode(&files::name_to_text(path)).into_iter().map(escaped).collect()
}

impl Label {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// Salt's report of how the file's label differs.
    fn difference(&self, path: &Path) -> Option<Dict> {
        let present = of(path).unwrap_or_default();
        let mut found = present.splitn(4, ':');
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for ((_, title, _), wanted) in PARTS.iter().zip(&self.0) {
            let found = found.next().unwrap_or_default();
            if let Some(wanted) = wanted.as_ref().filter(|wanted| *wanted != found) {
                old.push(format!("{title}: {found}"));
                new.push(format!("{title}: {wanted}"));
            }
        }
        (!new.is_empty()).then(|| dict! { "Old" => old.join(" "), "New" => new.join(" ") })
    }

    /// With `persist`, a rule of the policy keeps it through a relabelling.
    pub fn set(&self, host: &Host, path: &Path, persist: bool) -> Result<()> {
        let path = files::follow(path)?;
        if persist {
            let [sel_user, _, sel_type, sel_level] = self.0.clone();
            let sel_type = sel_type.or_else(|| Some(of(&path)?.split(':').nth(2)?.into()));
            let wanted = Wanted { sel_type, sel_user, sel_level };
            let real = path.canonicalize().context(|| format!("cannot label {}", path.display()))?;
            let spec = Spec::new(&pattern_for(&real), "a")?;
            if spec.find(&wanted)?.is_none() {
                spec.set(host, Some(&wanted))?.checked()?;
            }
        }
        host.keep(&path, Extent::Access)?;
        let options = PARTS.iter().zip(&self.0).filter_map(|(part, wanted)| Some([part.2, wanted.as_deref()?]));
        let chcon = Command::new("chcon").args(options.flatten()).args(["--no-dereference", "--"]).arg(path);
        host.run(&chcon.without_runas())?.checked().map(drop)
    }

    /// Adds the labelling of a file to the plan for the rest of it.
    pub fn after(&self, mut plan: Plan, path: &Path) -> Plan {
        if self.is_empty() {
            return plan;
        }
        if mode::current() == mode::DISABLED {
            return plan.blocked(format!("SELinux is disabled, so {} cannot get a label", path.display()));
        }
        let mut forecast = Report::default();
        match self.difference(path).filter(|_| path.exists()) {
            Some(change) => {
                plan = plan.cosmetic(false);
                forecast.change("selinux", change);
                forecast.say(format!("File {} selinux context to be updated", path.display()));
            }
            None if plan.is_settled() => return plan,
            // A file that is written gets the policy's label, which may be another.
            None => {}
        }
        let (label, path) = (self.clone(), PathBuf::from(path));
        plan.then(forecast, move |host, report| {
            if let Some(change) = label.difference(&path) {
                label.set(host, &path, true)?;
                report.change("selinux", change);
                report.say(format!("The label of {} is set", path.display()));
            }
            Ok(())
        })
    }
}

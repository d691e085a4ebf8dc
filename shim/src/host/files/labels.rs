//! SELinux labels.

use std::path::Path;

use brine_wire::Level;

use crate::Host;
use crate::host::process::Command;

pub(super) fn is_enabled() -> bool {
    Path::new("/sys/fs/selinux/enforce").exists()
}

impl Host {
    /// Gives each path the label that the policy wants for it, on a host that has `restorecon`.
    ///
    /// The files are in place by then, so a failure is logged and does not undo the work.
    pub fn restore_labels(&self, paths: &[&Path]) {
        if self.which("restorecon").is_none() {
            return;
        }
        let absolute = paths.iter().filter_map(|path| std::path::absolute(path).ok());
        let command = Command::new("restorecon").args(absolute).without_runas();
        if let Err(error) = self.inspect(&command).and_then(|output| output.checked()) {
            self.log(Level::Warning, format!("cannot restore SELinux labels: {error}"));
        }
    }
}

impl Command {
    /// A state's `runas` is for the user's commands, and not for brine's own helpers.
    pub(crate) fn without_runas(self) -> Self {
        self.user(crate::host::accounts::current_user().map(|user| user.name))
    }
}

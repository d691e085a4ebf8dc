//! Runs a script from any source, out of a private temporary file.

use std::path::{Path, PathBuf};

use brine_data::Value;
use brine_wire::{Context, Result};
use tempfile::TempPath;

use super::shell::{self, Ran, Settings};
use crate::host::files::is_noexec;
use crate::host::process::Command;
use crate::host::{Host, Probe, accounts};
use crate::source::Content;

pub struct Script {
    pub content: Content,
    /// Its name decides the temporary file's extension, which some interpreters want.
    pub url: String,
    /// A list of words, or text that is split into words.
    pub args: Value,
}

impl Script {
    pub fn run(&self, host: &Host, settings: &Settings) -> Result<Ran> {
        self.with_file(host, settings, |command, settings| settings.run_command(host, command))
    }

    /// For a script that the user wrote for dry runs.
    pub fn inspect(&self, probe: &Probe, settings: &Settings) -> Result<Ran> {
        self.with_file(probe, settings, |command, settings| Ok(settings.judge(probe.inspect(command)?)))
    }

    /// The extension of the URL's path, with its dot.
    fn suffix(&self) -> String {
        let path = self.url.split('?').next().unwrap_or_default();
        Path::new(path).extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default()
    }

    /// Writes the script to a file, and gives `run` the command and the settings that start it.
    fn with_file(
        &self,
        probe: &Probe,
        settings: &Settings,
        run: impl FnOnce(&Command, &Settings) -> Result<Ran>,
    ) -> Result<Ran> {
        let folder = script_folder(probe, settings);
        let mut path = self.content.to_scratch(probe, folder.as_deref(), &self.suffix())?;
        if settings.bg {
            path = outliving_the_shim(path)?;
        }
        probe.set_scratch_mode(&path, 0o500)?;
        probe.hand_over(&path, settings.runas.as_deref())?;

        let args = match &self.args {
            Value::Str(words) => shell::split(words)?,
            other => other.as_items().iter().map(Value::to_string).collect(),
        };
        // The shell only starts it, which lets it lack a `#!` line. No word is expanded.
        let line = shell_words::join([path.to_string_lossy().into_owned()].into_iter().chain(args));
        let start = |line: String, settings: &Settings| {
            run(&Command { gets_salt_call: true, ..settings.command(probe, &line.into())? }, settings)
        };
        let mut settings = settings.clone();
        if !settings.bg {
            settings.python_shell.get_or_insert(true);
            return start(line, &settings);
        }

        // A script in the background has yet to be read, so its own shell removes it.
        settings.python_shell = Some(true);
        let line = format!("{line}; rm -f {}", shell_words::quote(&path.to_string_lossy()));
        let started = start(line, &settings);
        path.disable_cleanup(started.is_ok());
        started
    }
}

/// Where the script's file goes. `None` is the usual folder for temporary files.
fn script_folder(probe: &Probe, settings: &Settings) -> Option<PathBuf> {
    let user = settings.runas.as_deref().or(probe.runas()).and_then(accounts::user);
    if let Some(cwd) = &settings.cwd
        && cwd.is_dir()
    {
        return Some(cwd.clone());
    }
    // `/tmp` may not let programs run. The shim's own folder does, but only its own user can enter it.
    if user.is_none() && is_noexec(&std::env::temp_dir()) {
        return std::env::current_exe().ok()?.parent().map(Path::to_path_buf);
    }
    None
}

/// Gives a scratch file another name, since its first is removed when the shim ends.
fn outliving_the_shim(scratch: TempPath) -> Result<TempPath> {
    let path = scratch.with_file_name(format!("bg-{}", scratch.file_name().unwrap_or_default().display()));
    scratch.persist_noclobber(&path).context(|| format!("cannot make {}", path.display()))?;
    TempPath::try_from_path(&path).context(|| path.display())
}

//! The user's own commands, with the settings that Salt's `cmd` module takes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use brine_data::{Dict, Value, dict, words};
use brine_macros::Params;
use brine_wire::{CallError, Context, FromArg, Result, fail};

use super::salt_lookup;
use crate::host::process::{Command, Output};
use crate::host::umask::Umask;
use crate::host::{Host, Probe, Shown, accounts};

/// How long a user's login scripts may take to give their environment.
const LOGIN_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Params)]
pub struct Settings {
    pub cwd: Option<PathBuf>,
    pub stdin: Option<String>,
    pub runas: Option<String>,
    group: Option<String>,
    shell: Option<String>,
    pub python_shell: Option<bool>,
    env: Option<Variables>,
    #[keyword]
    #[default(false)]
    clean_env: bool,
    prepend_path: Option<String>,
    umask: Option<Umask>,
    pub root: Option<PathBuf>,
    timeout: Option<f64>,
    #[default(true)]
    reset_system_locale: bool,
    #[default(false)]
    pub bg: bool,
    pub redirect_stderr: Option<bool>,
    #[default(true)]
    rstrip: bool,
    #[default(false)]
    hide_output: bool,
    #[default(false)]
    stdin_raw_newlines: bool,
    success_retcodes: Option<Value>,
    success_stdout: Option<Value>,
    success_stderr: Option<Value>,
    output_loglevel: Option<Value>,
    use_vt: Option<Value>,
}

/// A mapping, or a list of mappings.
#[derive(Clone)]
struct Variables(BTreeMap<String, String>);

impl FromArg for Variables {
    fn from_arg(value: Value) -> Result<Self, String> {
        let value = if value.is_truthy() { value } else { Value::None };
        let all = Vec::<Dict>::from_arg(value).map_err(|_| "a mapping of variables, or a list of such mappings")?;
        let text = |value: Value| if value.is_none() { String::new() } else { value.to_string() };
        Ok(Self(all.into_iter().flatten().map(|(name, value)| (name.to_string(), text(value))).collect()))
    }
}

/// A command's result, once the settings have judged and trimmed it.
pub struct Ran {
    pub pid: u32,
    /// `None` for a command left running in the background.
    pub retcode: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub timed_out: bool,
}

impl Ran {
    pub fn to_dict(&self) -> Dict {
        dict! { "pid" => self.pid, "retcode" => self.retcode, "stdout" => &self.stdout, "stderr" => &self.stderr }
    }

    pub fn status(&self) -> i32 {
        self.retcode.unwrap_or_default()
    }
}

impl Settings {
    /// `line` is text, or a list of words that no shell reads.
    pub fn command(&self, probe: &Probe, line: &Value) -> Result<Command> {
        let shell = self.shell.clone().or_else(|| probe.variables().remove("SHELL").filter(|shell| is_shell(shell)));
        let shell = shell.unwrap_or_else(|| "/bin/sh".into());
        let words = self.words(probe, line, &shell)?;
        let (program, args) = words.split_first().context(|| "the command is empty")?;

        let user = self.runas.as_deref().filter(|user| !user.is_empty()).or(probe.runas());
        let env = self.environment(probe, user, &shell);
        let timeout = self.timeout.filter(|seconds| *seconds > 0.0).map(Duration::try_from_secs_f64);
        Ok(Command {
            cwd: self.folder(user.is_some())?,
            env,
            clean_env: self.clean_env,
            keep_locale: !self.reset_system_locale,
            stdin: self.input().map(Into::into),
            user: user.map(String::from),
            group: self.group.clone(),
            umask: self.umask.map(|umask| umask.0),
            chroot: self.root.clone(),
            timeout: timeout.transpose().context(|| "the timeout")?,
            merge_output: self.redirect_stderr == Some(true),
            gets_salt_call: self.gets_salt_call(line),
            shown: self.shown(),
            ..Command::new(program).args(args)
        })
    }

    fn shown(&self) -> Shown {
        let is_quiet = self.output_loglevel.as_ref().is_some_and(|level| level.to_string().to_lowercase() == "quiet");
        if self.hide_output || is_quiet {
            Shown::Never
        } else if self.use_vt.as_ref().is_some_and(Value::is_truthy) {
            Shown::Always
        } else {
            Shown::IfLive
        }
    }

    /// A PATH or an environment that the user has spelt out stays as it is, unless the line needs `salt-call`.
    fn gets_salt_call(&self, line: &Value) -> bool {
        if salt_lookup::is_named_in(line) {
            return !salt_lookup::branches_on_it(line);
        }
        !self.clean_env && !self.env.as_ref().is_some_and(|Variables(given)| given.contains_key("PATH"))
    }

    /// As in Salt, text gets a shell by default, except in a function that a state or a custom module calls.
    fn words(&self, probe: &Probe, line: &Value, shell: &str) -> Result<Vec<String>> {
        let through_shell = |line: String| vec![shell.into(), "-c".into(), line];
        match line {
            Value::List(words) => {
                let words: Vec<_> = words.iter().map(Value::to_string).collect();
                Ok(if self.python_shell == Some(true) { through_shell(words.join(" ")) } else { words })
            }
            // YAML makes a boolean of the commands `true` and `false`.
            Value::Bool(flag) => Ok(vec![flag.to_string()]),
            text => {
                if self.python_shell.unwrap_or(probe.is_called_directly()) {
                    Ok(through_shell(text.to_string()))
                } else {
                    split(&text.to_string())
                }
            }
        }
    }

    /// The variables that the command gets beside the inherited ones: the user's login, then `env`, then `prepend_path`.
    fn environment(&self, probe: &Probe, user: Option<&str>, shell: &str) -> BTreeMap<String, String> {
        let mut env = user.map(|user| login_environment(probe, user, shell)).unwrap_or_default();
        if let Some(Variables(given)) = &self.env {
            env.extend(given.clone());
        }
        if let Some(first) = &self.prepend_path {
            let rest = env.remove("PATH").or_else(|| probe.variables().remove("PATH")).unwrap_or_default();
            env.insert("PATH".into(), format!("{first}:{rest}"));
        }
        env
    }

    /// As in Salt, a backslash and an `n` in `stdin` stand for a newline.
    fn input(&self) -> Option<String> {
        let text = self.stdin.as_ref()?;
        Some(if self.stdin_raw_newlines { text.clone() } else { text.replace("\\n", "\n") })
    }

    /// The user's home unless one is given.
    fn folder(&self, as_other_user: bool) -> Result<Option<PathBuf>> {
        match self.cwd.as_ref().filter(|cwd| !cwd.as_os_str().is_empty()) {
            Some(cwd) if cwd.is_relative() => fail!("the cwd '{}' must be an absolute path", cwd.display()),
            Some(cwd) => Ok(Some(cwd.clone())),
            None if as_other_user || self.root.is_some() => Ok(None),
            None => {
                let home = std::env::var_os("HOME").map(PathBuf::from).filter(|home| home.is_dir());
                Ok(Some(home.unwrap_or("/".into())))
            }
        }
    }

    pub fn run(&self, host: &Host, line: &Value) -> Result<Ran> {
        self.run_command(host, &self.command(host, line)?)
    }

    pub fn run_command(&self, host: &Host, command: &Command) -> Result<Ran> {
        if self.bg {
            let pid = host.start_detached(command)?;
            return Ok(Ran { pid, retcode: None, stdout: String::new(), stderr: String::new(), timed_out: false });
        }
        Ok(self.judge(host.run(command)?))
    }

    /// Applies the `success_*` settings, which see the output even where `hide_output` then removes it.
    pub fn judge(&self, output: Output) -> Ran {
        let text = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(bytes);
            if self.rstrip { text.trim_end().into() } else { text.into_owned() }
        };
        let mut stdout: String = text(&output.stdout);
        let mut stderr: String = text(&output.stderr);
        let is_accepted = items(&self.success_retcodes).contains(&output.status.to_string())
            || items(&self.success_stdout).iter().any(|wanted| stdout.contains(wanted))
            || items(&self.success_stderr).iter().any(|wanted| stderr.contains(wanted));

        if self.hide_output {
            stdout.clear();
            stderr.clear();
        }
        if output.timed_out {
            stdout =
                format!("{stdout}\nTimed out after {} seconds", self.timeout.unwrap_or_default()).trim_start().into();
        }

        let retcode = if output.timed_out {
            1
        } else if is_accepted {
            0
        } else {
            output.status
        };
        Ran { pid: output.pid, retcode: Some(retcode), stdout, stderr, timed_out: output.timed_out }
    }
}

/// Under `sudo_user`, `$SHELL` may be one that refuses every command.
fn is_shell(path: &str) -> bool {
    Path::new(path).is_file() && !path.ends_with("/nologin") && !path.ends_with("/false")
}

pub fn split(line: &str) -> Result<Vec<String>> {
    words::split(line).map_err(|error| CallError::bad_argument(format_args!("cannot split the command: {error}")))
}

/// A list, or text with commas.
fn items(value: &Option<Value>) -> Vec<String> {
    match value {
        Some(Value::Str(text)) => {
            text.split(',').map(|item| item.trim().into()).filter(|item: &String| !item.is_empty()).collect()
        }
        other => other.iter().flat_map(Value::as_items).map(Value::to_string).collect(),
    }
}

/// What the user's login scripts set, such as a PATH with their own tools. Empty where they cannot be run.
fn login_environment(probe: &Probe, user: &str, shell: &str) -> BTreeMap<String, String> {
    // Login scripts may print, so the variables come after a mark.
    const MARK: &str = "\0brine\0";
    let Some(root) = accounts::current_user().filter(|current| current.uid == 0) else { return BTreeMap::new() };
    let login = Command::new("su").args(["-s", shell, "-l", "-c", r"printf '\0brine\0'; env -0", "--", user]);
    let output =
        probe.inspect(&Command { timeout: Some(LOGIN_TIME), ..login.user(Some(root.name)) }).unwrap_or_default();

    let text = String::from_utf8_lossy(&output.stdout);
    let pairs = text.split_once(MARK).unwrap_or_default().1.split('\0').filter_map(|pair| pair.split_once('='));
    let kept = pairs.filter(|(name, _)| !matches!(*name, "PWD" | "OLDPWD" | "SHLVL" | "_" | "LC_ALL"));
    kept.map(|(name, value)| (name.into(), value.into())).collect()
}

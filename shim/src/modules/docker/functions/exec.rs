//! Commands in a container that runs.

use brine_data::Value;
use brine_macros::{Params, function};
use brine_wire::{Args, Result, Returned, fail};

use crate::Host;
use crate::modules::docker::api::Docker;
use crate::modules::docker::containers::state_of;
use crate::modules::docker::{forms, text_at};
use crate::registry::module;

module!(Function "docker" contends Nothing: run, run_all, run_stdout, run_stderr, retcode);

const PATH: &str = "PATH=/bin:/usr/bin:/sbin:/usr/sbin:/opt/bin:/usr/local/bin:/usr/local/sbin";

#[derive(Params)]
struct Exec {
    name: String,
    cmd: String,
    exec_driver: Option<String>,
    stdin: Option<String>,
    #[default(true)]
    python_shell: bool,
    #[keyword]
    #[default(false)]
    ignore_retcode: bool,
    #[default(())]
    keep_env: Value,
    output_loglevel: Option<Value>,
    use_vt: Option<Value>,
}

impl Exec {
    /// As in Salt, the host's shell reads the line, so a pipe or a redirection in it is the host's.
    fn through(self, host: &Host, function: &str) -> Result<Returned> {
        if let Some(driver) = self.exec_driver.filter(|driver| driver != "docker-exec") {
            fail!("brine does not support the exec_driver '{driver}'");
        }
        let docker = Docker::new(host)?;
        let container = docker.inspect(host, "containers", &self.name)?;
        if state_of(&container) != "running" {
            fail!("Container '{}' is not running", self.name);
        }
        let mut words = Vec::from(["docker", "--host", docker.url(), "exec"].map(String::from));
        words.extend(self.stdin.as_ref().map(|_| "--interactive".into()));
        words.push(text_at(&container, "Id").into());
        if self.keep_env.as_bool() != Some(true) {
            words.extend(["env", "-i", PATH].map(String::from));
            let variables = host.variables();
            let kept = forms::items(&self.keep_env).into_iter().map(|name| name.to_string());
            words.extend(kept.filter_map(|name| Some(format!("{name}={}", variables.get(&name)?))));
        }
        let args = Args::positional([format!("{} {}", shell_words::join(words), self.cmd)]);
        let args = args.with("stdin", self.stdin).with("python_shell", self.python_shell);
        let args = args.with("output_loglevel", self.output_loglevel).with("use_vt", self.use_vt);
        host.call(function, args.with("ignore_retcode", self.ignore_retcode))
    }
}

/// Run a command in a container, and return what it printed. Unless `keep_env` is True, its environment is empty.
#[function]
fn run(host: &Host, #[flatten] exec: Exec) -> Result<Returned> {
    exec.through(host, "cmd.run")
}

/// As `run`, and return `retcode`, `stdout` and `stderr`.
#[function]
fn run_all(host: &Host, #[flatten] exec: Exec) -> Result<Returned> {
    exec.through(host, "cmd.run_all")
}

/// As `run`, and return only stdout.
#[function]
fn run_stdout(host: &Host, #[flatten] exec: Exec) -> Result<Returned> {
    exec.through(host, "cmd.run_stdout")
}

/// As `run`, and return only stderr.
#[function]
fn run_stderr(host: &Host, #[flatten] exec: Exec) -> Result<Returned> {
    exec.through(host, "cmd.run_stderr")
}

/// As `run`, and return the exit status.
#[function]
fn retcode(host: &Host, #[flatten] exec: Exec) -> Result<Returned> {
    exec.through(host, "cmd.retcode")
}

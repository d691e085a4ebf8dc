//! Running the user's commands and scripts.

use std::path::PathBuf;

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::{Context, Kwargs, Level, Result, Returned, fail};

use super::command_template::CommandTemplate;
use super::salt_lookup;
use super::script::Script;
use super::shell::{Ran, Settings, split};
use crate::registry::module;
use crate::source::{self, Verification};
use crate::{Host, Probe};

module!(Function "cmd" contends Nothing: run, shell, run_stdout, run_stderr, run_all, retcode, run_bg, run_chroot, script, script_retcode,
    exec_code, exec_code_all, which, which_bin, has_exec, shells);

/// What every function here takes after its command.
#[derive(Params)]
struct Options {
    #[flatten]
    settings: Settings,
    #[flatten]
    template: CommandTemplate,
    saltenv: Option<String>,
    #[default(false)]
    ignore_retcode: bool,
    #[default(false)]
    raise_err: bool,
    _password: Option<Value>,
}

impl Options {
    fn run(&self, host: &Host, cmd: Value) -> Result<Ran> {
        let mut settings = self.settings.clone();
        let cmd = self.template.render(host.in_saltenv(self.saltenv.as_deref()).controller(), cmd, &mut settings)?;
        let ran = settings.run(host, &cmd)?;
        if self.raise_err && ran.status() != 0 {
            fail!("the command ended with status {}: {}{}", ran.status(), ran.stdout, ran.stderr);
        }
        Ok(ran)
    }

    /// The command's status becomes the function's retcode.
    fn returning<T: Into<Value>>(&self, ran: Ran, part: impl FnOnce(Ran) -> T) -> Returned {
        let retcode = if self.ignore_retcode { 0 } else { ran.status() };
        Returned::with_retcode(part(ran), retcode)
    }
}

/// Run a command, and return what it printed on stdout and stderr.
#[function(optional_shell, hides_status, loose, lacks(output_encoding, encoded_cmd))]
fn run(host: &Host, cmd: Value, #[flatten] mut options: Options) -> Result<Returned> {
    options.settings.redirect_stderr.get_or_insert(true);
    run_stdout(host, cmd, options)
}

/// As `cmd.run`, always through a shell.
#[function(hides_status, loose, lacks(output_encoding))]
fn shell(host: &Host, cmd: Value, #[flatten] mut options: Options) -> Result<Returned> {
    options.settings.python_shell.get_or_insert(true);
    run(host, cmd, options)
}

/// Run a command, and return its stdout.
#[function(optional_shell, loose, lacks(output_encoding))]
fn run_stdout(host: &Host, cmd: Value, #[flatten] options: Options) -> Result<Returned> {
    Ok(options.returning(options.run(host, cmd)?, |ran| ran.stdout))
}

/// Run a command, and return its stderr.
#[function(optional_shell, loose, lacks(output_encoding))]
fn run_stderr(host: &Host, cmd: Value, #[flatten] options: Options) -> Result<Returned> {
    Ok(options.returning(options.run(host, cmd)?, |ran| ran.stderr))
}

/// Run a command, and return its `pid`, `retcode`, `stdout` and `stderr`.
#[function(optional_shell, loose, lacks(output_encoding, encoded_cmd))]
fn run_all(host: &Host, cmd: Value, #[flatten] options: Options) -> Result<Returned> {
    Ok(options.returning(options.run(host, cmd)?, |ran| ran.to_dict()))
}

/// Run a command, and return its exit status.
#[function(optional_shell, loose, ignores(output_encoding))]
fn retcode(host: &Host, cmd: Value, #[flatten] options: Options) -> Result<Returned> {
    let host = if salt_lookup::is_question(&cmd) { &host.with_tickets(None) } else { host };
    Ok(options.returning(options.run(host, cmd)?, |ran| ran.retcode))
}

/// Start a command that outlives the run, and return its `pid`.
#[function(loose)]
fn run_bg(
    host: &Host,
    cmd: Value,
    cwd: Option<PathBuf>,
    runas: Option<String>,
    #[keyword]
    #[flatten]
    mut options: Options,
) -> Result<Dict> {
    options.settings.cwd = cwd;
    options.settings.runas = runas;
    options.settings.bg = true;
    Ok(brine_data::dict! { "pid" => options.run(host, cmd)?.pid })
}

/// As `cmd.run_all`, with another folder as the root. Nothing is mounted in it.
#[function(loose, lacks(binds, output_encoding))]
fn run_chroot(host: &Host, root: PathBuf, cmd: Value, #[flatten] mut options: Options) -> Result<Returned> {
    options.settings.root = Some(root);
    options.settings.python_shell.get_or_insert(true);
    run_all(host, cmd, options)
}

#[derive(Params)]
struct ScriptCall {
    source: String,
    args: Option<Value>,
    #[flatten]
    options: Options,
    context: Option<Dict>,
    variables: Kwargs,
}

impl ScriptCall {
    fn run(self, host: &Host, part: fn(Ran) -> Value) -> Result<Returned> {
        let Self { source, args, options, context, variables: Kwargs(mut variables) } = self;
        if options.template.template.is_none() {
            for (key, value) in &variables {
                let warning = script::DEFINITION.signature.no_effect(&key.to_string(), value, &[]);
                host.log(Level::Warning, format!("cmd.script: {warning}"));
            }
        }

        variables.extend(context.unwrap_or_default());
        let reader = host.in_saltenv(options.saltenv.as_deref());
        let template = options.template.with_variables(reader.controller(), &variables)?;
        let content = source::fetch(&reader, &source, template.as_ref(), &Verification::NONE)?;
        let script = Script { content, url: source, args: args.unwrap_or_default() };
        Ok(options.returning(script.run(host, &options.settings)?, part))
    }
}

/// Fetch a script and run it. Return its `pid`, `retcode`, `stdout` and `stderr`.
///
/// With `template`, `context` and any further keywords are its variables.
#[function(lacks(output_encoding))]
fn script(host: &Host, #[flatten] call: ScriptCall) -> Result<Returned> {
    call.run(host, |ran| ran.to_dict().into())
}

/// Fetch a script, render it as Jinja and run it. Return its exit status.
#[function(ignores(output_encoding))]
fn script_retcode(host: &Host, #[flatten] mut call: ScriptCall) -> Result<Returned> {
    call.options.template.template.get_or_insert("jinja".into());
    call.run(host, |ran| ran.retcode.into())
}

#[derive(Params)]
struct Code {
    lang: String,
    code: String,
    cwd: Option<PathBuf>,
    args: Option<Value>,
    #[flatten]
    options: Options,
}

impl Code {
    fn run(mut self, host: &Host, part: fn(Ran) -> Value) -> Result<Returned> {
        let mut file = host.scratch_file(None, "")?;
        std::io::Write::write_all(&mut file, self.code.as_bytes()).context(|| "cannot store the code")?;
        let args = match self.args {
            Some(Value::Str(line)) => split(&line)?.into(),
            other => other.unwrap_or_default(),
        };
        let words = [self.lang.into(), file.path().into()].into_iter().chain(args.as_items().iter().cloned());
        self.options.settings.cwd = self.cwd;
        Ok(self.options.returning(self.options.run(host, words.collect::<Vec<Value>>().into())?, part))
    }
}

/// Run code with the interpreter `lang`, and return its stdout.
#[function(loose)]
fn exec_code(host: &Host, #[flatten] code: Code) -> Result<Returned> {
    code.run(host, |ran| ran.stdout.into())
}

/// As `cmd.exec_code`, returning what `cmd.run_all` does.
#[function(loose)]
fn exec_code_all(host: &Host, #[flatten] code: Code) -> Result<Returned> {
    code.run(host, |ran| ran.to_dict().into())
}

/// Return the path of a program, or None.
#[function(reads_only, read_ahead)]
fn which(probe: &Probe, cmd: String) -> Result<Option<PathBuf>> {
    Ok(probe.which(cmd))
}

/// Return the path of the first of these programs that exists, or None.
#[function(reads_only, read_ahead)]
fn which_bin(probe: &Probe, cmds: Vec<String>) -> Result<Option<PathBuf>> {
    Ok(cmds.iter().find_map(|cmd| probe.which(cmd)))
}

/// Return whether a program exists.
#[function(reads_only, read_ahead)]
fn has_exec(probe: &Probe, cmd: String) -> Result<bool> {
    Ok(probe.which(cmd).is_some())
}

/// Return the shells that /etc/shells lists.
#[function(reads_only, read_ahead)]
fn shells() -> Result<Value> {
    let listed = std::fs::read_to_string("/etc/shells").unwrap_or_default();
    Ok(listed.lines().map(str::trim).filter(|line| line.starts_with('/')).collect())
}

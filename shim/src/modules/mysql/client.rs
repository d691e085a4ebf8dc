//! A connection's settings, and the client program that runs statements over it.

use std::io::Write;
use std::path::Path;

use brine_data::{Dict, Value};
use brine_wire::{Binder, CallError, Context, Param, Params, Result, fail};

use super::output::Answer;
use crate::host::process::{Command, Output};
use crate::host::{accounts, files};
use crate::modules::options;
use crate::registry::{ASKED_AHEAD, AskedAhead};
use crate::{Host, Probe, text};

const PREFIX: &str = "connection_";
/// Each has a `mysql.*` option that stands in for it. The client always speaks UTF-8, whatever the charset.
const ARGUMENTS: [&str; 10] = [
    "connection_host",
    "connection_user",
    "connection_pass",
    "connection_port",
    "connection_db",
    "connection_unix_socket",
    "connection_default_file",
    "connection_default_group",
    "connection_ssl",
    "connection_charset",
];
/// The settings that are options of the client, with its names for them.
const OPTIONS: [(&str, &str); 5] =
    [("host", "host"), ("user", "user"), ("pass", "password"), ("port", "port"), ("unix_socket", "socket")];
/// Makes quoting the same on every server, in what brine sends and in what it reads.
const PLAIN_MODE: &str = "SET SESSION sql_mode = '';\n";

/// The `connection_*` arguments that were given, without that prefix.
#[derive(Clone)]
pub struct Server(Dict);

impl Params for Server {
    fn describe(params: &mut Vec<Param>) {
        for name in ARGUMENTS {
            Param::add::<Option<Value>>(params, name, None);
        }
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        binder.end_positional()?;
        let mut given = Dict::new();
        for name in ARGUMENTS {
            if let Some(value) = binder.take::<Option<Value>>(name, None)? {
                given.insert(&name[PREFIX.len()..], value);
            }
        }
        Ok(Self(given))
    }
}

const SETTINGS: &str = "mysql.*";

#[linkme::distributed_slice(ASKED_AHEAD)]
static ASKED: AskedAhead =
    AskedAhead { modules: "mysql", is_always_asked: true, questions: || vec![options::question(SETTINGS)] };

/// A line of an option file.
fn option(name: &str, value: &Value) -> Result<String> {
    let text = value.to_string();
    if value.is_container() || text.contains('\0') {
        fail!("the connection's {name} must be text with no NUL");
    }
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    Ok(format!("{name}=\"{escaped}\"\n"))
}

/// The lines of an option file that say how to connect. The rest could change what the client prints, or have it go
/// on after an error.
fn login_lines(path: &str, group: &str) -> Result<String> {
    let content = text::read(&files::expand_home(path)).map_err(CallError::blocked)?;
    let mut kept = String::new();
    let mut is_wanted = false;
    for line in content.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            let name = header.split(']').next().unwrap_or_default().trim();
            is_wanted = name == "client" || name == group;
        } else if is_wanted && let Some((key, _)) = line.split_once('=') {
            let key = key.trim();
            if OPTIONS.iter().any(|(_, name)| *name == key) || key == "protocol" || key.starts_with("ssl") {
                kept += &format!("{line}\n");
            }
        }
    }
    Ok(kept)
}

/// The server's own message, without the statement that the client may print before it.
fn complaint(output: &Output, sql: &str) -> String {
    let said = output.error_text();
    let error = said.rfind("\nERROR ").map_or(said.as_str(), |start| &said[start + 1..]);
    let shouted = sql.to_uppercase();
    // A syntax error quotes the statement from there on.
    let may_hold_secret = shouted.contains("IDENTIFIED") || shouted.contains("PASSWORD");
    let error = error.split_once(" near '").filter(|_| may_hold_secret).map_or(error, |(start, _)| start);
    match error.strip_prefix("ERROR ") {
        Some(rest) => format!("MySQL Error {rest}"),
        None => format!("{} exited with status {}: {error}", output.program, output.status),
    }
}

/// Whether the server turned the login down.
pub fn is_denied(error: &CallError) -> bool {
    ["1045", "1698"].iter().any(|code| error.message.starts_with(&format!("MySQL Error {code}")))
}

impl Server {
    pub fn with(&self, setting: &str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.0.insert(setting, value);
        changed
    }

    /// As in Salt, an option file that is named as an argument shuts the `mysql.*` options out.
    fn setting(&self, probe: &Probe, name: &str) -> Result<Option<Value>> {
        let mut value = self.0.get(name).cloned();
        if value.is_none() && !self.0.contains_key("default_file") {
            value = options::matching(probe, SETTINGS)?.get(&format!("mysql.{name}")).cloned();
        }
        Ok(value.filter(Value::is_truthy))
    }

    pub fn logs_in_as(&self, probe: &Probe, user: &str) -> Result<bool> {
        Ok(match self.setting(probe, "user")? {
            Some(given) => given.to_string() == user,
            None => accounts::current_user().is_some_and(|account| account.name == user),
        })
    }

    /// The only option file that the client reads. A later line wins.
    fn option_file(&self, probe: &Probe) -> Result<String> {
        let mut lines = String::from("[client]\n");
        if let Some(path) = self.setting(probe, "default_file")? {
            let group = self.setting(probe, "default_group")?.unwrap_or_default();
            lines += &login_lines(&path.to_string(), &group.to_string())?;
        }
        for (setting, name) in OPTIONS {
            if let Some(value) = self.setting(probe, setting)? {
                lines += &option(name, &value)?;
            }
        }
        // For `localhost` the client would take the usual socket, and so reach another server than that of this port.
        let has_own_port = self.setting(probe, "port")?.is_some_and(|port| port.to_string() != "3306");
        if has_own_port && self.setting(probe, "unix_socket")?.is_none() {
            lines += "protocol=tcp\n";
        }
        if let Some(ssl) = self.setting(probe, "ssl")? {
            for (key, value) in ssl.as_dict().context(|| "connection_ssl must be a mapping")? {
                if !matches!(key.as_str(), Some("ca" | "capath" | "cert" | "key" | "cipher")) {
                    fail!("brine does not support '{key}' in connection_ssl");
                }
                lines += &option(&format!("ssl-{key}"), value)?;
            }
            // Either client would else fall back to no encryption. Each passes over the other's option.
            lines += "loose-ssl-verify-server-cert\nloose-ssl-mode=VERIFY_IDENTITY\n";
        }
        Ok(lines)
    }

    fn converse(&self, probe: &Probe, sql: &[u8], run: &dyn Fn(&Command) -> Result<Output>) -> Result<Answer> {
        let Some(program) = probe.which("mariadb").or_else(|| probe.which("mysql")) else {
            return Err(CallError::blocked("this host has neither 'mariadb' nor 'mysql'; install the client"));
        };
        let mut file = probe.scratch_file(None::<&Path>, ".cnf")?;
        file.write_all(self.option_file(probe)?.as_bytes()).context(|| "cannot write the client's options")?;
        let file = file.into_temp_path();
        probe.hand_over(&file, None)?;

        // The binary mode turns off the client's own commands, such as `system`. `-vv` tells the rows affected.
        let command = Command::new(program)
            .arg(format!("--defaults-file={}", file.display()))
            .args(["--xml", "-vv", "--binary-mode", "--skip-reconnect", "--local-infile=0", "--connect-timeout=30"])
            .args(["--default-character-set=utf8mb4", "--init-command=SET autocommit = 1"])
            .args(self.setting(probe, "db")?.map(|name| format!("--database={name}")))
            .stdin(sql);
        let output = run(&command)?;
        if !output.success() {
            fail!("{}", complaint(&output, &String::from_utf8_lossy(sql)));
        }
        Ok(Answer::parse(&output.stdout))
    }

    /// The rows of a statement of brine's that only reads. An earlier state may yet start the server or set the
    /// password, so a failure is a `Blocked` error.
    pub fn rows(&self, probe: &Probe, sql: &str) -> Result<Vec<Dict>> {
        let answer = self.converse(probe, format!("{PLAIN_MODE}{sql}").as_bytes(), &|command| probe.inspect(command));
        Ok(answer.map_err(CallError::blocked)?.last_rows())
    }

    /// The first column of [`Self::rows`].
    pub fn list(&self, probe: &Probe, sql: &str) -> Result<Vec<String>> {
        Ok(self.rows(probe, sql)?.iter().filter_map(|row| row.values().next()).map(Value::to_string).collect())
    }

    /// Runs statements of brine's, and stops at the first that fails.
    pub fn execute(&self, host: &Host, sql: &str) -> Result<Vec<Dict>> {
        Ok(self.run_script(host, format!("{PLAIN_MODE}{sql}").as_bytes())?.last_rows())
    }

    /// Runs the user's own statements, in the server's own mode.
    pub fn run_script(&self, host: &Host, sql: &[u8]) -> Result<Answer> {
        self.converse(host, sql.strip_prefix(b"\xef\xbb\xbf").unwrap_or(sql), &|command| host.run(command))
    }

    /// As [`Self::run_script`], but the server gets the text whole, with the `;` of a procedure's body and its comments.
    pub fn run_query(&self, host: &Host, sql: &str) -> Result<Answer> {
        let options = ["--comments".into(), format!("--delimiter=//{:x}", fastrand::u32(..))];
        self.converse(host, sql.as_bytes(), &|command| host.run(&command.clone().args(&options)))
    }
}

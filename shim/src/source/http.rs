//! Downloads through the host's curl or wget. The URL, which may hold a secret, travels on the program's input.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use brine_wire::{CallError, Context, Result, fail};

use crate::Probe;
use crate::host::process::Command;

/// The URL without its user, password and query.
pub fn redact(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| *scheme != "salt") else { return url.into() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let rest = authority.rsplit_once('@').map_or(rest.into(), |(_, host)| format!("<redacted>@{host}{path}"));
    format!("{scheme}://{}", rest.split_once('?').map_or(rest.clone(), |(path, _)| format!("{path}?<redacted>")))
}

/// A line of curl's configuration.
pub fn curl_option(name: &str, value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    format!("{name} = \"{escaped}\"\n")
}

/// curl, reading its URL and further options from `config`.
pub fn curl(url: &str, config: &str, verify_ssl: bool) -> Command {
    Command::new("curl")
        .args(["-q", "--silent", "--show-error", "--location", "--globoff", "--proto", "=http,https,ftp"])
        .args(["--connect-timeout", "20", "--speed-time", "120", "--config", "-"])
        .args((!verify_ssl).then_some("--insecure"))
        .stdin(curl_option("url", &url.replace(' ', "%20")) + config)
}

fn fetcher(probe: &Probe, url: &str, verify_ssl: bool, only_ask: bool) -> Result<Command> {
    if url.contains(['\n', '\r']) {
        fail!("a URL cannot hold a line break");
    }
    if probe.which("curl").is_some() {
        return Ok(curl(url, "", verify_ssl).arg("--fail").args(only_ask.then_some("--head")));
    }
    let Some(program) = probe.which("wget") else {
        return Err(CallError::blocked(format_args!("downloading {} needs curl or wget on the host", redact(url))));
    };
    let wget = Command::new("wget").args(["-T", "120", "-O", "-"]).args(only_ask.then_some("--spider"));
    let wget = wget.args((!verify_ssl).then_some("--no-check-certificate"));
    if !std::fs::canonicalize(program).is_ok_and(|real| real.ends_with("busybox")) {
        return Ok(wget.args(["--no-verbose", "--tries=1", "--input-file=-"]).stdin(format!("{url}\n")));
    }
    if redact(url) != url {
        fail!("BusyBox's wget would show the secret parts of {} to other users; install curl", redact(url));
    }
    Ok(wget.args(["-q", "--", url]))
}

pub fn exists(probe: &Probe, url: &str, verify_ssl: bool) -> Result<bool> {
    Ok(probe.inspect(&fetcher(probe, url, verify_ssl, true)?)?.success())
}

/// Into a file with no name.
pub fn download(probe: &Probe, url: &str, verify_ssl: bool) -> Result<File> {
    let (command, file) = (fetcher(probe, url, verify_ssl, false)?, probe.spool()?);
    let failure = || format!("cannot download {}", redact(url));
    let mut child = probe.spawn(&command, file.try_clone().context(failure)?.into(), Stdio::piped())?;
    if let (Some(mut input), Some(config)) = (child.stdin.take(), &command.stdin) {
        input.write_all(config).context(failure)?;
    }
    let ended = child.wait_with_output().context(failure)?;
    if !ended.status.success() {
        let said: Vec<_> = String::from_utf8_lossy(&ended.stderr).split_whitespace().map(redact).collect();
        fail!("{}: {}", failure(), said.join(" "));
    }
    Ok(file)
}

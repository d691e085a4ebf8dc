//! Downloads through the host's curl or wget. The URL, which may hold a secret, travels on the program's input.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use brine_wire::{CallError, Context, Level, Result, fail};

use super::url::redact;
use super::url::{escaped, has_password, quote_program};
use crate::Probe;
use crate::host::process::Command;

const NOT_MODIFIED: &str = "304";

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
        .stdin(curl_option("url", &escaped(url)) + config)
}

enum Request<'a> {
    Head,
    Body,
    /// The body, unless it has this ETag. curl writes the response's header to the file, and wget to its stderr.
    BodyUnless(Option<&'a str>, &'a Path),
}

/// The command that makes the request: curl if the host has it, and else wget.
fn fetcher(probe: &Probe, url: &str, verify_ssl: bool, request: &Request) -> Result<Command> {
    if url.contains(['\n', '\r', '\0']) {
        fail!("a URL cannot hold a line break or a zero byte");
    }
    let condition = match request {
        Request::BodyUnless(Some(etag), _) => vec!["--header".into(), format!("If-None-Match: {etag}")],
        _ => Vec::new(),
    };

    if probe.which("curl").is_some() {
        let curl = curl(url, "", verify_ssl).arg("--fail").args(condition);
        return Ok(match request {
            Request::Head => curl.arg("--head"),
            Request::Body => curl,
            Request::BodyUnless(_, header) => curl.arg("--dump-header").arg(header).without_runas(),
        });
    }

    if probe.which("wget").is_none() {
        return Err(CallError::blocked(format_args!("downloading {} needs curl or wget on the host", redact(url))));
    }
    let wget = Command::new("wget").args(["-O", "-"]).args(condition);
    let wget = wget.args((!verify_ssl).then_some("--no-check-certificate"));
    let wget = match request {
        Request::Head => wget.arg("--spider"),
        Request::Body => wget,
        Request::BodyUnless(..) => wget.arg("-S"),
    };
    wget_with_url(probe, wget, url)
}

/// Adds the URL, and the options on which GNU's wget and BusyBox's differ. BusyBox's takes a URL only as an argument.
fn wget_with_url(probe: &Probe, wget: Command, url: &str) -> Result<Command> {
    let help = probe.inspect(&Command { merge_output: true, ..Command::new("wget").arg("--help") })?;
    if !help.text().contains("BusyBox") {
        let options = ["--timeout=120", "--no-verbose", "--tries=1", "--input-file=-"];
        return Ok(wget.args(options).stdin(format!("{}\n", escaped(url))));
    }

    if has_password(url) {
        fail!("BusyBox's wget would show the password of {} to other users; install curl", redact(url));
    }
    if redact(url) != url {
        let warning = format!("BusyBox's wget shows all of {} to other users; curl would not", redact(url));
        probe.log(Level::Warning, warning);
    }
    // A BusyBox that was built without timeouts, as Debian's is, crashes on the option.
    let timeout: &[&str] = if help.text().contains("-T SEC") { &["-T", "120"] } else { &[] };
    Ok(wget.args(timeout).args(["-q", "--", &escaped(url)]))
}

pub fn exists(probe: &Probe, url: &str, verify_ssl: bool) -> Result<bool> {
    Ok(probe.inspect(&fetcher(probe, url, verify_ssl, &Request::Head)?)?.success())
}

/// Into a file with no name.
pub fn download(probe: &Probe, url: &str, verify_ssl: bool) -> Result<File> {
    Transfer::run(probe, url, verify_ssl, &Request::Body)?.body(url)
}

/// The body with its ETag, or `None` where the server says that it still has the ETag `known`.
pub fn download_if_changed(
    probe: &Probe,
    url: &str,
    verify_ssl: bool,
    known: Option<&str>,
) -> Result<Option<(File, Option<String>)>> {
    let dump = probe.scratch_file(None, "")?;
    let transfer = Transfer::run(probe, url, verify_ssl, &Request::BodyUnless(known, dump.path()))?;
    let header = crate::text::read(dump.path())? + &transfer.stderr;
    let response = Response::last_in(&header);
    match (response.status, known) {
        (Some(NOT_MODIFIED), Some(_)) => Ok(None),
        (Some(NOT_MODIFIED), None) => fail!("cannot download {}: the server sent no content", redact(url)),
        _ => Ok(Some((transfer.body(url)?, response.etag))),
    }
}

#[derive(Default)]
struct Response<'a> {
    status: Option<&'a str>,
    etag: Option<String>,
}

impl<'a> Response<'a> {
    /// Only the last response counts, after any redirects.
    fn last_in(headers: &'a str) -> Self {
        let mut response = Self::default();
        for line in headers.lines().map(str::trim) {
            if line.starts_with("HTTP/") {
                response = Self { status: line.split(' ').nth(1), etag: None };
            } else if let Some((name, value)) = line.split_once(':')
                && name.eq_ignore_ascii_case("etag")
            {
                response.etag = Some(value.trim().to_owned());
            }
        }
        response
    }
}

/// A request that has ended, well or not.
struct Transfer {
    file: File,
    status: std::process::ExitStatus,
    stderr: String,
}

impl Transfer {
    fn run(probe: &Probe, url: &str, verify_ssl: bool, request: &Request) -> Result<Self> {
        let command = fetcher(probe, url, verify_ssl, request)?;
        let file = probe.spool()?;
        let failure = || format!("cannot download {}", redact(url));
        let (mut errors, errors_end) = io::pipe().context(failure)?;
        let mut child = probe.spawn(&command, file.try_clone().context(failure)?.into(), errors_end.into())?;
        if let Some(mut input) = child.stdin.take()
            && let Some(config) = &command.stdin
        {
            input.write_all(config).context(failure)?;
        }
        let mut stderr = Vec::new();
        errors.read_to_end(&mut stderr).context(failure)?;
        Ok(Self { file, status: child.wait().context(failure)?, stderr: String::from_utf8_lossy(&stderr).into_owned() })
    }

    fn body(self, url: &str) -> Result<File> {
        if !self.status.success() {
            // wget indents the response's header, which may hold cookies.
            let said: Vec<_> = self.stderr.lines().filter(|line| !line.starts_with("  ")).collect();
            fail!("cannot download {} ({}): {}", redact(url), self.status, quote_program(url, &said.join(" ")));
        }
        Ok(self.file)
    }
}

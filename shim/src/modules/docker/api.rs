//! Requests to the Docker daemon. They are HTTP/1.0, so an answer is all that comes until the connection ends.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use brine_data::{Value, json};
use brine_wire::{CallError, Context, Result, fail};

use super::{short, text_at};
use crate::host::process::Command;
use crate::modules::options;
use crate::registry::{ASKED_AHEAD, AskedAhead};
use crate::source::url::redact;
use crate::{Host, Probe};

const USUAL_URL: &str = "unix:///var/run/docker.sock";
/// How often a wait for the daemon looks whether the run's time is up.
const TICK: Option<Duration> = Some(Duration::from_secs(1));

const SETTINGS: &str = "docker.*";

#[linkme::distributed_slice(ASKED_AHEAD)]
static ASKED: AskedAhead =
    AskedAhead { modules: "docker", is_always_asked: true, questions: || vec![options::question(SETTINGS)] };

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

/// Text as part of a URL.
pub fn encoded(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:@".contains(&byte);
    text.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

pub fn to_json(value: &Value) -> String {
    json::dump(value, &json::Style { sort_keys: true, ..json::Style::default() })
}

pub struct Reply {
    status: u16,
    pub body: Vec<u8>,
}

impl Reply {
    fn checked(self) -> Result<Self> {
        // 304 says that a container is already started or stopped.
        if self.status < 300 || self.status == 304 {
            return Ok(self);
        }
        let said = String::from_utf8_lossy(&self.body);
        let parsed = json::load(&said).unwrap_or_default();
        fail!("Error {}: {}", self.status, parsed.get("message").and_then(Value::as_str).unwrap_or(said.trim()))
    }

    fn value(&self) -> Result<Value> {
        if self.body.is_empty() {
            return Ok(Value::None);
        }
        json::load(&String::from_utf8_lossy(&self.body)).context(|| "Docker's answer")
    }
}

#[derive(Clone)]
pub struct Docker {
    url: String,
    /// Such as `/v1.41`. With none, the daemon speaks its newest.
    version: String,
    /// For a question. A change takes as long as it must, since giving up would not stop the daemon.
    pub timeout: Duration,
}

impl Docker {
    pub fn new(probe: &Probe) -> Result<Self> {
        let options = options::matching(probe, SETTINGS)?;
        let option = |name| options.get(name).filter(|value| value.is_truthy()).map(Value::to_string);
        if option("docker.machine").is_some() {
            fail!("brine does not support the setting 'docker.machine'");
        }
        let url = option("docker.url").or(probe.variables().remove("DOCKER_HOST")).filter(|url| !url.is_empty());
        let url = url.unwrap_or(USUAL_URL.into());
        let url = match url.split_once("://") {
            Some(("unix" | "http+unix", path)) => format!("unix:///{}", path.trim_start_matches('/')),
            Some(("tcp" | "http", address)) => format!("tcp://{}", address.trim_end_matches('/')),
            _ => fail!("brine reaches Docker at unix:// or plain tcp://, and not at {}", redact(&url)),
        };
        let version = option("docker.version").filter(|version| version != "auto");
        let version = version.map(|version| format!("/v{}", encoded(&version))).unwrap_or_default();
        Ok(Self { url, version, timeout: Duration::from_secs(60) })
    }

    pub fn with_timeout(probe: &Probe, seconds: u32) -> Result<Self> {
        Ok(Self { timeout: Duration::from_secs(seconds.into()), ..Self::new(probe)? })
    }

    /// Whether this is the host's own daemon, whose settings are in /etc/docker.
    pub fn is_usual(&self) -> bool {
        self.url == USUAL_URL || self.url == "unix:///run/docker.sock"
    }

    /// The host's `docker` program, aimed at the same daemon.
    pub fn program(&self) -> Command {
        Command::new("docker").args(["--host", &self.url])
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    fn connect(&self) -> std::io::Result<Box<dyn Stream>> {
        if let Some(path) = self.url.strip_prefix("unix://") {
            let stream = UnixStream::connect(path)?;
            stream.set_read_timeout(TICK)?;
            return Ok(Box::new(stream));
        }
        let stream = TcpStream::connect(self.url.trim_start_matches("tcp://"))?;
        stream.set_read_timeout(TICK)?;
        Ok(Box::new(stream))
    }

    /// Each of `headers` ends with a line break.
    fn exchange(&self, probe: &Probe, method: &str, path: &str, headers: &str, body: &Value) -> Result<Reply> {
        let url = redact(&self.url);
        let mut stream = self.connect().map_err(|error| {
            // An earlier state may yet install or start the daemon.
            CallError::blocked(format_args!("cannot reach Docker at {url}: {error}; is it installed and running?"))
        })?;
        let body = if body.is_none() { String::new() } else { to_json(body) };
        let request = format!(
            "{method} {}{path} HTTP/1.0\r\nHost: docker\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n{headers}\r\n{body}",
            self.version,
            body.len()
        );
        stream.write_all(request.as_bytes()).context(|| format!("cannot write to Docker at {url}"))?;

        let start = Instant::now();
        let mut answer = Vec::new();
        while let Err(error) = stream.read_to_end(&mut answer) {
            if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) {
                fail!("cannot read from Docker at {url}: {error}");
            }
            probe.machine.time_limit.check()?;
            if method == "GET" && start.elapsed() > self.timeout {
                fail!("Docker at {url} gave no answer in {} seconds", self.timeout.as_secs());
            }
        }
        let status = answer.get(9..12).and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
        match (status, answer.windows(4).position(|bytes| bytes == b"\r\n\r\n")) {
            (Some(status), Some(end)) => Ok(Reply { status, body: answer.split_off(end + 4) }),
            _ => fail!("what answers at {url} does not speak Docker's API"),
        }
    }

    pub fn get_bytes(&self, probe: &Probe, path: &str) -> Result<Vec<u8>> {
        Ok(self.exchange(probe, "GET", path, "", &Value::None)?.checked()?.body)
    }

    pub fn get(&self, probe: &Probe, path: &str) -> Result<Value> {
        self.exchange(probe, "GET", path, "", &Value::None)?.checked()?.value()
    }

    /// Describes one of the `containers`, `images`, `networks` or `volumes`, if it exists.
    pub fn find(&self, probe: &Probe, kind: &str, name: &str) -> Result<Option<Value>> {
        let ending = if matches!(kind, "containers" | "images") { "/json" } else { "" };
        let reply = self.exchange(probe, "GET", &format!("/{kind}/{}{ending}", encoded(name)), "", &Value::None)?;
        if reply.status == 404 {
            return Ok(None);
        }
        let found = reply.checked()?.value()?;
        // The daemon also takes a name such as `db` for the start of some other thing's ID.
        let is_named = text_at(&found, "Name").trim_start_matches('/') == name.trim_start_matches('/');
        let is_its_id = !name.is_empty() && name.starts_with(short(text_at(&found, "Id")));
        Ok((kind == "images" || is_named || is_its_id).then_some(found))
    }

    /// As [`Self::find`], for what must exist.
    pub fn inspect(&self, probe: &Probe, kind: &str, name: &str) -> Result<Value> {
        self.find(probe, kind, name)?.context(|| format!("Error 404: No such {}: {name}", kind.trim_end_matches('s')))
    }

    pub fn change(&self, host: &Host, method: &str, path: &str, headers: &str, body: &Value) -> Result<Reply> {
        // A change of networks may end the connection.
        host.machine.flush();
        let _change = host.machine.findings.begin_command();
        self.exchange(host, method, path, headers, body)?.checked()
    }

    pub fn post(&self, host: &Host, path: &str, body: &Value) -> Result<Value> {
        self.change(host, "POST", path, "", body)?.value()
    }

    pub fn delete(&self, host: &Host, path: &str) -> Result<Value> {
        self.change(host, "DELETE", path, "", &Value::None)?.value()
    }
}

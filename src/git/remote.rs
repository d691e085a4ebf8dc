//! Where a repository is and how to get in, with what is secret kept apart from the URL.

use std::fmt;
use std::path::{Path, PathBuf};

use brine_shim::source::url::{is_ambiguous, redact};
use brine_wire::{Context, Digest, Result, fail};

use crate::config::remotes;
use crate::config::settings::RemoteOptions;
use crate::secret::Secret;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Remote {
    /// It holds no password.
    pub(super) url: String,
    pub(super) refspecs: Vec<String>,
    pub(super) access: Access,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Access {
    /// A folder, or a protocol with no login.
    Open,
    Http(Http),
    Ssh {
        key: Option<PathBuf>,
        passphrase: Option<Secret>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Http {
    /// The scheme, host and port: who may get the password.
    pub server: String,
    /// It may be a token.
    pub user: Option<Secret>,
    pub password: Option<Secret>,
    pub ssl_verify: bool,
    pub proxy: Option<Secret>,
}

impl Remote {
    pub fn new(written: &remotes::Remote) -> Result<Self> {
        let options = &written.options;
        let (url, access) = split(&written.url, options).map_err(|error| error.within(redact(&written.url)))?;
        if options.refspecs.0.is_empty() {
            fail!("{}: refspecs is empty, so nothing would be fetched", redact(&url));
        }
        Ok(Self { url, refspecs: options.refspecs.0.clone(), access })
    }

    pub(super) fn key(&self) -> Option<&Path> {
        if let Access::Ssh { key, .. } = &self.access { key.as_deref() } else { None }
    }

    pub(super) fn local_path(&self) -> Option<PathBuf> {
        match self.url.strip_prefix("file://") {
            Some(path) => Some(percent_decoded(&path[path.find('/')?..]).into()),
            None => self.url.starts_with('/').then(|| self.url.clone().into()),
        }
    }

    pub(super) fn is_same_repository(&self, other: &Self) -> bool {
        self.short_url().trim_start_matches("file://") == other.short_url().trim_start_matches("file://")
    }

    fn short_url(&self) -> &str {
        self.url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/')
    }

    /// Its name in the cache. The readable part tells, in an error about a file, which repository that is from.
    pub(super) fn folder_name(&self) -> String {
        let last_part = self.short_url().split('?').next().and_then(|url| url.rsplit(['/', ':']).next());
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
        let readable: String = last_part.unwrap_or_default().chars().filter(is_plain).take(40).collect();
        let digest = Digest::of(format!("{}\n{}", self.url, self.refspecs.join("\n")).as_bytes()).to_string();
        format!("{readable}-{digest:.16}")
    }

    pub(super) fn secrets(&self) -> Vec<&Secret> {
        match &self.access {
            Access::Open => Vec::new(),
            Access::Http(http) => {
                http.password.as_ref().or(http.user.as_ref()).into_iter().chain(&http.proxy).collect()
            }
            Access::Ssh { passphrase, .. } => passphrase.iter().collect(),
        }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.access {
            Access::Ssh { .. } => f.write_str(&self.url),
            _ => f.write_str(&redact(&self.url)),
        }
    }
}

/// Options for another protocol than the URL's do not count, since they are often set for all remotes.
fn split(url: &str, options: &RemoteOptions) -> Result<(String, Access)> {
    if is_ambiguous(url) {
        fail!("it is unclear where the URL's login ends; write / ? # @ in it as %2F %3F %23 %40");
    }
    let ssh = || Access::Ssh { key: options.privkey.clone(), passphrase: options.passphrase.clone().map(Secret::from) };
    let Some((scheme, rest)) = url.split_once("://") else {
        // As git has it, a colon before the first slash ends the name of a host.
        if url.split('/').next().is_some_and(|start| start.contains(':')) {
            return Ok((url.into(), ssh()));
        }
        let path = std::path::absolute(crate::user_file::expand_home(url)).context(|| "it is no path")?;
        return Ok((path.to_string_lossy().into(), Access::Open));
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let scheme = scheme.to_lowercase();
    if matches!(scheme.as_str(), "http" | "https") {
        let server = format!("{scheme}://{host}");
        return Ok((format!("{server}{path}"), Access::Http(Http::new(server, login, options)?)));
    }
    if login.contains(':') {
        fail!("only HTTP and HTTPS take a password; for SSH, set privkey");
    }
    Ok((url.into(), if scheme.contains("ssh") { ssh() } else { Access::Open }))
}

impl Http {
    /// `login` is the one in the URL, which wins.
    fn new(server: String, login: &str, options: &RemoteOptions) -> Result<Self> {
        let (user, password) = match login.split_once(':') {
            Some((user, password)) => (Some(percent_decoded(user)), Some(percent_decoded(password))),
            None => {
                let user = if login.is_empty() { options.user.clone() } else { Some(percent_decoded(login)) };
                if options.password.is_some() && user.is_none() {
                    fail!("a password needs a user");
                }
                if options.password.is_some() && server.starts_with("http:") && !options.insecure_auth {
                    fail!("the password would travel unencrypted; use https://, or set insecure_auth");
                }
                (user, options.password.clone())
            }
        };
        if user.iter().chain(&password).any(|text| text.contains(['\n', '\r', '\0'])) {
            fail!("the user and the password must each be one line");
        }
        Ok(Self {
            server,
            user: user.map(Secret::from),
            password: password.map(Secret::from),
            ssl_verify: options.ssl_verify,
            proxy: options.proxy.clone().map(Secret::from),
        })
    }
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.split_at_checked(2).and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

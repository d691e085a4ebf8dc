//! Why one attempt at a login failed and what may help, in the same words for both clients.

use std::path::Path;

use crate::transport::error::TransportError;

pub const REFUSED: &str = "connection refused. Check that sshd listens on that port";
pub const NO_SSH_SERVER: &str = "what listens there is not an SSH server. Check the port";
pub const SILENT: &str = "the host stopped answering keepalives";
pub const CLOSED: &str = "the host closed the connection";
pub const NO_SESSION: &str = "the host refused to open a session. Check its MaxSessions";
pub const PASSWORD_WITHHELD: &str = "no password is sent to a host whose key has changed";

pub const UNKNOWN_AUTHORITY: &str = "is not from a known authority";
pub const OTHER_NAME: &str = "is for another name";
pub const OUT_OF_DATE: &str = "has expired, is not yet valid or has a bad signature";

/// What a ProxyCommand says when another try would fail in the same way, and might get the controller banned.
const LASTING_FAULTS: [&str; 9] = [
    "permission denied",
    "authentication failures",
    "verification failed",
    "open failed",
    "not found",
    "could not resolve",
    "connection refused",
    "no route",
    "timed out",
];

#[derive(Clone, Debug)]
pub struct Failure {
    pub error: TransportError,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The server dropped the handshake, as sshd does with a part of any burst beyond its MaxStartups.
    TryAgain,
    /// The system's ssh has this, and the built-in client lacks it.
    OpenSsh(String),
}

impl From<TransportError> for Failure {
    fn from(error: TransportError) -> Self {
        Self { error, remedy: None }
    }
}

impl Failure {
    /// Takes in what the ProxyCommand printed before the handshake failed.
    pub fn behind_proxy(self, said: &str) -> Self {
        let TransportError::Connection(cause) = &self.error else { return self };
        let error = TransportError::Connection(match said {
            "" => format!("{cause}. Check the ProxyCommand"),
            _ => format!("{cause}. The ProxyCommand said: {said}"),
        });
        let is_lasting = LASTING_FAULTS.iter().any(|fault| said.to_lowercase().contains(fault));
        Self { error, remedy: self.remedy.filter(|_| !is_lasting) }
    }
}

/// `notes` say why something could not be tried, or how the connection ended.
pub fn denied(tried: &[String], offered: &[&str], notes: &[String]) -> TransportError {
    let mut parts = vec![match tried {
        [] => "permission denied".into(),
        _ => format!("permission denied for {}", tried.join(", ")),
    }];
    if !offered.is_empty() {
        parts.push(format!("the host takes {}", offered.join(", ")));
    }
    for note in notes {
        if !parts.contains(note) {
            parts.push(note.clone());
        }
    }
    let advice = "Check the host's user, priv and passwd, or install a key with --key-deploy --askpass";
    TransportError::Login(format!("{}. {advice}", parts.join("; ")))
}

pub fn unknown_key(key: &str) -> String {
    format!("its host key {key} is not in known_hosts. Check the fingerprint, then run brine with -i once to accept it")
}

pub fn revoked_key(key: &str, file: &Path, line: usize) -> String {
    format!("its host key {key} is revoked in {} line {line}", file.display())
}

/// A host key that is not the one on record.
pub struct ChangedKey<'a> {
    /// As known_hosts names the host.
    pub name: &'a str,
    pub key: &'a str,
    pub file: &'a Path,
    pub line: usize,
}

impl ChangedKey<'_> {
    pub fn refusal(&self) -> String {
        format!(
            "{}. Someone may be intercepting the connection. \
             If the change is expected, run `ssh-keygen -f '{}' -R '{}'`",
            self.describe(),
            self.file.display(),
            self.name
        )
    }

    pub fn warn(&self) {
        tracing::warn!("{}: {}; going on, because StrictHostKeyChecking is off", self.name, self.describe());
    }

    fn describe(&self) -> String {
        format!("its host key has changed: {} is not the key in {} line {}", self.key, self.file.display(), self.line)
    }
}

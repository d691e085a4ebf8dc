//! Why brine did not get onto a host, by the stage that failed.

#[derive(Clone, Debug, thiserror::Error)]
pub enum TransportError {
    #[error("{0}")]
    Connection(String),
    #[error("{0}")]
    HostKey(String),
    #[error("{0}")]
    Login(String),
    #[error("{0}")]
    Sudo(String),
    #[error("{0}")]
    Bootstrap(String),
}

impl TransportError {
    /// A stable word for the stage that failed: `connection`, `host_key`, `login`, `sudo` or `bootstrap`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Connection(_) => "connection",
            Self::HostKey(_) => "host_key",
            Self::Login(_) => "login",
            Self::Sudo(_) => "sudo",
            Self::Bootstrap(_) => "bootstrap",
        }
    }

    /// Puts the stage and the place, such as `root@web1 port 22`, before a bare cause.
    pub(super) fn at(self, place: &str) -> Self {
        match self {
            Self::Connection(cause) => Self::Connection(format!("cannot connect to {place}: {cause}")),
            Self::HostKey(cause) => Self::HostKey(format!("cannot trust {place}: {cause}")),
            Self::Login(cause) => Self::Login(format!("cannot log in to {place}: {cause}")),
            Self::Sudo(cause) => Self::Sudo(format!("cannot use sudo on {place}: {cause}")),
            Self::Bootstrap(cause) => Self::Bootstrap(format!("cannot start on {place}: {cause}")),
        }
    }
}

pub(super) type Result<T, E = TransportError> = std::result::Result<T, E>;

/// A host's text without the control characters that could drive the operator's terminal.
pub(super) fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

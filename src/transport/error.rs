//! Why brine did not get onto a host, by the stage that failed.

#[derive(Clone, Debug, thiserror::Error)]
pub enum TransportError {
    #[error("{0}")]
    Connection(String),
    #[error("{0}")]
    HostKey(String),
    #[error("{0}")]
    Login(String),
    /// `tool` is sudo, doas or su.
    #[error("{cause}")]
    Sudo { tool: &'static str, cause: String },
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
            Self::Sudo { .. } => "sudo",
            Self::Bootstrap(_) => "bootstrap",
        }
    }

    /// Puts the stage and the place, such as `root@web1 port 22`, before a bare cause.
    pub(super) fn at(self, place: &str) -> Self {
        let stage = match &self {
            Self::Connection(_) => "connect to".into(),
            Self::HostKey(_) => "trust".into(),
            Self::Login(_) => "log in to".into(),
            Self::Sudo { tool, .. } => format!("use {tool} on"),
            Self::Bootstrap(_) => "start on".into(),
        };
        self.reworded(|cause| format!("cannot {stage} {place}: {cause}"))
    }

    pub(super) fn followed_by(self, sentence: &str) -> Self {
        self.reworded(|cause| format!("{}. {sentence}", cause.trim_end_matches('.')))
    }

    fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Self::Connection(cause)
        | Self::HostKey(cause)
        | Self::Login(cause)
        | Self::Sudo { cause, .. }
        | Self::Bootstrap(cause)) = &mut self;
        *cause = reword(cause);
        self
    }
}

pub(super) type Result<T, E = TransportError> = std::result::Result<T, E>;

/// A host's text without the control characters that could drive the operator's terminal.
pub(super) fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

//! What came of one host.

use brine_data::{Value, dict};
use brine_wire::{ErrorKind, Result, Returned};

use super::Remote;
use super::remote::Obstacle;

/// The retcode that ssh gives when it cannot get in.
const NO_CONNECTION: i32 = 255;

#[derive(Clone)]
pub struct HostReport {
    pub id: String,
    pub value: Value,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Succeeded,
    Failed,
    Unreachable,
    /// The rollout stopped before its turn.
    NotReached,
}

impl HostReport {
    pub fn new(remote: &Remote, returned: Result<Returned>) -> Self {
        let error = match returned {
            Ok(Returned { value, retcode }) => {
                let status = if retcode == 0 { Status::Succeeded } else { Status::Failed };
                return Self { id: remote.id.clone(), value, status };
            }
            Err(error) => error,
        };
        let (kind, status) = match (remote.obstacle(), error.kind) {
            (Some(Obstacle::BadEntry), _) => ("roster", Status::Failed),
            (Some(Obstacle::Transport(failure)), _) => (failure.kind(), Status::Unreachable),
            (None, ErrorKind::Disconnected) => ("protocol", Status::Failed),
            (None, ErrorKind::TimedOut) => ("timeout", Status::Failed),
            (None, ErrorKind::UnknownFunction) => ("unknown_function", Status::Failed),
            (None, ErrorKind::BadArgument | ErrorKind::UnknownNodegroup) => ("bad_argument", Status::Failed),
            (None, ErrorKind::Unsupported) => ("unsupported", Status::Failed),
            (None, ErrorKind::Unreviewed) => ("refused", Status::Failed),
            (None, ErrorKind::Unrecorded) => ("not_recorded", Status::Failed),
            (None, ErrorKind::Failed | ErrorKind::Blocked) => ("failed", Status::Failed),
        };
        Self::error(&remote.id, kind, &error.message, status)
    }

    pub fn not_reached(id: &str, reason: &str) -> Self {
        Self::error(id, "not_reached", &format!("not run: {reason}"), Status::NotReached)
    }

    /// The keys are those of salt-ssh's errors.
    fn error(id: &str, kind: &str, message: &str, status: Status) -> Self {
        let retcode = if status == Status::Unreachable { NO_CONNECTION } else { 1 };
        let value = dict! { "_error" => kind, "retcode" => retcode, "stderr" => message, "stdout" => "" };
        Self { id: id.into(), value: value.into(), status }
    }

    pub fn succeeded(&self) -> bool {
        self.status == Status::Succeeded
    }
}

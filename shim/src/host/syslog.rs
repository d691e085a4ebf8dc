//! The line that a change leaves in the host's own log. It has no argument and no name of a state, which may be secret.

use std::os::unix::net::UnixDatagram;

use super::Machine;

/// The facility `user` and the level `notice`.
const PRIORITY: u8 = 13;

impl Machine {
    /// Such as `alice@laptop, jid 2027...`. Empty on the controller itself.
    pub(crate) fn operator(&self) -> &str {
        &self.identity.operator
    }

    /// A log that is missing or full holds up nothing.
    pub(crate) fn write_to_syslog(&self, what: &str) {
        if self.operator().is_empty() {
            return;
        }
        let line = format!("<{PRIORITY}>brine[{}]: {}: {what}", std::process::id(), self.operator());
        let _ = UnixDatagram::unbound().and_then(|socket| {
            socket.set_nonblocking(true)?;
            socket.send_to(line.as_bytes(), "/dev/log")
        });
    }
}

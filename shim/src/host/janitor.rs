//! Small processes that tidy up after the shim, even one that was killed.

use std::io::{self, PipeReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::OnceLock;

use super::process::system_program;

/// Takes a path from each line of its input, and removes them all when that ends.
const REMOVER: &str = r#"while IFS= read -r path; do set -- "$@" "$path"; done; rm -rf -- "$@""#;

/// Has a temporary file or folder removed when this process ends, however it ends.
///
/// Its owner removes it in the usual course, so a janitor that cannot be started is no failure.
pub fn remove_at_exit(path: &Path) {
    static INPUT: OnceLock<Option<ChildStdin>> = OnceLock::new();
    let path = path.as_os_str().as_bytes();
    if path.contains(&b'\n') || !path.starts_with(b"/") {
        return;
    }
    let start = || detach(Command::new("/bin/sh").args(["-c", REMOVER]).stdin(Stdio::piped())).ok()?.stdin;
    if let Some(mut input) = INPUT.get_or_init(start).as_ref() {
        let _ = input.write_all(&[path, b"\n"].concat());
    }
}

/// Removes one folder if this process ends without calling it off.
pub struct Sweeper(Child);

impl Sweeper {
    pub fn start(folder: &Path) -> io::Result<Self> {
        // At a shutdown it gets the same signal as the shim.
        const SCRIPT: &str = r#"trap "" HUP TERM; read -r _ || rm -rf -- "$0""#;
        detach(Command::new("/bin/sh").args(["-c", SCRIPT]).arg(folder).stdin(Stdio::piped())).map(Self)
    }

    pub fn call_off(mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Keeps reading a pipe that a command's background children still hold. With no reader, their next output would
/// kill them. The reader ends when they do.
pub fn drain(pipe: PipeReader) -> io::Result<()> {
    let cat = system_program("cat").ok_or_else(|| io::Error::other("the host has no cat"))?;
    let mut reader = detach(Command::new(cat).stdin(pipe))?;
    std::thread::Builder::new().spawn(move || reader.wait()).map(drop)
}

/// It holds nothing of the SSH session, which can so end without it.
pub(crate) fn detach(command: &mut Command) -> io::Result<Child> {
    // SAFETY: `setsid` is one system call.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command.current_dir("/").stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

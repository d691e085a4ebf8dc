//! The calls on a controller that is not Linux, where only pillar and orchestrations reach them.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use rustix::fs::{FileType, Gid, OFlags, Uid};
use rustix::process::Pid;

pub const HANDLE_ONLY: OFlags = OFlags::NONBLOCK;

fn needs_linux<T>() -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "brine can do this only on Linux"))
}

pub fn random_bytes<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    File::open("/dev/urandom")?.read_exact(&mut bytes).map(|()| bytes)
}

pub fn attributes(_file: &File) -> io::Result<u32> {
    needs_linux()
}

pub fn set_attributes(_file: &File, _bits: u32) -> io::Result<()> {
    needs_linux()
}

pub fn set_owner(handle: &File, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
    std::os::unix::fs::fchown(handle, uid, gid)
}

pub fn reserve(_file: &File, _size: u64) -> io::Result<()> {
    needs_linux()
}

pub fn make_node(_path: &Path, _kind: FileType, _mode: u32, _device: (u32, u32)) -> io::Result<()> {
    needs_linux()
}

pub fn netlink_socket() -> io::Result<OwnedFd> {
    needs_linux()
}

/// Nothing may allocate between fork and exec, so the error is a bare number.
pub fn become_user(_uid: Uid, _gid: Gid, _groups: &[Gid]) -> io::Result<()> {
    Err(rustix::io::Errno::NOTSUP.into())
}

/// Here all threads share them.
pub fn unshare_folder_and_umask() {}

pub fn unshare_network() -> io::Result<()> {
    needs_linux()
}

pub fn listen(_name: &str) -> io::Result<UnixListener> {
    needs_linux()
}

pub fn connect(_name: &str) -> io::Result<UnixStream> {
    needs_linux()
}

pub fn peer_user(_stream: &UnixStream) -> io::Result<Uid> {
    needs_linux()
}

pub fn spawn_in_session(_: &CStr, _: &[CString], _: &[CString], _: &CStr, _: [&OwnedFd; 3]) -> Option<Pid> {
    None
}

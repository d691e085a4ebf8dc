//! The calls as Linux has them.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FallocateFlags, FileType, Gid, IFlags, OFlags, Uid};
use rustix::net::{AddressFamily, SocketFlags, SocketType};

/// Opens a file of any kind without reading it.
pub const HANDLE_ONLY: OFlags = OFlags::PATH;

pub fn random_bytes<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    rustix::rand::getrandom(&mut bytes[..], rustix::rand::GetRandomFlags::empty())?;
    Ok(bytes)
}

pub fn attributes(file: &File) -> io::Result<u32> {
    Ok(rustix::fs::ioctl_getflags(file)?.bits())
}

pub fn set_attributes(file: &File, bits: u32) -> io::Result<()> {
    Ok(rustix::fs::ioctl_setflags(file, IFlags::from_bits_retain(bits))?)
}

pub fn set_owner(handle: &File, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
    Ok(rustix::fs::chownat(handle, "", uid.map(Uid::from_raw), gid.map(Gid::from_raw), AtFlags::EMPTY_PATH)?)
}

/// Claims disk space, and leaves the content as it is.
pub fn reserve(file: &File, size: u64) -> io::Result<()> {
    Ok(rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, 0, size)?)
}

pub fn make_node(path: &Path, kind: FileType, mode: u32, (major, minor): (u32, u32)) -> io::Result<()> {
    Ok(rustix::fs::mknodat(CWD, path, kind, super::mode(mode), rustix::fs::makedev(major, minor))?)
}

pub fn netlink_socket() -> io::Result<OwnedFd> {
    Ok(rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, None)?)
}

/// For the time between fork and exec.
pub fn become_user(uid: Uid, gid: Gid, groups: &[Gid]) -> io::Result<()> {
    rustix::thread::set_thread_groups(groups)?;
    rustix::thread::set_thread_res_gid(gid, gid, gid)?;
    Ok(rustix::thread::set_thread_res_uid(uid, uid, uid)?)
}

/// Keeps this thread's changes to them from states that run in parallel. A sandbox that forbids it costs only that.
pub fn unshare_folder_and_umask() {
    // SAFETY: unsharing only these leaves every descriptor valid.
    let _ = unsafe { rustix::thread::unshare_unsafe(rustix::thread::UnshareFlags::FS) };
}

/// Moves this thread into a new network, which has no rule and no way out.
pub fn unshare_network() -> io::Result<()> {
    // SAFETY: unsharing only this leaves every descriptor valid.
    Ok(unsafe { rustix::thread::unshare_unsafe(rustix::thread::UnshareFlags::NEWNET) }?)
}

/// On a socket whose name is in no folder, and goes with its process.
pub fn listen(name: &str) -> io::Result<UnixListener> {
    UnixListener::bind_addr(&SocketAddr::from_abstract_name(name)?)
}

pub fn connect(name: &str) -> io::Result<UnixStream> {
    UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?)
}

pub fn peer_user(stream: &UnixStream) -> io::Result<Uid> {
    Ok(rustix::net::sockopt::socket_peercred(stream)?.uid)
}

//! The calls as Linux has them.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FallocateFlags, FileType, Gid, IFlags, OFlags, Uid};
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use rustix::process::Pid;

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

/// With posix_spawn, for which std does not offer a new session. `None` if the program has not started.
pub fn spawn_in_session(
    program: &CStr,
    words: &[CString],
    environment: &[CString],
    folder: &CStr,
    streams: [&OwnedFd; 3],
) -> Option<Pid> {
    /// Rust programs ignore SIGPIPE, and posix_spawn would ignore libc's own two, which `sigaddset` refuses.
    const NOT_TO_IGNORE: u64 = 1 << (libc::SIGPIPE - 1) | 1 << (32 - 1) | 1 << (33 - 1);
    let pointers = |texts: &[CString]| -> Vec<_> {
        texts.iter().map(|text| text.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
    };
    let (words, environment) = (pointers(words), pointers(environment));
    let flags = libc::c_int::from(libc::POSIX_SPAWN_SETSID) | libc::POSIX_SPAWN_SETSIGDEF;
    let mut pid = 0;
    // SAFETY: all zeros are valid for these plain structs, which are then initialised, stay in place and are destroyed.
    // Both lists end in a null pointer, and their texts outlive the call.
    let has_started = unsafe {
        let (mut actions, mut attributes, mut signals): (_, _, libc::sigset_t) = std::mem::zeroed();
        (&raw mut signals).cast::<u64>().write_unaligned(NOT_TO_IGNORE);
        let has_started = libc::posix_spawn_file_actions_init(&raw mut actions) == 0
            && libc::posix_spawnattr_init(&raw mut attributes) == 0
            && streams.iter().zip(0..).all(|(stream, number)| {
                libc::posix_spawn_file_actions_adddup2(&raw mut actions, stream.as_raw_fd(), number) == 0
            })
            && libc::posix_spawn_file_actions_addchdir_np(&raw mut actions, folder.as_ptr()) == 0
            && libc::posix_spawnattr_setsigdefault(&raw mut attributes, &raw const signals) == 0
            && libc::posix_spawnattr_setflags(&raw mut attributes, flags as libc::c_short) == 0
            && libc::posix_spawn(
                &raw mut pid,
                program.as_ptr(),
                &raw const actions,
                &raw const attributes,
                words.as_ptr(),
                environment.as_ptr(),
            ) == 0;
        libc::posix_spawn_file_actions_destroy(&raw mut actions);
        libc::posix_spawnattr_destroy(&raw mut attributes);
        has_started
    };
    Pid::from_raw(pid).filter(|_| has_started)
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
